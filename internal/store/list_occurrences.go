package store

import (
	"cmp"
	"slices"

	"github.com/bide-dev/bide/internal/core"
)

// narrowRange is how many occurrences may have finished in a range for a page to sort them all.
const narrowRange = 10_000

// ListOccurrences finds occurrences, highest id first, and loads their schedules.
func (tx *Tx) ListOccurrences(env core.Key, f *core.OccurrenceFilter, page Page) Found[core.Occurrence] {
	return scan(page, tx.occurrenceSource(env, f), func(positions []Position) []*core.Occurrence {
		refs := make([]core.RunRef, len(positions))
		for i, p := range positions {
			refs[i] = core.RunRef{Env: env, Slot: p.First, Schedule: p.Second}
		}
		tx.LoadOccurrences(refs)
		return matching(refs, func(ref core.RunRef) *core.Occurrence { return tx.occurrences[ref] },
			func(o *core.Occurrence) bool { return f.Match(o, tx.Now) })
	})
}

func (tx *Tx) occurrenceSource(env core.Key, f *core.OccurrenceFilter) source {
	if f.Schedule != 0 {
		return tx.history(tx.Schedule(core.Ref{Env: env, Key: f.Schedule}))
	}
	failed := f.HasState && f.State >= core.RetryWait && f.State != core.Due
	ranged := f.FinishedSince != 0 || f.FinishedUntil != 0
	if failed && (!ranged || tx.fewerThan(scanLimit, "occurrences WHERE state >= 3 AND env = $2 AND state = $3", env, f.State)) {
		return tx.inState(env, f.State)
	}
	if ranged {
		const inRange = "finished_at <> 0 AND env = $4 AND finished_at >= $5 AND finished_at < $6"
		since, until := f.FinishedSince, cmp.Or(f.FinishedUntil, core.Never)
		if tx.fewerThan(narrowRange, "occurrences WHERE finished_at <> 0 AND env = $2 AND finished_at >= $3 AND finished_at < $4 ORDER BY finished_at", env, since, until) {
			return tx.sorted(inRange+" ORDER BY finished_at", env, since, until)
		}
	}
	var candidates source
	switch {
	case f.HasState && f.State == core.Dispatching:
		return tx.sorted("holder <> 0 AND env + 0 = $4", env)
	case failed:
		return tx.inState(env, f.State)
	case f.Endpoint != 0:
		candidates = tx.within(env, f.Endpoint, tx.occurrencesOf(f.Endpoint))
	default:
		candidates = tx.ordered("env = $4", env)
	}
	if f.FinishedUntil == 0 {
		return candidates
	}
	// Only a cancelled occurrence can finish before the time in its id, so above that time nothing else is looked at.
	edge, cancelled := Position{First: core.KeyAt(f.FinishedUntil)}, tx.inState(env, core.CancelledRun)
	return func(below Position, n int) (positions []Position) {
		if below.First >= edge.First {
			for _, p := range cancelled(below, n) {
				if p.First >= edge.First {
					positions = append(positions, p)
				}
			}
			below = edge
		}
		return append(positions, candidates(below, n-len(positions))...)
	}
}

// occurrencesOf merges an endpoint's filed occurrences with those that its schedules have if they are one-shots.
func (tx *Tx) occurrencesOf(endpoint core.Key) source {
	filed, schedules := tx.ordered("filed <> 0 AND endpoint = $4", endpoint), tx.schedulesOf(endpoint)
	return func(below Position, n int) []Position {
		positions := filed(below, n)
		for _, p := range schedules(below, n) {
			positions = append(positions, Position{p.First, p.First})
		}
		slices.SortFunc(positions, func(a, b Position) int { return cmp.Or(cmp.Compare(b.First, a.First), cmp.Compare(b.Second, a.Second)) })
		positions = slices.Compact(positions)
		return positions[:min(n, len(positions))]
	}
}

func (tx *Tx) inState(env core.Key, state core.State) source {
	return tx.ordered("state >= 3 AND env = $4 AND state = $5", env, state)
}

const belowPosition = "(slot, schedule) < ($1, $2) ORDER BY slot DESC, schedule DESC LIMIT $3"

// ordered is the source for an index that is in the order of ids.
func (tx *Tx) ordered(condition string, args ...any) source {
	return tx.byRun("SELECT slot, schedule FROM occurrences WHERE "+condition+" AND "+belowPosition, args)
}

// sorted is the source for an index that is in another order, and gives few enough rows to sort. It sorts once, for the whole scan.
func (tx *Tx) sorted(condition string, args ...any) source {
	sort := tx.byRun("WITH few AS MATERIALIZED (SELECT slot, schedule FROM occurrences WHERE "+condition+") SELECT slot, schedule FROM few WHERE "+belowPosition, args)
	var rest []Position
	return func(below Position, n int) []Position {
		if i := slices.Index(rest, below); i >= 0 {
			rest = rest[i+1:]
		} else {
			rest = sort(below, scanLimit+2*Step)
		}
		return rest[:min(n, len(rest))]
	}
}

// fewerThan reports whether a table and a clause, whose arguments start at $2, have fewer than n rows.
func (tx *Tx) fewerThan(n int, from string, args ...any) bool {
	return tx.number("SELECT count(*) FROM (SELECT 1 FROM "+from+" LIMIT $1) AS sample", append([]any{n}, args...)...) < int64(n)
}

func (tx *Tx) byRun(sql string, args []any) source {
	return func(below Position, n int) (positions []Position) {
		tx.query(func(row []Value) { positions = append(positions, Position{row[0].key(), row[1].key()}) },
			sql, append([]any{below.First, below.Second, n}, args...)...)
		return positions
	}
}

// history is the source for one schedule's occurrences.
func (tx *Tx) history(s *core.Schedule) source {
	if s == nil {
		return noCandidates
	}
	if !s.History {
		return func(below Position, _ int) []Position {
			if s.Current >= below.First {
				return nil
			}
			return []Position{{s.Current, s.Key}}
		}
	}
	const part = "SELECT slot, schedule FROM occurrences WHERE listed <> 0 AND schedule = $4 AND slot < $1 AND listed = "
	return tx.byRun(`SELECT slot, schedule FROM (
		SELECT * FROM (`+part+`1 ORDER BY slot DESC LIMIT $3) AS unfinished UNION ALL
		SELECT * FROM (`+part+`2 ORDER BY slot DESC LIMIT $3) AS finished) AS history WHERE `+belowPosition, []any{s.Key})
}
