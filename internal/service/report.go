package service

import (
	"time"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/store"
	"github.com/bide-dev/bide/model"
)

func (s *Service) previewSchedule(_ *request, in *model.PreviewInput) (*model.Preview, error) {
	return core.Preview(in, s.Store.Clock.Millis())
}

func (s *Service) readForecast(r *request, in *model.WindowQuery) (*model.Forecast, error) {
	window, err := core.ParseWindow(in, s.Store.Clock.Millis(), true)
	if err != nil {
		return nil, err
	}
	forecast, err := answer(r, s.Store.Read, func(tx *store.Tx) (*core.Forecast, error) { return tx.Forecast(r.caller.Env, window), nil })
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
	return answer(r, s.Store.Read, func(tx *store.Tx) (*model.Stats, error) {
		return &model.Stats{Buckets: tx.Stats(r.caller.Env, window).View(), Backlog: tx.Backlog(r.caller.Env, window.Endpoint)}, nil
	})
}

func (s *Service) readClock(*request, *none) (*model.Clock, error) {
	return &model.Clock{Now: core.TimeOf(s.Store.Clock.Millis())}, nil
}

func (s *Service) advanceClock(r *request, in *model.ClockAdvance) (*model.Clock, error) {
	var c core.Checker
	by := time.Duration(c.Number("body.advanceSeconds", &in.AdvanceSeconds, 0, 0, core.MaxSeconds)) * time.Second
	switch {
	case c.Err != nil:
	case s.Store.Clock().Add(by).UnixMilli() >= core.Horizon-2*core.MaxSeconds*core.Second:
		c.Note(core.Invalid("body.advanceSeconds", "would move the clock too close to the year 2200"))
	default:
		c.Note(s.Advance(r, by))
	}
	if c.Err != nil {
		return nil, c.Err
	}
	return s.readClock(r, nil)
}
