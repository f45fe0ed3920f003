package service

import (
	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/delivery"
	"github.com/bide-dev/bide/internal/store"
	"github.com/bide-dev/bide/model"
	"github.com/bide-dev/bide/signature"
)

// parseEndpoint checks an endpoint's fields. A URL that it has already is not
// judged again, so that one which the guard has since closed can still be edited.
func (s *Service) parseEndpoint(in *model.EndpointInput, knownURL string) (core.Settings, error) {
	settings, err := core.ParseEndpoint(in)
	if err != nil {
		return settings, err
	}
	if err := delivery.CheckSignatureHeader(settings.SignatureHeader); err != nil {
		return settings, core.Invalid("body.signatureHeader", "is refused: %v", err)
	}
	if err := delivery.CheckHeaders(settings.SignatureHeader, in.Headers); err != nil {
		return settings, core.Invalid("body.headers", "is refused: %v", err)
	}
	if err := delivery.CheckHeaders(settings.SignatureHeader, in.Headers, in.SecretHeaders); err != nil {
		return settings, core.Invalid("body.secretHeaders", "is refused: %v", err)
	}
	if settings.URL == knownURL {
		return settings, nil
	}
	return settings, s.checkURL(settings.URL)
}

func checkEndpointName(tx *store.Tx, e *core.Endpoint) error {
	if e.Name == "" {
		return nil
	}
	if holder := tx.EndpointNamed(e.Env, e.Name); holder != 0 && holder != e.Key {
		return nameTaken("An endpoint")
	}
	return nil
}

func (s *Service) createEndpoint(r *request, in *model.EndpointInput) (*model.EndpointSecret, error) {
	settings, refusal := s.parseEndpoint(in, "")
	var keys []core.Digest
	var request core.Digest
	if r.IdempotencyKey != nil {
		// Keyed, because the body may hold secret headers that a plain hash would let be guessed.
		keys, request = []core.Digest{receiptKey(r.caller.Env, endpointReceipt, *r.IdempotencyKey)}, s.Vault.Sum("request", core.Canonical(trimBody(r.Body)))
	}
	return answer(r, s.write, func(tx *store.Tx) (*model.EndpointSecret, error) {
		e, refusal := tx.NewEndpoint(r.caller.Env, r.caller.Key, settings), refusal
		if refusal == nil {
			refusal = checkEndpointName(tx, e)
		}
		// The receipt comes second: a twin of this request that has taken the name by now has left one.
		for _, receipt := range tx.FindReceipts(keys) {
			return s.replayEndpoint(r, tx, receipt, request)
		}
		if refusal != nil {
			return nil, refusal
		}
		secrets := &core.Secrets{Signing: signature.NewSecret(), Shown: true, Headers: in.SecretHeaders}
		if err := s.Vault.SealSecrets(e, secrets); err != nil {
			return nil, err
		}
		tx.WriteEndpoint(nil, e)
		for _, key := range keys {
			tx.AddReceipts(core.Receipt{Key: key, Request: request, Resource: e.Key, Expires: tx.Now + core.ReceiptLife})
		}
		r.reply.Version, r.reply.Replayed = e.Version, false
		return &model.EndpointSecret{Endpoint: e.View(), SigningSecret: secrets.Signing}, nil
	})
}

// replayEndpoint gives the secret again: the first answer may be the one that was lost.
func (s *Service) replayEndpoint(r *request, tx *store.Tx, receipt core.Receipt, request core.Digest) (*model.EndpointSecret, error) {
	if err := receipt.Replay(request); err != nil {
		return nil, err
	}
	e := tx.Endpoint(core.Ref{Env: r.caller.Env, Key: receipt.Resource})
	if e == nil {
		return nil, core.Refuse(model.NotFound, "The endpoint that this idempotency key made has been deleted. Use a new key for a new one.")
	}
	secrets, err := s.Vault.OpenSecrets(e)
	if err != nil {
		return nil, err
	}
	r.reply.Version, r.reply.Replayed = e.Version, true
	out := &model.EndpointSecret{Endpoint: e.View()}
	if !secrets.Rotated {
		out.SigningSecret = secrets.Signing
	}
	return out, nil
}

func (s *Service) findEndpoint(r *request) (*core.Endpoint, error) {
	return answer(r, s.Store.Read, func(tx *store.Tx) (*core.Endpoint, error) { return r.endpoint(tx) })
}

// endpoint loads the endpoint in the path, and checks If-Match against it.
func (r *request) endpoint(tx *store.Tx) (*core.Endpoint, error) {
	e := tx.LockEndpoint(r.ref(core.EndpointID))
	if e == nil {
		return nil, core.Missing("endpoint")
	}
	return e, r.ifMatch.Check("endpoint", e.Version)
}

func (s *Service) readEndpoint(r *request, _ *none) (*model.EndpointResult, error) {
	e, err := s.findEndpoint(r)
	if err != nil {
		return nil, err
	}
	r.reply.Version = e.Version
	return &model.EndpointResult{Endpoint: e.View()}, nil
}

func (s *Service) testEndpoint(r *request, _ *none) (*model.AttemptResult, error) {
	e, err := s.findEndpoint(r)
	if err != nil {
		return nil, err
	}
	if s.NoDispatch {
		return nil, core.Refuse(model.StateConflict, "This server runs with --no-dispatch, so it sends nothing, not even a test. Restart it without that flag.")
	}
	return &model.AttemptResult{Attempt: s.Courier.Test(e, s.Store.NewKey(), s.Store.Clock.Millis()).View()}, nil
}

func (s *Service) listEndpoints(r *request, in *model.EndpointQuery) (*model.Page[model.Endpoint], error) {
	var c core.Checker
	filter := c.EndpointFilter(in)
	return list(s, r, &c, in.Paging, func(tx *store.Tx, page store.Page) store.Found[core.Endpoint] {
		return tx.ListEndpoints(r.caller.Env, filter, page)
	}, plainView((*core.Endpoint).View))
}
