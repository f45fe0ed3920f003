package service

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"strings"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/store"
	"github.com/bide-dev/bide/model"
)

// TokenPrefix begins every API key.
const TokenPrefix = "bide_"

// NewToken makes an API key's token.
func NewToken() string { return tokenOf(rand.Text() + rand.Text()) }

func tokenOf(base32Text string) string { return TokenPrefix + strings.ToLower(base32Text)[:40] }

// formToken is the token of a key that a form made. It can be worked out again
// from the form's idempotency key, which is not stored, and the master key.
func (s *Service) formToken(idempotencyKey string, key core.Key) string {
	seed := fmt.Appendf(nil, "%d %s", key, idempotencyKey)
	first, second := s.Vault.Sum("token 1", seed), s.Vault.Sum("token 2", seed)
	return tokenOf(base32.StdEncoding.EncodeToString(append(first[:], second[:]...)))
}

// AddKey stores a key under a token.
func AddKey(tx *store.Tx, key *core.APIKey, token string) { addKey(tx, key, tx.NewKey(), token) }

func addKey(tx *store.Tx, key *core.APIKey, id core.Key, token string) {
	hash := sha256.Sum256([]byte(token))
	key.Key, key.Hash, key.CreatedAt = id, hash[:], tx.Now
	tx.AddAPIKey(key)
}

// createKey gets an idempotency key only from the dashboard, whose form may be
// sent twice. The API passes one on for the two operations that are documented to read it.
func (s *Service) createKey(r *request, in *model.KeyInput) (*model.KeyToken, error) {
	key, err := r.caller.Issue(in, s.Store.Clock.Millis())
	if err != nil {
		return nil, err
	}
	var receipts []core.Digest
	request := digest(core.Canonical(trimBody(r.Body)))
	if r.IdempotencyKey != nil {
		if err := core.CheckIdempotencyKey("idempotencyKey", *r.IdempotencyKey); err != nil {
			return nil, err
		}
		receipts = append(receipts, receiptKey(r.caller.Key, keyReceipt, *r.IdempotencyKey))
	}
	return answer(r, s.write, func(tx *store.Tx) (*model.KeyToken, error) {
		for _, receipt := range tx.FindReceipts(receipts) {
			made := tx.APIKey(receipt.Resource)
			return &model.KeyToken{Key: made.View(), Token: s.formToken(*r.IdempotencyKey, made.Key)}, receipt.Replay(request)
		}
		if tx.Environment(key.Env) == nil {
			return nil, core.RefuseField(model.NotFound, "body.environment", "is not an environment of this server")
		}
		id, token := tx.NewKey(), NewToken()
		for _, receipt := range receipts {
			token = s.formToken(*r.IdempotencyKey, id)
			tx.AddReceipts(core.Receipt{Key: receipt, Request: request, Resource: id, Expires: tx.Now + core.ReceiptLife})
		}
		addKey(tx, key, id, token)
		return &model.KeyToken{Key: key.View(), Token: token}, nil
	})
}

func (s *Service) listKeys(r *request, in *model.KeyQuery) (*model.Page[model.Key], error) {
	var c core.Checker
	env, creator := c.ID("query.environment", core.EnvironmentID, in.Environment), c.ID("query.createdBy", core.APIKeyID, in.CreatedBy)
	if env == 0 && !r.caller.Operator {
		env = r.caller.Env
	}
	return list(s, r, &c, in.Paging, func(tx *store.Tx, page store.Page) store.Found[core.APIKey] {
		if !r.caller.Reaches(env) {
			return store.Found[core.APIKey]{}
		}
		return tx.ListAPIKeys(env, creator, page)
	}, plainView((*core.APIKey).View))
}

func (s *Service) revokeKey(r *request, _ *none) (*model.KeyResult, error) {
	defer s.callers.revocations.Add(1)
	return answer(r, s.write, func(tx *store.Tx) (*model.KeyResult, error) {
		key := tx.APIKey(core.APIKeyID.Parse(r.Param))
		switch {
		case key == nil || !r.caller.Reaches(key.Env):
			return nil, core.Missing("key")
		case key.Operator && !r.caller.Operator:
			return nil, core.Refuse(model.Forbidden, "Only an operator key may revoke an operator key.")
		case key.RevokedAt == 0:
			key.RevokedAt = tx.Now
			tx.UpdateAPIKey(key)
		}
		return &model.KeyResult{Key: key.View()}, nil
	})
}

// SignOut ends one dashboard session of a key. Other nodes hear of it as they do of a revocation.
func (s *Service) SignOut(ctx context.Context, id core.Key, session int64) error {
	defer s.callers.revocations.Add(1)
	return s.write(ctx, func(tx *store.Tx) error {
		key := tx.APIKey(id)
		key.SignOuts = key.SignOuts.With(session)
		tx.UpdateAPIKey(key)
		return nil
	})
}
