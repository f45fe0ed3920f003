package service

import (
	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/store"
	"github.com/bide-dev/bide/model"
)

func (r *request) occurrence(tx *store.Tx) (*core.Schedule, *core.Occurrence, error) {
	slot, schedule, _ := core.OccurrenceID.ParsePair(r.Param)
	s, o := tx.Occurrence(core.RunRef{Env: r.caller.Env, Slot: slot, Schedule: schedule})
	if o == nil {
		return nil, nil, core.Missing("occurrence")
	}
	return s, o, nil
}

func viewOccurrence(tx *store.Tx, o *core.Occurrence) model.Occurrence {
	var endpoint *core.Endpoint
	if o.NextAt != 0 {
		endpoint = tx.GlanceAt(o)
	}
	return o.View(tx.Schedule(o.Owner()), endpoint, tx.Now)
}

type occurrenceAction func(*store.Tx, *core.Schedule, *core.Occurrence) error

func (r *request) onOccurrence(action occurrenceAction) func(*store.Tx) (*model.OccurrenceResult, error) {
	return func(tx *store.Tx) (*model.OccurrenceResult, error) {
		s, o, err := r.occurrence(tx)
		if err == nil && action != nil {
			err = action(tx, s, o)
		}
		if err != nil {
			return nil, err
		}
		return &model.OccurrenceResult{Occurrence: viewOccurrence(tx, o)}, nil
	}
}

func redeliver(number int) occurrenceAction {
	return func(tx *store.Tx, s *core.Schedule, o *core.Occurrence) error {
		return tx.Redeliver(s, o, tx.EndpointOf(o), number)
	}
}

func (s *Service) readOccurrence(r *request, _ *none) (*model.OccurrenceResult, error) {
	return answer(r, s.Store.Read, r.onOccurrence(nil))
}

func (s *Service) cancelOccurrence(r *request, _ *none) (*model.OccurrenceResult, error) {
	return answer(r, s.write, r.onOccurrence((*store.Tx).CancelOccurrence))
}

func (s *Service) redeliverOccurrence(r *request, in *model.Redelivery) (*model.OccurrenceResult, error) {
	var c core.Checker
	number := c.Number("body.redelivery", in.Redelivery, 0, 1, 1<<31-1)
	if c.Err != nil {
		return nil, c.Err
	}
	return answer(r, s.write, r.onOccurrence(redeliver(number)))
}

func (s *Service) listOccurrences(r *request, in *model.OccurrenceQuery) (*model.Page[model.Occurrence], error) {
	var c core.Checker
	filter := c.OccurrenceFilter("query.", &in.OccurrenceFilter)
	return list(s, r, &c, in.Paging, func(tx *store.Tx, page store.Page) store.Found[core.Occurrence] {
		return tx.ListOccurrences(r.caller.Env, filter, page)
	}, viewOccurrence)
}
