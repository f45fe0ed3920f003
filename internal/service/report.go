package service

import (
	"context"
	"fmt"
	"time"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/store"
	"github.com/bide-dev/bide/model"
)

// reporter runs the reads that grow with the store: one at a time, so that they leave
// connections to others, and for two thirds of the time at most. SQLite's log can start again only between them.
type reporter struct {
	// turn holds the time from which the next may run, while none does.
	turn chan time.Time
	read func(context.Context, func(*store.Tx) error) error
}

func newReporter(read func(context.Context, func(*store.Tx) error) error) reporter {
	r := reporter{turn: make(chan time.Time, 1), read: read}
	r.turn <- time.Time{}
	return r
}

func (r reporter) run(ctx context.Context, fn func(*store.Tx) error) error {
	const (
		credit   = time.Second // What one page asks for need not wait.
		patience = 10 * time.Second
	)
	var next time.Time
	select {
	case next = <-r.turn:
	case <-time.After(patience):
		return fmt.Errorf("%w: too many forecasts and stats are waiting", store.ErrUnavailable)
	}
	time.Sleep(time.Until(next))
	began := time.Now()
	if earliest := began.Add(-credit); next.Before(earliest) {
		next = earliest
	}
	defer func() { r.turn <- next.Add(time.Since(began) * 3 / 2) }()
	return r.read(ctx, fn)
}

func (s *Service) previewSchedule(_ *request, in *model.PreviewInput) (*model.Preview, error) {
	return core.Preview(in, s.Store.Clock.Millis())
}

func (s *Service) readForecast(r *request, in *model.WindowQuery) (*model.Forecast, error) {
	window, err := core.ParseWindow(in, s.Store.Clock.Millis(), true)
	if err != nil {
		return nil, err
	}
	forecast, err := answer(r, s.reports.run, func(tx *store.Tx) (*core.Forecast, error) { return tx.Forecast(r.caller.Env, window), nil })
	if err != nil {
		return nil, err
	}
	return forecast.View(), nil
}

func (s *Service) readStats(r *request, in *model.WindowQuery) (*model.Stats, error) {
	window, err := core.ParseWindow(in, s.Store.Clock.Millis(), false)
	if err != nil {
		return nil, err
	}
	return answer(r, s.reports.run, func(tx *store.Tx) (*model.Stats, error) {
		return &model.Stats{Buckets: tx.Stats(r.caller.Env, window).View(), Backlog: tx.Backlog(r.caller.Env, window.Endpoint)}, nil
	})
}
