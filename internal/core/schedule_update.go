package core

import (
	"bytes"
	"maps"
	"slices"
)

// Redefine replaces a schedule's definition. It applies to occurrences not yet
// attempted, and plans again only if the trigger has changed.
func (t *Turn) Redefine(s *Schedule, d *Definition) error {
	if err := s.CheckEditable(); err != nil {
		return err
	}
	retime := !s.sameTiming(d)
	var at Millis
	if retime {
		if s.Attempted() {
			return errAttempted()
		}
		var err error
		if at, err = d.instant(t.Now); err != nil {
			return err
		}
	}
	t.amend(s)
	if !bytes.Equal(s.Data, d.Data) {
		t.replaceData(s, d.Data)
	}
	s.Endpoint = d.Endpoint
	s.Queued = s.Queued && d.Rule != nil && d.Rule.Overlap == OverlapQueue
	switch {
	case !retime:
		s.Options = d.Options
	case d.Rule != nil:
		t.replan(s, d)
	case s.Rule != nil:
		t.stopRecurring(s, d, at)
	default:
		s.Options = d.Options
		t.move(s, at)
	}
	for _, o := range s.Open {
		if o.Endpoint == s.Endpoint {
			continue
		}
		if o.Strayed = o.Attempts > 0; !o.Strayed {
			o.Endpoint = s.Endpoint
		}
		o.Revised = true
		t.save(o)
	}
	t.requeue(s)
	return nil
}

// CheckEditable refuses to change a finished schedule, or an alert, whose data Bide reads again.
func (s *Schedule) CheckEditable() error {
	if s.Alert != "" {
		return conflict("The schedule is one of Bide's own alerts, so it cannot be changed.")
	}
	return s.Status.CheckUnfinished()
}

// CheckUnfinished refuses to change a schedule whose status is final.
func (s Status) CheckUnfinished() error {
	if s.Finished() {
		return conflict("The schedule is %s, so it cannot be changed. Create a new one instead.", s)
	}
	return nil
}

// Defines reports whether the definition is the one that the schedule has. One
// with a delay never is, since a delay counts from now.
func (s *Schedule) Defines(d *Definition) bool {
	return s.Endpoint == d.Endpoint && s.sameTiming(d) && (s.Rule == nil || *s.Rule == *d.Rule) &&
		s.Name == d.Name && maps.Equal(s.Labels, d.Labels) && s.Retry == d.Retry && s.ExpiresAfter == d.ExpiresAfter &&
		(bytes.Equal(s.Data, d.Data) || bytes.Equal(Canonical(s.Data), Canonical(d.Data)))
}

// PassName hands the name, and any pause, of a one-shot that runs its course to its successor.
func (t *Turn) PassName(old, successor *Schedule) {
	old.Name = ""
	t.amend(old)
	if old.Status == Paused {
		successor.Status, successor.Pauses.Since = Paused, t.Now
		t.requeue(successor)
	}
}

func (s *Schedule) sameTiming(d *Definition) bool {
	if s.Rule == nil || d.Rule == nil {
		return s.Rule == d.Rule && s.At == d.At
	}
	return s.Rule.Timing == d.Rule.Timing
}

func (t *Turn) move(s *Schedule, at Millis) {
	s.At = at
	t.plan(s, s.Pending(), at)
}

// replaceData keeps the old data only if an occurrence has carried it, for its retries and redeliveries.
func (t *Turn) replaceData(s *Schedule, data []byte) {
	switch {
	case s.Payload == 0:
	case s.PayloadUsed || slices.ContainsFunc(s.Open, func(o *Occurrence) bool { return o.Payload == s.Payload }):
		t.Retired = append(t.Retired, s.Payload)
	default:
		t.Unused = append(t.Unused, s.Payload)
	}
	s.Data, s.Payload, s.PayloadUsed = data, 0, false
	if data != nil {
		s.Payload = t.NewKey()
		t.Payloads = append(t.Payloads, Payload{s.Payload, s.Key, data})
	}
	t.revise(s)
}

// replan puts a new rule in force from now. Times that have come stay owed under the old one.
func (t *Turn) replan(s *Schedule, d *Definition) {
	// Counted as unfinished, the change itself keeps the schedule from completing halfway.
	s.Unfinished++
	if s.Status == Paused {
		t.skipPause(s)
	}
	old, pending := s.Rule, s.Pending()
	if old != nil && !s.HasHead {
		pending = nil
	}
	come := s.comeBy(t.Now)
	overdue := s.HasHead && pending.Slot.Time() <= come
	if overdue {
		s.owe(come)
	}
	s.Options, s.At, s.Trace, s.Since = d.Options, 0, "", come
	if old != nil && (old.Pattern != d.Rule.Pattern || old.StartAt != d.Rule.StartAt) {
		s.Since = s.comeBy(t.Now) // Other times are not owed, and less jitter would put them in the past.
	}
	if !s.History {
		s.begin(t.Now) // Only a first rule may reach into the past, where an earlier one's runs have their ids.
	} else if old == nil || old.Every != d.Rule.Every || (old.StartAt != d.Rule.StartAt && (d.Rule.StartAt != 0 || old.StartAt > t.Now)) {
		s.anchor(t.Now)
	}
	spent := d.Rule.MaxRuns != 0 && s.Runs >= d.Rule.MaxRuns
	_, more := s.next(s.Since)
	switch {
	case overdue && !spent:
	case pending == nil:
		t.planAfter(s, s.Since)
	case more && !spent:
		t.drop(s, pending)
		t.planAfter(s, s.Since)
	default:
		s.HasHead, s.Queued = false, false
		if old != nil {
			s.Excluded = append(s.Excluded, pending.Slot.Time())
			t.skipBetween(s, pending.Slot.Time(), come, ReasonReplanned)
			s.Owed = nil
		}
		pending.Listed, pending.Revised = true, true
		t.finish(s, pending, CancelledRun, ReasonReplanned)
	}
	s.Unfinished--
	if s.Unfinished == 0 {
		s.Status = Completed
		s.Pauses.end(t.Now)
	}
}

// comeBy is the nominal time up to which runs have come due. One that jitter still holds back has not.
func (s *Schedule) comeBy(now Millis) Millis {
	if s.Rule != nil {
		now -= s.offset()
	}
	return max(now, s.Since)
}

// stopRecurring turns a recurring schedule into a one-shot.
func (t *Turn) stopRecurring(s *Schedule, d *Definition, at Millis) {
	s.Unfinished++
	come := s.comeBy(t.Now)
	if s.HasHead && s.Current.Time() <= come {
		t.skipThrough(s, s.Pending(), come, ReasonReplanned)
	}
	if s.HasHead {
		t.drop(s, s.Pending())
	}
	s.Unfinished--
	s.Options, s.HasHead, s.Anchor, s.Owed, s.Since = d.Options, false, 0, nil, come
	t.planOnce(s, t.NewKey(), at)
}
