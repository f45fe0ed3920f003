package service

import (
	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/store"
	"github.com/bide-dev/bide/model"
)

// schedule loads the schedule in the path, whole, and checks If-Match against it.
func (r *request) schedule(tx *store.Tx) (*core.Schedule, error) {
	s := tx.Schedule(r.ref(core.ScheduleID))
	if s == nil {
		return nil, core.Missing("schedule")
	}
	if err := r.ifMatch.Check("schedule", s.Version); err != nil {
		return nil, err
	}
	tx.LoadWhole(s)
	return s, nil
}

func (r *request) showSchedule(tx *store.Tx, s *core.Schedule, o *core.Occurrence) *model.ScheduleResult {
	r.reply.Version = s.Version
	return show(tx, s, o).view()
}

func (s *Service) readSchedule(r *request, _ *none) (*model.ScheduleResult, error) {
	return answer(r, s.Store.Read, func(tx *store.Tx) (*model.ScheduleResult, error) {
		schedule, err := r.schedule(tx)
		if err != nil {
			return nil, err
		}
		return r.showSchedule(tx, schedule, tx.Current(schedule)), nil
	})
}

type scheduleAction func(*store.Tx, *core.Schedule) error

var (
	pauseSchedule  scheduleAction = (*store.Tx).Pause
	resumeSchedule scheduleAction = (*store.Tx).Resume
	cancelSchedule scheduleAction = (*store.Tx).Cancel
)

func changeSchedule(action scheduleAction) func(*Service, *request, *none) (*model.ScheduleResult, error) {
	return func(s *Service, r *request, _ *none) (*model.ScheduleResult, error) {
		return s.changeSchedule(r, action)
	}
}

func (s *Service) changeSchedule(r *request, action scheduleAction) (*model.ScheduleResult, error) {
	return answer(r, s.write, func(tx *store.Tx) (*model.ScheduleResult, error) {
		schedule, err := r.schedule(tx)
		if err != nil {
			return nil, err
		}
		if err := action(tx, schedule); err != nil {
			return nil, err
		}
		return r.showSchedule(tx, schedule, tx.Current(schedule)), nil
	})
}

func (s *Service) updateSchedule(r *request, patch *core.Patch[model.ScheduleInput]) (*model.ScheduleResult, error) {
	return s.changeSchedule(r, func(tx *store.Tx, schedule *core.Schedule) error {
		if err := schedule.CheckEditable(); err != nil || len(patch.Named) == 0 {
			return err
		}
		d, err := schedule.Patched(patch)
		if err == nil && d.URL != "" {
			err = s.checkURL(d.URL)
		}
		if err != nil {
			return err
		}
		if d.Name != "" && d.Name != schedule.Name {
			name := store.Name{Env: schedule.Env, Name: d.Name}
			if holder := tx.NameHolders([]store.Name{name})[name]; holder != nil && !holder.Status.Finished() {
				return nameTaken("An active or paused schedule")
			}
		}
		return (&destinations{service: s, tx: tx}).resolve(r.caller, d, func() error { return tx.Redefine(schedule, d) })
	})
}

func (s *Service) runSchedule(r *request, _ *none) (*model.ScheduleResult, error) {
	return answer(r, s.write, func(tx *store.Tx) (*model.ScheduleResult, error) {
		schedule, err := r.schedule(tx)
		if err != nil {
			return nil, err
		}
		occurrence, err := tx.Run(schedule)
		if err != nil {
			return nil, err
		}
		return r.showSchedule(tx, schedule, occurrence), nil
	})
}

func (s *Service) deleteSchedule(r *request, _ *none) (*none, error) {
	return nil, s.inSteps(r, func(tx *store.Tx) (done bool, err error) {
		schedule, err := r.schedule(tx)
		if err == nil {
			err = schedule.CheckErasable()
		}
		return err == nil && tx.Erase(schedule), err
	})
}

func (s *Service) listSchedules(r *request, in *model.ScheduleQuery) (*model.Page[model.Schedule], error) {
	var c core.Checker
	filter := c.ScheduleFilter("query.", &in.ScheduleFilter)
	return list(s, r, &c, in.Paging, func(tx *store.Tx, page store.Page) store.Found[core.Schedule] {
		return tx.WithData(tx.ListSchedules(r.caller.Env, filter, page))
	}, plainView((*core.Schedule).View))
}
