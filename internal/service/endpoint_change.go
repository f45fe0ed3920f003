package service

import (
	"slices"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/delivery"
	"github.com/bide-dev/bide/internal/store"
	"github.com/bide-dev/bide/model"
	"github.com/bide-dev/bide/signature"
)

// changeEndpoint writes what change makes of the endpoint and its secrets, if that moves the version.
func (s *Service) changeEndpoint(r *request, change func(*store.Tx, *core.Endpoint, *core.Secrets) error) (*model.EndpointResult, error) {
	return answer(r, s.write, func(tx *store.Tx) (*model.EndpointResult, error) {
		before, err := r.endpoint(tx)
		if err != nil {
			return nil, err
		}
		secrets, err := s.Vault.OpenSecrets(before)
		if err != nil {
			return nil, err
		}
		e := new(*before)
		if err := change(tx, e, secrets); err != nil {
			return nil, err
		}
		if e.Version != before.Version {
			if err := s.Vault.SealSecrets(e, secrets); err != nil {
				return nil, err
			}
			tx.WriteEndpoint(before, e)
		}
		r.reply.Version = e.Version
		return &model.EndpointResult{Endpoint: e.View()}, nil
	})
}

func (s *Service) updateEndpoint(r *request, patch *core.Patch[model.EndpointInput]) (*model.EndpointResult, error) {
	return s.changeEndpoint(r, func(tx *store.Tx, e *core.Endpoint, secrets *core.Secrets) error {
		if len(patch.Named) == 0 {
			return nil
		}
		in := patch.Over(e.Input(secrets))
		settings, err := s.parseEndpoint(&in, e.URL)
		if err != nil {
			return err
		}
		// Else a key that may edit could have them sent to itself.
		if len(in.SecretHeaders) > 0 && !patch.Named["secretHeaders"] && !delivery.SameOrigin(settings.URL, e.URL) {
			return core.Invalid("body.secretHeaders", "must be sent again, or set to null, when url moves to another origin")
		}
		e.Reconfigure(settings, tx.Now)
		secrets.Headers = in.SecretHeaders
		return checkEndpointName(tx, e)
	})
}

func (s *Service) pauseEndpoint(r *request, _ *none) (*model.EndpointResult, error) {
	return s.setEndpointStatus(r, core.Paused)
}

func (s *Service) resumeEndpoint(r *request, _ *none) (*model.EndpointResult, error) {
	return s.setEndpointStatus(r, core.Active)
}

func (s *Service) setEndpointStatus(r *request, status core.Status) (*model.EndpointResult, error) {
	return s.changeEndpoint(r, func(tx *store.Tx, e *core.Endpoint, _ *core.Secrets) error {
		e.SetStatus(status, tx.Now)
		return nil
	})
}

func (s *Service) rotateSecret(r *request, in *model.Rotation) (*model.EndpointSecret, error) {
	var c core.Checker
	overlap := core.Millis(c.Number("body.overlapSeconds", in.OverlapSeconds, 86_400, 0, core.MaxSeconds)) * core.Second
	if c.Err != nil {
		return nil, c.Err
	}
	secret := signature.NewSecret()
	out, err := s.changeEndpoint(r, func(tx *store.Tx, e *core.Endpoint, secrets *core.Secrets) error {
		secrets.Rotate(secret, overlap, tx.Now)
		e.Amend(tx.Now)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return &model.EndpointSecret{Endpoint: out.Endpoint, SigningSecret: secret}, nil
}

func (s *Service) deleteEndpoint(r *request, _ *none) (*none, error) {
	return nil, s.inSteps(r, func(tx *store.Tx) (done bool, err error) {
		e, err := r.endpoint(tx)
		switch {
		case err != nil:
			return false, err
		case tx.Environment(e.Env).AlertEndpoint == e.Key:
			return false, core.Refuse(model.StateConflict, "This is the environment's alertEndpoint. Change or clear that first.")
		}
		waiting, inFlight := tx.Waiting(e)
		if inFlight || slices.ContainsFunc(waiting, func(o *core.Occurrence) bool { return !o.Hidden }) {
			return false, errEndpointInUse()
		}
		unfinished, more := tx.MovedIn(e)
		if unfinished {
			return false, errEndpointInUse()
		}
		// No list shows the alerts that are left, so no caller could cancel them.
		for _, alert := range waiting {
			if err := tx.Cancel(tx.Schedule(alert.Owner())); err != nil {
				return false, err
			}
		}
		if done = len(waiting) == 0 && !more; done {
			tx.WriteEndpoint(e, nil)
		}
		return done, nil
	})
}

func errEndpointInUse() error {
	return core.Refuse(model.StateConflict, "The endpoint has unfinished schedules or occurrences. Cancel or move them first; schedules.bulk can, with the filter endpoint.")
}
