package service

import (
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
