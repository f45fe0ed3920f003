package core

import (
	"cmp"
	"iter"
	"slices"

	"github.com/bide-dev/bide/internal/recurrence"
)

// Span is the nominal times of a pattern in (After, UpTo].
type Span struct {
	Pattern
	Anchor Millis `json:"anchor,omitzero"`
	After  Millis `json:"after"`
	UpTo   Millis `json:"upTo"`
}

// Series gives the pattern's times without the span's bounds.
func (p Span) Series() recurrence.Series {
	if p.Every != 0 {
		return recurrence.Every(p.Anchor, int64(p.Every))
	}
	series, err := recurrence.Cron(p.Cron, p.Zone)
	if err != nil {
		// It parsed when it was stored. Should a later zone table refuse it, the
		// schedule ends; one row must not stop the dispatcher.
		return recurrence.Every(Horizon, 1)
	}
	return series
}

// begin starts a new schedule's rule. A startAt within the grace period still
// runs: that is what a caller's "now" looks like on arrival.
func (s *Schedule) begin(now Millis) {
	s.History, s.Since = true, now
	s.anchor(now)
	if start := s.Rule.StartAt; start != 0 && start >= now-Millis(max(s.Rule.Grace, 60))*Second {
		s.Since = min(now, start-1)
	}
}

func (s *Schedule) anchor(now Millis) {
	s.Anchor = 0
	if s.Rule.Every != 0 {
		s.Anchor = cmp.Or(s.Rule.StartAt, now+Millis(s.Rule.Every)*Second)
	}
}

// offset is the schedule's jitter. All its runs share it, which keeps them in order.
func (s *Schedule) offset() Millis {
	return int64(scramble(s.Key)) % (Millis(s.Rule.Jitter)*Second + 1)
}

// present is the span of the rule in force.
func (s *Schedule) present() Span {
	return Span{s.Rule.Pattern, s.Anchor, max(s.Since, s.Rule.StartAt-1), cmp.Or(s.Rule.EndAt, Horizon-1) - s.offset()}
}

// spans yields, in order, the spans that have any part in (after, upTo], cut to it.
func (s *Schedule) spans(after, upTo Millis) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		for _, p := range append(slices.Clip(s.Owed), s.present()) {
			p.After, p.UpTo = max(p.After, after), min(p.UpTo, upTo)
			if p.After < p.UpTo && !yield(p) {
				return
			}
		}
	}
}

// next is the first nominal time after an instant.
func (s *Schedule) next(after Millis) (Millis, bool) {
	for p := range s.spans(after, Never) {
		series := p.Series()
		for t, ok := series.Next(p.After); ok && t <= p.UpTo; t, ok = series.Next(t) {
			if !slices.Contains(s.Excluded, t) {
				return t, true
			}
		}
	}
	return 0, false
}

// last is the last nominal time in (after, upTo], or after if there is none.
func (s *Schedule) last(after, upTo Millis) Millis {
	latest := after
	for p := range s.spans(after, upTo) {
		series := p.Series()
		for t, ok := series.Last(p.UpTo); ok && t > p.After; t, ok = series.Last(t - 1) {
			if !slices.Contains(s.Excluded, t) {
				latest = t
				break
			}
		}
	}
	return latest
}

// count is how many nominal times lie in (after, upTo].
func (s *Schedule) count(after, upTo Millis) int {
	var n int64
	for p := range s.spans(after, upTo) {
		series := p.Series()
		n += series.Count(p.After, p.UpTo)
		for _, t := range s.Excluded {
			if t > p.After && t <= p.UpTo {
				n -= series.Count(t-1, t)
			}
		}
	}
	return int(n)
}

// owe closes the present rule at an instant, and keeps its times up to there for the head to reach.
func (s *Schedule) owe(upTo Millis) {
	p := s.present()
	if p.UpTo = min(p.UpTo, upTo); p.After < p.UpTo {
		s.Owed = append(s.Owed, p)
	}
	s.Since = max(s.Since, upTo)
}

// planAfter makes the first run after a nominal time the head, if the bounds leave one.
func (t *Turn) planAfter(s *Schedule, after Millis) bool {
	queued := s.Queued
	s.HasHead, s.Queued = false, false
	if s.Status.Finished() || (s.Rule.MaxRuns != 0 && s.Runs >= s.Rule.MaxRuns) {
		return false
	}
	nominal, ok := s.next(after)
	if ok {
		s.Current, s.HasHead = KeyAt(nominal), true
		s.Queued = queued && nominal+s.offset() <= t.Now // It has waited behind the same run.
		t.add(s, s.Current, nominal+s.offset())
	}
	return ok
}

// passThrough accounts for every time up to a nominal one, and plans the next.
// This happens in the transaction that ends the head's wait, so a recurring
// schedule is never left without a next run.
func (t *Turn) passThrough(s *Schedule, nominal Millis) {
	s.Since = max(s.Since, nominal)
	if len(s.Owed)+len(s.Excluded) > 0 {
		s.Owed = slices.DeleteFunc(s.Owed, func(p Span) bool { return p.UpTo <= nominal })
		s.Excluded = slices.DeleteFunc(s.Excluded, func(t Millis) bool { return t <= nominal })
		t.revise(s)
	}
	t.planAfter(s, nominal)
	t.advance(s)
}

// skipThrough turns the head into the record of every time up to a nominal one.
func (t *Turn) skipThrough(s *Schedule, head *Occurrence, nominal Millis, reason string) {
	head.Skipped = 1 + s.count(head.Slot.Time(), nominal)
	t.passThrough(s, nominal)
	t.finish(s, head, SkippedStale, reason)
}

// skipBetween records the times in (after, upTo], which lie beyond the head, as skipped.
func (t *Turn) skipBetween(s *Schedule, after, upTo Millis, reason string) {
	if first, ok := s.next(after); ok && first <= upTo {
		record := t.add(s, KeyAt(first), first+s.offset())
		record.Skipped = s.count(after, upTo)
		t.finish(s, record, SkippedStale, reason)
	}
}
