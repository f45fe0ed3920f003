package store

import (
	"github.com/bide-dev/bide/internal/core"
)

// The shapes in which an assumed success is written. Their last columns are what the rows must still hold.
var (
	assumedSchedules = guarded(newTable("schedules", 2, func(f *fields, s *core.Schedule) {
		walkScheduleProgress(f, s)
		beforeCompletion := s.Version - 1
		number(f, "version", &beforeCompletion)
	}), 1, true)
	assumedOccurrences = guarded(newTable("occurrences", 3, func(f *fields, o *core.Occurrence) {
		walkOccurrenceProgress(f, o)
		inFlight := core.Dispatching
		number(f, "attempt", &o.Attempt)
		number(f, "state", &inFlight)
	}), 2, false)
)

func guarded[T any](t table[T], guards int, unlocked bool) table[T] {
	t.Guards, t.Unlocked = guards, unlocked
	return t
}

// Assumable reports whether a schedule is a plain one-shot, where whatever could
// matter to an attempt's success moves the schedule's version or ends the attempt.
func Assumable(s *core.Schedule) bool { return !s.History && s.Status == core.Active && s.Name == "" }

// Assume takes the rows of such an attempt, which has succeeded, as its claim
// left them. That spares reading and locking them again. If they have changed
// since, the transaction fails with ErrRace.
func (tx *Tx) Assume(s *core.Schedule, o *core.Occurrence) {
	if _, loaded := tx.schedules[s.Ref]; !loaded {
		s.Row, s.Open = core.Row{Stored: true, Assumed: true}, nil
		o.Row = s.Row
		tx.schedules[s.Ref], tx.occurrences[o.RunRef] = s, o
	}
}
