package service

import (
	"context"
	"crypto/sha256"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/store"
	"github.com/bide-dev/bide/model"
)

// trustFor is how long a key is believed without a look at the store, which
// bounds how long one that another node has revoked still works.
const trustFor = 500 * time.Millisecond

// callers remembers the keys that have been used, by the hash of their tokens.
type callers struct {
	known sync.Map
	// revocations ends that trust at once on the node that revokes.
	revocations atomic.Int64
}

type caller struct {
	key         *core.APIKey
	limiter     *rate.Limiter
	readAt      time.Time
	revocations int64
}

// Authenticate returns the key that a token belongs to, or a refusal.
func (s *Service) Authenticate(ctx context.Context, token string) (*core.APIKey, error) {
	c, err := s.caller(ctx, token)
	if err != nil {
		return nil, err
	}
	return c.key, nil
}

// admit is Authenticate for a request, which counts against the key's rate.
func (s *Service) admit(ctx context.Context, token string) (*core.APIKey, error) {
	c, err := s.caller(ctx, token)
	if err != nil {
		return nil, err
	}
	if c.limiter != nil && !c.limiter.Allow() {
		return nil, core.Refuse(model.RateLimited, "This key may make %d requests a second. Retry after the time in Retry-After.", c.key.MaxPerSecond)
	}
	return c.key, nil
}

func (s *Service) caller(ctx context.Context, token string) (*caller, error) {
	if !strings.HasPrefix(token, TokenPrefix) {
		return nil, core.Refuse(model.Unauthenticated, "Send an API key as Authorization: Bearer bide_…. The first start writes one to admin.key in the data folder.")
	}
	hash := sha256.Sum256([]byte(token))
	entry, _ := s.callers.known.Load(hash)
	c, _ := entry.(*caller)
	if revocations := s.callers.revocations.Load(); c == nil || c.revocations != revocations || time.Since(c.readAt) > trustFor {
		fresh := &caller{readAt: time.Now(), revocations: revocations}
		sought := hash
		if err := s.Store.Read(ctx, func(tx *store.Tx) error { fresh.key = tx.APIKeyByHash(sought[:]); return nil }); err != nil {
			return nil, err
		}
		if fresh.key == nil {
			return nil, core.Refuse(model.Unauthenticated, "This API key is not known. Check that it is whole, and that it is for this server.")
		}
		if n := fresh.key.MaxPerSecond; n != 0 {
			fresh.limiter = rate.NewLimiter(rate.Limit(n), n)
			first, _ := s.callers.known.LoadOrStore(hash, fresh)
			fresh = &caller{fresh.key, first.(*caller).limiter, fresh.readAt, revocations}
		}
		c = fresh
		s.callers.known.Store(hash, c)
	}
	if !c.key.Usable(s.Store.Clock.Millis()) {
		return nil, core.Refuse(model.Unauthenticated, "This API key has been revoked or has expired. Use another.")
	}
	return c, nil
}
