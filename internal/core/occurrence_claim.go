package core

// Claim decides what becomes of an occurrence whose turn has come. It returns
// the one whose attempt starts, which is a later run if this one was missed, or nil.
// The attempt starts when the turn commits; that is what makes cancel exact.
func (t *Turn) Claim(s *Schedule, o *Occurrence, e *Endpoint, node Key) *Occurrence {
	if s.isHead(o) {
		if o = t.claimHead(s, o); o == nil {
			return nil
		}
	} else if t.endIfOverdue(s, o, e) {
		return nil
	}
	t.bind(s, o)
	if o.State == Planned {
		o.BudgetFrom = budgetClock(s, e, t.Now)
	}
	o.Attempts++
	o.State, o.Holder, o.Attempt, o.StartedAt = Dispatching, node, t.NewKey(), t.Now
	o.NextAt, o.Deadline = 0, 0
	t.save(o)
	return o
}

// claimHead applies the catch-up and overlap policies, and plans the next run.
func (t *Turn) claimHead(s *Schedule, head *Occurrence) *Occurrence {
	// The head that follows a skip is judged too: it may have another jitter than the one it replaces.
	for upTo, reason := s.notToRun(head, t.Now); head.Slot.Time() <= upTo; upTo, reason = s.notToRun(head, t.Now) {
		t.skipThrough(s, head, upTo, reason)
		if !s.HasHead || !s.Pending().Claimable(t.Now) {
			return nil
		}
		head = s.Pending()
	}
	if s.Unfinished > 1 && s.Rule.Overlap == OverlapSkip {
		t.skipThrough(s, head, head.Slot.Time(), ReasonOverlap)
		return nil
	}
	if s.Unfinished > 1 && s.Rule.Overlap == OverlapQueue {
		s.Queued = true
		t.advance(s)
		t.plan(s, head, head.PlannedFor)
		return nil
	}
	s.Runs++
	t.passThrough(s, head.Slot.Time())
	if s.HasHead && head.QueuedUntil > head.PlannedFor {
		s.Pending().QueuedUntil = t.Now // It has waited in the same queue.
	}
	return head
}

// applyOverlap is for a head that came due during a run that has now ended, and
// that was not claimed meanwhile: the run may have had its endpoint's only slot.
func (t *Turn) applyOverlap(s *Schedule, run *Occurrence, ended Millis) {
	if !s.MindsOverlap() || !run.Finished() || s.Unfinished > 1 {
		return
	}
	ended = min(ended, t.Now)
	switch head := s.Pending(); {
	case head.Parked || head.PlannedFor >= ended:
	case s.Rule.Overlap == OverlapSkip && head.PlannedFor >= run.StartedAt:
		nominal := head.Slot.Time()
		t.skipThrough(s, head, s.last(nominal, ended-1-(head.PlannedFor-nominal)), ReasonOverlap)
	case s.Rule.Overlap == OverlapQueue && run.wentSmoothly() && head.graceFrom()+Millis(s.Rule.Grace)*Second >= run.StartedAt:
		head.QueuedUntil = t.Now
		t.save(head)
	}
}

// notToRun gives the nominal time up to which runs are skipped, and why.
func (s *Schedule) notToRun(head *Occurrence, now Millis) (upTo Millis, reason string) {
	nominal := head.Slot.Time()
	grace, waited := Millis(s.Rule.Grace)*Second, now-head.graceFrom()
	now -= head.PlannedFor - nominal
	if missed := now - grace - 1; waited > grace {
		switch s.Rule.CatchUp {
		case CatchUpNone:
			upTo = missed
		case CatchUpLatest:
			upTo = min(missed, s.last(nominal, now)-1)
		}
	}
	if expired := now - s.expiry(0); s.ExpiresAfter != 0 && expired > upTo {
		return expired, ReasonExpired
	}
	return upTo, ReasonMissed
}

// Lapse deals with an occurrence whose deadline has come.
func (t *Turn) Lapse(s *Schedule, o *Occurrence, e *Endpoint) {
	switch {
	case o.Holder == HeldByReceiver && t.Now < min(o.AcknowledgeBy, o.budgetEnd(s, e, t.Now)):
		t.postpone(s, o, e, o.AcknowledgeBy)
	case o.Holder == HeldByReceiver:
		t.conclude(s, o, e, o.acknowledged(t.Now, AmbiguousAttempt, "The receiver answered 202 and then did not acknowledge in time."))
	case s.isHead(o):
		t.skipThrough(s, o, t.Now-s.expiry(o.PlannedFor-o.Slot.Time()), ReasonExpired)
	case !t.endIfOverdue(s, o, e):
		t.postpone(s, o, e, o.ExpiresAt)
	}
}

// postpone moves a deadline after a pause has moved the end of the retry window. While one lasts, it looks again now and then.
func (t *Turn) postpone(s *Schedule, o *Occurrence, e *Endpoint, limit Millis) {
	o.Deadline = earliest(limit, max(o.budgetEnd(s, e, t.Now), t.Now+Minute))
	t.save(o)
}

// endIfOverdue ends a waiting occurrence that may not be attempted any more.
func (t *Turn) endIfOverdue(s *Schedule, o *Occurrence, e *Endpoint) bool {
	expired := o.ExpiresAt != 0 && t.Now >= o.ExpiresAt
	switch {
	case expired && o.Attempts == 0:
		o.Skipped = max(o.Skipped, 1)
		t.finish(s, o, SkippedStale, ReasonExpired)
	case expired:
		t.finish(s, o, TerminalFailed, ReasonExpired)
	case o.State != Planned && !o.Excused && t.Now >= o.budgetEnd(s, e, t.Now):
		t.finish(s, o, TerminalFailed, ReasonRetryWindow)
	default:
		return false
	}
	return true
}

// budgetClock stands still while the schedule or the endpoint is paused.
func budgetClock(s *Schedule, e *Endpoint, now Millis) Millis {
	return now - s.Pauses.total(now) - e.Pauses.total(now)
}

// budgetEnd is when the retry window closes, if there is no further pause.
func (o *Occurrence) budgetEnd(s *Schedule, e *Endpoint, now Millis) Millis {
	spent := budgetClock(s, e, now) - o.BudgetFrom
	return now + Millis(o.Retry.Over(e.Retry).For)*Second - spent
}

// earliest is the earlier of two instants, either of which may be none.
func earliest(a, b Millis) Millis {
	if a == 0 || b == 0 {
		return max(a, b)
	}
	return min(a, b)
}
