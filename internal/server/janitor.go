package server

import (
	"context"
	"errors"
	"time"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/store"
)

// keepTidy removes what has passed its time, until ctx ends.
func (s *Server) keepTidy(ctx context.Context) {
	ticker := time.NewTicker(min(max(s.config.Retention/10, time.Second), 10*time.Second))
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if err := s.tidy(ctx); err != nil && ctx.Err() == nil && !errors.Is(err, store.ErrUnavailable) {
			s.config.Log.Error("removing old records failed", "error", err)
		}
	}
}

// tidy works in small transactions, taking each environment and the receipts in turn until nothing is left.
func (s *Server) tidy(ctx context.Context) error {
	for more := true; more && ctx.Err() == nil; {
		before := s.Store.Clock().Add(-s.config.Retention).UnixMilli()
		var envs []core.Key
		if err := s.Store.Read(ctx, func(tx *store.Tx) error { envs = tx.Overdue(before); return nil }); err != nil {
			return err
		}
		if err := s.Store.Write(ctx, func(tx *store.Tx) error { more = tx.ExpireReceipts(); return nil }); err != nil {
			return err
		}
		for _, env := range envs {
			if err := s.Store.Write(ctx, func(tx *store.Tx) error { more = tx.Purge(env, before) || more; return nil }); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}
