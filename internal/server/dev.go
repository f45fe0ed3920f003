package server

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/bide-dev/bide/internal/clock"
	"github.com/bide-dev/bide/internal/store"
)

// DevFolder is where `bide dev` keeps its throwaway data while it listens on a port.
func DevFolder(port int) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("there is no folder for throwaway data, so give one with --data: %w", err)
	}
	return filepath.Join(cache, "bide", fmt.Sprint("dev-", port)), nil
}

// devClock is the clock of `bide dev`. Its offset is stored, so that time does not run back when data is kept.
type devClock struct {
	clock.Movable
	server *Server
	moving sync.Mutex
}

func newDevClock(ctx context.Context, s *Server) (*devClock, error) {
	c := &devClock{Movable: clock.Movable{Base: s.Store.Clock}, server: s}
	return c, s.Store.Read(ctx, func(tx *store.Tx) error {
		offset, _ := time.ParseDuration(string(tx.Setting(store.DevClockOffset))) // None is 0.
		c.Move(offset)
		return nil
	})
}

// advance stops at each due time on the way, and waits there until every attempt has had its outcome.
func (c *devClock) advance(ctx context.Context, by time.Duration) error {
	c.moving.Lock()
	defer c.moving.Unlock()
	s, goal := c.server, c.Offset()+by
	if err := s.Store.Write(ctx, func(tx *store.Tx) error {
		tx.PutSetting(store.DevClockOffset, []byte(goal.String()))
		return nil
	}); err != nil {
		return err
	}
	defer func() { c.Move(goal - c.Offset()) }()
	if s.dispatcher == nil {
		return nil
	}
	for {
		next, err := s.dispatcher.Idle(ctx)
		left := goal - c.Offset()
		if err != nil || left == 0 {
			return errors.Join(err, s.tidy(ctx))
		}
		if next < c.Now().Add(left).UnixMilli() {
			left = min(left, max(s.Store.Clock.Until(next), 0))
		}
		c.Move(left)
	}
}
