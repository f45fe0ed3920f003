package store

import (
	"github.com/bide-dev/bide/internal/core"
)

// Step bounds the rows that one transaction removes, so that other writes get their turn.
const Step = 500

// Erase removes a step of a finished schedule's history and, with the last of it, the schedule and its data.
func (tx *Tx) Erase(s *core.Schedule) (done bool) {
	var runs []core.RunRef
	for _, p := range tx.history(s)(Top, Step) {
		runs = append(runs, core.RunRef{Env: s.Env, Slot: p.First, Schedule: s.Key})
	}
	tx.removeRuns(runs)
	return s.Dropped
}

// Spent reports whether the transaction has erased so much that other writes should get their turn.
func (tx *Tx) Spent() bool { return tx.erased >= 20*Step }

// Purge removes a step of an environment's occurrences that finished before an
// instant, and the schedules that this leaves with none. It says whether there may be more.
func (tx *Tx) Purge(env core.Key, before core.Millis) (more bool) {
	var candidates, runs []core.RunRef
	tx.query(func(row []Value) {
		candidates = append(candidates, core.RunRef{Env: env, Slot: row[0].key(), Schedule: row[1].key()})
	}, "SELECT slot, schedule FROM occurrences WHERE finished_at <> 0 AND env = $1 AND finished_at < $2 ORDER BY finished_at LIMIT $3", env, before, Step)
	tx.LoadOccurrences(candidates)
	for _, ref := range candidates {
		if _, o := tx.Occurrence(ref); o != nil && o.Finished() && o.FinishedAt < before {
			runs = append(runs, ref)
		}
	}
	return !tx.removeRuns(runs) || len(candidates) == Step
}

// Overdue lists the environments that have something for Purge.
func (tx *Tx) Overdue(before core.Millis) (envs []core.Key) {
	tx.query(func(row []Value) { envs = append(envs, row[0].key()) }, `SELECT id FROM environments WHERE
		(SELECT finished_at FROM occurrences WHERE finished_at <> 0 AND env = environments.id ORDER BY finished_at LIMIT 1) < $1`, before)
	return envs
}

// ExpireReceipts removes a step of old receipts, and says whether there may be more.
func (tx *Tx) ExpireReceipts() (more bool) { return tx.conn.ExpireReceipts(tx.Now, 4*Step) == 4*Step }

// removeRuns removes finished occurrences of locked schedules, with their attempts.
// It reports whether all are gone: one with more attempts than a step takes stays for the next.
func (tx *Tx) removeRuns(runs []core.RunRef) (all bool) {
	tx.LoadOccurrences(runs)
	left, work := tx.removeAttempts(runs)
	tx.erased += len(runs) + work
	var keys []Value
	owners := map[*core.Schedule]bool{}
	for _, run := range runs {
		s, o := tx.Occurrence(run)
		if latest := left[run]; latest != 0 {
			tx.Forget(o, latest)
		} else if o != nil {
			keys = appendKeys(keys, run.Env, run.Slot, run.Schedule)
			owners[s] = owners[s] || run.Slot == s.Current
		}
	}
	occurrences.remove(tx.conn, keys)
	for s, lostCurrent := range owners {
		if lostCurrent {
			var newest core.Key
			if s.History {
				for _, p := range tx.history(s)(Top, 1) {
					newest = p.First
				}
			}
			tx.Outlive(s, newest)
		}
		if !s.Dropped && s.Version > 1 {
			const oldest = "SELECT slot FROM occurrences WHERE listed <> 0 AND schedule = $1 AND listed = $2 ORDER BY slot LIMIT 1"
			since := core.Never
			for _, listed := range []int{listedOpen, listedFinished} {
				if slot := core.Key(tx.number(oldest, s.Key, listed)); slot != 0 {
					since = min(since, slot.Time())
				}
			}
			tx.dropRetiredData(s, since-core.Day) // A day's margin, should the clock have stepped.
		}
	}
	return len(left) == 0
}

// removeAttempts goes back through the attempts of loaded occurrences, for a
// bounded way. It returns the latest attempt of each that has any left, and its work in rows.
func (tx *Tx) removeAttempts(runs []core.RunRef) (left map[core.RunRef]core.Key, work int) {
	left = map[core.RunRef]core.Key{}
	for _, run := range runs {
		if o := tx.occurrences[run]; o != nil && o.Recorded != 0 {
			left[run] = o.Recorded
		}
	}
	// Each pass is a round trip, which costs about as much as twenty rows.
	for len(left) > 0 && work < 4*Step {
		var keys []Value
		for _, run := range runs {
			if latest := left[run]; latest != 0 {
				keys = appendKeys(keys, run.Env, latest)
			}
		}
		work += 20 + len(left)
		clear(left)
		attempts.fetch(tx.conn, keys, NoLock, func(a *core.Attempt) {
			if a.Previous != 0 {
				left[a.Run] = a.Previous
			}
		})
		attempts.remove(tx.conn, keys)
	}
	return left, work
}

// dropRetiredData removes the data that a schedule gave up before an instant. No later occurrence can carry it.
func (tx *Tx) dropRetiredData(s *core.Schedule, before core.Millis) {
	// Until its data is first replaced, a schedule's payload has the schedule's key.
	if s.Payload != s.Key {
		tx.conn.Exec("DELETE FROM payloads WHERE retired_at <> 0 AND schedule = $1 AND retired_at < $2", s.Key, before)
	}
}
