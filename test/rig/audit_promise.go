//go:build linux

package rig

import (
	"cmp"
	"slices"
	"time"

	"github.com/bide-dev/bide/model"
)

func (a *audit) checkPromise(p *promise) {
	list := a.occurrences[p.schedule]
	switch {
	case p.erased:
		if len(list) > 0 {
			a.fault("%s has occurrences after its deletion", p.schedule)
		}
		if arrived := a.taken(p.occurrence, 0); arrived == p.cancelled {
			a.fault("%s, since deleted: cancelled is %t, and delivered is %t", p.schedule, p.cancelled, arrived)
		}
		return
	case p.runs != 0:
		a.checkTimes(p, list)
	case len(list) != 1 || list[0].ID != p.occurrence:
		a.fault("the one-shot %s has %d occurrences, want just %s", p.schedule, len(list), p.occurrence)
	case p.cancelled && list[0].Attempts != p.attempts:
		a.fault("%s had %d attempts when it was cancelled, and has %d", p.occurrence, p.attempts, list[0].Attempts)
	case list[0].Redelivery != p.redelivery:
		a.fault("%s has redelivery %d, want %d", p.occurrence, list[0].Redelivery, p.redelivery)
	}
	for _, o := range list {
		switch {
		case o.State == model.Succeeded:
			for n := range o.Redelivery + 1 {
				if !a.taken(o.ID, n) {
					a.fault("%s succeeded, but no receiver took it", runKey(o.ID, n))
				}
			}
		case o.State == model.Cancelled && p.cancelled, o.State == model.SkippedStale && p.runs != 0:
		default:
			a.fault("%s ended %s", o.ID, o.State)
		}
		a.checkAttempts(o)
	}
}

// taken reports whether a receiver took a run.
func (a *audit) taken(occurrence string, redelivery int) bool {
	return slices.ContainsFunc(a.arrivals[occurrence], func(arrival *Arrival) bool {
		return arrival.Redelivery == redelivery && !arrival.Refused.Load()
	})
}

// checkTimes wants each second from a recurring schedule's start to be run once, or counted as skipped.
func (a *audit) checkTimes(p *promise, list []*model.Occurrence) {
	next, runs := p.notBefore, 0
	for _, o := range list {
		if !o.PlannedFor.Equal(next) {
			a.fault("%s has an occurrence for %s where %s is to be accounted for", p.schedule, o.PlannedFor, model.Time{Time: next})
			return
		}
		if next = next.Add(time.Duration(max(o.SkippedCount, 1)) * time.Second); o.State != model.SkippedStale {
			runs++
		}
	}
	if runs != p.runs {
		a.fault("%s ran %d times, want %d", p.schedule, runs, p.runs)
	}
}

// checkAttempts wants every request on record, and a run that was taken to be sent again only after an ambiguous attempt.
func (a *audit) checkAttempts(o *model.Occurrence) {
	attempts := a.attempts[o.ID]
	slices.SortFunc(attempts, func(x, y *model.Attempt) int { return cmp.Compare(x.Number, y.Number) })
	if len(attempts) != o.Attempts {
		a.fault("%s has had %d attempts, and %d are on record", o.ID, o.Attempts, len(attempts))
		return
	}
	for i, attempt := range attempts {
		// On a busy machine, a request that starts a little early still arrives late.
		if attempt.StartedAt.Before(o.PlannedFor.Time) {
			a.fault("%s started at %s, before its time of %s", attempt.ID, attempt.StartedAt, o.PlannedFor)
		}
		repeated := i+1 < len(attempts) && attempts[i+1].Redelivery == attempt.Redelivery
		if attempt.Number != i+1 || (repeated && attempt.Outcome == model.Succeeded) {
			a.fault("attempt %d of %s has the number %d, or was repeated though it %s", i+1, o.ID, attempt.Number, attempt.Outcome)
		}
	}
	for _, arrival := range a.arrivals[o.ID] {
		if arrival.Attempt > len(attempts) || attempts[arrival.Attempt-1].ID != arrival.Delivery {
			a.fault("%s arrived as attempt %d of %s, and is not on record", arrival.Delivery, arrival.Attempt, o.ID)
			continue
		}
		outcome, refused := attempts[arrival.Attempt-1].Outcome, arrival.Refused.Load()
		if (outcome == model.Failed && !refused) || (outcome == model.Succeeded && refused) {
			a.fault("%s is on record as %s, though refused is %t", arrival.Delivery, outcome, refused)
		}
	}
}
