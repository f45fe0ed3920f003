package service

import (
	"time"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/model"
)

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
