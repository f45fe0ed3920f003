package store

import (
	"github.com/bide-dev/bide/internal/core"
)

// assumption is a one-shot in flight as its claim left it, and what it was then.
type assumption struct {
	schedule        core.Schedule
	occurrence      core.Occurrence
	version         int
	attempt, holder core.Key
}

var (
	assumedSchedules = guarded(newTable("schedules", 2, func(f *fields, a *assumption) {
		walkScheduleProgress(f, &a.schedule)
		number(f, "version", &a.version)
	}), 1, true)
	assumedOccurrences = guarded(newTable("occurrences", 3, func(f *fields, a *assumption) {
		walkOccurrenceProgress(f, &a.occurrence)
		number(f, "attempt", &a.attempt)
		number(f, "holder", &a.holder)
	}), 2, false)
)

func guarded[T any](t table[T], guards int, unlocked bool) table[T] {
	t.Guards, t.Unlocked = guards, unlocked
	return t
}

// Assume takes the rows of an attempt that has succeeded as its claim left
// them, which spares reading and locking them again. It does so only for a
// plain one-shot, where whatever could matter would have moved the schedule's
// version or ended the attempt. If one has, the transaction fails with ErrRace.
func (tx *Tx) Assume(s *core.Schedule, o *core.Occurrence) {
	if _, loaded := tx.schedules[s.Ref]; loaded || s.History || s.Status != core.Active || s.Name != "" {
		return
	}
	a := &assumption{*s, *o, s.Version, o.Attempt, o.Holder}
	// Marked as dirty already, they stay out of the Turn's lists.
	a.schedule.Row, a.occurrence.Row = core.Row{Stored: true, Dirty: true}, core.Row{Stored: true, Dirty: true}
	a.schedule.Open = nil
	tx.schedules[s.Ref], tx.occurrences[o.RunRef] = &a.schedule, &a.occurrence
	tx.assumed = append(tx.assumed, a)
}

func (tx *Tx) flushAssumed() {
	assumedSchedules.update(tx.conn, tx.assumed...)
	assumedOccurrences.update(tx.conn, tx.assumed...)
	for _, a := range tx.assumed {
		tx.Occurrences = append(tx.Occurrences, &a.occurrence)
	}
}
