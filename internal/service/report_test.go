package service

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/bide-dev/bide/internal/store"
)

func TestReportsTakeTurnsAndLeaveGapsAndDoNotPileUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var ended time.Time
		var gaps []time.Duration
		reports := newReporter(func(context.Context, func(*store.Tx) error) error {
			gaps = append(gaps, time.Since(ended))
			time.Sleep(time.Second)
			ended = time.Now()
			return nil
		})
		var callers sync.WaitGroup
		for range 5 {
			callers.Go(func() {
				if err := reports.run(t.Context(), nil); err != nil {
					t.Error(err)
				}
			})
		}
		if callers.Wait(); gaps[1] != 0 || gaps[4] != time.Second/2 {
			t.Errorf("the gaps are %v, want none at first and then half a report's length", gaps[1:])
		}

		var refused atomic.Int32
		for range 50 {
			callers.Go(func() {
				if errors.Is(reports.run(t.Context(), nil), store.ErrUnavailable) {
					refused.Add(1)
				}
			})
		}
		if callers.Wait(); refused.Load() < 40 {
			t.Errorf("only %d of a crowd were refused", refused.Load())
		}
	})
}
