package core

import "slices"

// Pause takes a schedule's occurrences out of the queue, retries too.
func (t *Turn) Pause(s *Schedule, endpointOf func(*Occurrence) *Endpoint) error {
	if s.Status != Active {
		return s.already(Paused, "paused")
	}
	s.Status, s.Pauses.Since = Paused, t.Now
	t.shiftBudgets(s, endpointOf, 1)
	t.requeue(s)
	t.amend(s)
	return nil
}

// Resume puts them back. A recurring schedule goes on from its next time.
func (t *Turn) Resume(s *Schedule, endpointOf func(*Occurrence) *Endpoint) error {
	if s.Status != Paused {
		return s.already(Active, "resumed")
	}
	t.shiftBudgets(s, endpointOf, -1)
	t.skipPause(s)
	if !s.Status.Finished() {
		s.Status = Active
		t.requeue(s)
		t.amend(s)
	}
	s.Pauses.end(t.Now)
	return nil
}

// shiftBudgets keeps a time when the schedule and the endpoint are both paused from being
// left out twice. The shifts at a pause and at its end differ by just that time.
func (t *Turn) shiftBudgets(s *Schedule, endpointOf func(*Occurrence) *Endpoint, sign Millis) {
	for _, o := range s.Open {
		if o.State != Planned {
			o.BudgetFrom += sign * endpointOf(o).Pauses.total(t.Now)
			t.save(o)
		}
	}
}

// Cancel ends a schedule. An attempt in flight stays, and is recorded when it ends.
func (t *Turn) Cancel(s *Schedule) error {
	if s.Status.Finished() {
		return s.already(Cancelled, "cancelled")
	}
	reason := ReasonMissed
	if s.Status == Paused {
		reason = ReasonPaused
	}
	s.Status = Cancelled
	if s.HasHead {
		s.HasHead, s.Queued = false, false
		t.skipBetween(s, s.Current.Time(), t.Now-s.offset(), reason)
	}
	for _, o := range slices.Backward(slices.Clone(s.Open)) {
		if o.State != Dispatching {
			t.finish(s, o, CancelledRun, ReasonScheduleCancelled)
		}
	}
	t.amend(s)
	return nil
}

// Run fires a recurring schedule once, besides its plan, or moves a one-shot to now.
func (t *Turn) Run(s *Schedule) (*Occurrence, error) {
	switch {
	case s.Status == Paused:
		return nil, conflict("The schedule is paused. Resume it first.")
	case s.Status.Finished():
		return nil, conflict("The schedule is %s, so it cannot run. Redeliver an occurrence, or create a new schedule.", s.Status)
	case s.Attempted():
		return nil, errAttempted()
	}
	t.amend(s)
	if s.Rule != nil {
		return t.add(s, t.NewKey(), t.Now), nil
	}
	t.move(s, min(s.At, t.Now))
	return s.Pending(), nil
}

// already answers a request for a status that the schedule has, or cannot have.
func (s *Schedule) already(wanted Status, verb string) error {
	if s.Status == wanted {
		return nil
	}
	return conflict("The schedule is %s, so it cannot be %s. Create a new one instead.", s.Status, verb)
}

func errAttempted() error {
	return conflict("The first attempt has started, so this one-shot's time cannot change. Cancel it and create another.")
}

// requeue brings the waiting occurrences into line with the schedule's status.
func (t *Turn) requeue(s *Schedule) {
	for _, o := range s.Open {
		switch {
		case o.State == Planned && o.Redelivery == 0:
			t.plan(s, o, o.PlannedFor)
		case o.State != Dispatching:
			o.Parked = s.Status == Paused
			t.save(o)
		}
	}
}

// skipPause records the times that have come during the present pause.
func (t *Turn) skipPause(s *Schedule) {
	if !s.HasHead {
		return
	}
	head, began, now := s.Pending(), s.Pauses.Since-s.offset(), t.Now-s.offset()
	switch nominal := head.Slot.Time(); {
	case nominal > now:
	case nominal > max(began, s.Since) || s.Rule.CatchUp != CatchUpAll:
		t.skipThrough(s, head, now, ReasonPaused)
	default:
		// Runs that were overdue before the pause are still to be made up.
		began = max(began, s.Since)
		t.skipBetween(s, began, now, ReasonPaused)
		s.owe(began)
		s.Since = max(s.Since, now)
	}
}
