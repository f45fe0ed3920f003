package core

// CancelOccurrence cancels one occurrence and leaves its schedule to go on.
func (t *Turn) CancelOccurrence(s *Schedule, o *Occurrence) error {
	switch {
	case o.State == CancelledRun || o.Doomed:
	case o.Finished():
		return conflict("The occurrence is %s, so there is nothing left to cancel.", o.State)
	case o.State == Dispatching:
		o.Doomed = true
		t.save(o)
	default:
		if s.isHead(o) {
			t.passOver(s, o.Slot.Time())
		}
		t.finish(s, o, CancelledRun, ReasonCancelled)
	}
	return nil
}

// passOver plans the run after a cancelled head. A time still to come is kept
// out of any later rule too, or a change of trigger could bring its id back.
func (t *Turn) passOver(s *Schedule, nominal Millis) {
	if nominal <= t.Now {
		t.passThrough(s, nominal)
		return
	}
	s.Excluded = append(s.Excluded, nominal)
	t.revise(s)
	t.planAfter(s, nominal)
}

// Redeliver sends a finished occurrence again. A number other than 0 orders
// exactly that redelivery. The endpoint is nil if it has been deleted.
func (t *Turn) Redeliver(s *Schedule, o *Occurrence, e *Endpoint, number int) error {
	switch {
	case number != 0 && number <= o.Redelivery:
		return nil
	case number > o.Redelivery+1:
		return conflict("The next redelivery is number %d. Order that one.", o.Redelivery+1)
	case !o.Finished():
		return conflict("The occurrence has not finished, so it will be sent without a redelivery.")
	case o.State == CancelledRun || s.Status == Cancelled:
		return conflict("The occurrence or its schedule was cancelled. Create a new schedule instead.")
	case e == nil:
		return conflict("The occurrence's endpoint has been deleted. Create a new schedule instead.")
	}
	o.Redelivery++
	o.State, o.Reason, o.FinishedAt, o.Failures, o.Excused = Planned, "", 0, 0, false
	at := max(t.Now, o.PlannedFor)
	o.NextAt, o.ExpiresAt, o.Parked = at, s.expiry(at), s.Status == Paused
	o.Deadline = o.ExpiresAt
	s.Open = append(s.Open, o)
	s.Unfinished++
	t.save(o)
	t.advance(s)
	return nil
}
