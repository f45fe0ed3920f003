package core

import (
	"slices"

	"github.com/bide-dev/bide/model"
)

// State is an occurrence's. The numbers are stored, and indexes name them.
type State int

// The states. Due is never stored: it is Planned, read after its time.
const (
	Planned State = iota
	Dispatching
	Succeeded
	RetryWait
	Ambiguous
	TerminalFailed
	CancelledRun
	SkippedStale
	Due
)

// StateNames is indexed by State.
var StateNames = []string{
	model.Planned, model.Dispatching, model.Succeeded, model.RetryWait, model.Ambiguous,
	model.TerminalFailed, model.Cancelled, model.SkippedStale, model.Due,
}

func (s State) String() string { return StateNames[s] }

// Why an occurrence waits, or why it ended.
const (
	ReasonSlot              = "slot"
	ReasonRateLimit         = "rate_limit"
	ReasonPaused            = "paused"
	ReasonEndpointPaused    = "endpoint_paused"
	ReasonEndpointDown      = "endpoint_down"
	ReasonOverlap           = "overlap"
	ReasonAcknowledgement   = "acknowledgement"
	ReasonMaxAttempts       = "max_attempts"
	ReasonRetryWindow       = "retry_window"
	ReasonExpired           = "expired"
	ReasonGone              = "gone"
	ReasonRetryNever        = "retry_never"
	ReasonMissed            = "missed"
	ReasonCancelled         = "cancelled"
	ReasonScheduleCancelled = "schedule_cancelled"
	ReasonReplanned         = "replanned"
)

// HeldByReceiver is the Holder of an attempt that waits for its acknowledgement.
const HeldByReceiver Key = 1

// Occurrence is one planned firing of a schedule.
type Occurrence struct {
	Row
	RunRef
	Endpoint   Key
	PlannedFor Millis
	State      State
	// NextAt is its place in its endpoint's queue, or 0 while it is in flight or finished.
	NextAt Millis
	// Deadline is when it must be looked at even if its endpoint is held.
	Deadline Millis
	// Holder is the node whose attempt is in flight.
	Holder     Key
	FinishedAt Millis

	Attempts, Redelivery int
	// Failures counts against the retry budget.
	Failures int
	// Attempt is the key of the latest one. It is also the fence: a result for any other changes nothing.
	Attempt   Key
	StartedAt Millis
	// Recorded finds the latest attempt that has ended.
	Recorded Key
	// BudgetFrom is when the first attempt started, on a clock that stops during pauses.
	BudgetFrom Millis
	ExpiresAt  Millis
	// QueuedUntil is the end of a head's wait behind an earlier run, if that does not count as a miss.
	QueuedUntil Millis
	// AcknowledgeBy is when silence makes an attempt that is HeldByReceiver ambiguous.
	AcknowledgeBy Millis
	// Payload and Retry are the schedule's as of the first attempt.
	Payload Key
	Retry   Retry

	// Skipped is how many runs a skipped_stale occurrence stands for.
	Skipped           int
	Reason, LastError string

	// Parked keeps it from being claimed, though it has a NextAt.
	Parked bool
	// Listed puts it in the index of its schedule's history, which a one-shot does without.
	Listed bool
	// Strayed is set once its schedule has moved to another endpoint without it.
	Strayed bool
	// Hidden leaves an alert out of lists.
	Hidden bool
	// Doomed cancels it if the attempt in flight fails.
	Doomed bool
	// Excused is set when the last attempt was cut off on Bide's side. The next goes at once, on a new connection.
	Excused bool
}

// Finished reports whether the state is final, until a redelivery.
func (o *Occurrence) Finished() bool { return o.FinishedAt != 0 }

// Claimable reports whether it is in the queue and its time has come.
func (o *Occurrence) Claimable(now Millis) bool { return o.NextAt != 0 && !o.Parked && o.NextAt <= now }

// StateAt is the state that a reader sees.
func (o *Occurrence) StateAt(now Millis) State {
	if o.State == Planned && o.NextAt <= now {
		return Due
	}
	return o.State
}

// add makes an occurrence and queues it.
func (t *Turn) add(s *Schedule, slot Key, at Millis) *Occurrence {
	o := &Occurrence{RunRef: RunRef{s.Env, slot, s.Key}, Endpoint: s.Endpoint, Listed: s.History}
	s.Open = append(s.Open, o)
	s.Unfinished++
	t.plan(s, o, at)
	t.advance(s)
	return o
}

// plan queues an occurrence for its first attempt.
func (t *Turn) plan(s *Schedule, o *Occurrence, at Millis) {
	o.PlannedFor, o.NextAt, o.ExpiresAt = at, at, s.expiry(at)
	o.Parked, o.Deadline = s.Status == Paused, o.ExpiresAt
	if s.isHead(o) {
		o.Parked = o.Parked || s.Queued
		if s.Status == Paused {
			o.Deadline = 0 // The whole pause becomes one record when it ends.
		}
	}
	t.save(o)
}

// graceFrom is when a head's grace period starts.
func (o *Occurrence) graceFrom() Millis { return max(o.PlannedFor, o.QueuedUntil) }

// wentSmoothly decides whether a wait behind this run is excused. Long work is what the queue is for; retries are an outage.
func (o *Occurrence) wentSmoothly() bool { return o.State == Succeeded && o.Attempts == 1 }

// expiry is the first instant at which no attempt may start.
func (s *Schedule) expiry(from Millis) Millis {
	if s.ExpiresAfter == 0 {
		return 0
	}
	return from + Millis(s.ExpiresAfter)*Second + 1
}

// bind fixes an occurrence's data and policy, once.
func (t *Turn) bind(s *Schedule, o *Occurrence) {
	if o.Attempts > 0 || o.Redelivery > 0 {
		return
	}
	o.Payload, o.Retry = s.Payload, s.Retry
	if s.History && !s.PayloadUsed {
		s.PayloadUsed = true
		t.advance(s)
	}
}

// Forget notes that an occurrence, which is being removed, has no attempts left after the given one.
func (t *Turn) Forget(o *Occurrence, latest Key) {
	o.Recorded = latest
	t.save(o)
}

// drop removes a run that was planned under a rule that has been replaced.
func (t *Turn) drop(s *Schedule, o *Occurrence) {
	o.Dropped = true
	t.save(o)
	t.close(s, o)
}

func (t *Turn) close(s *Schedule, o *Occurrence) {
	for i, open := range slices.Backward(s.Open) {
		if open == o {
			s.Open = slices.Delete(s.Open, i, i+1)
			break
		}
	}
	s.Unfinished--
	t.advance(s)
}

// finish ends an occurrence, and with the last one its schedule.
func (t *Turn) finish(s *Schedule, o *Occurrence, state State, reason string) {
	t.bind(s, o)
	o.State, o.Reason, o.FinishedAt = state, reason, t.Now
	if state != CancelledRun {
		// Lists by finish time rely on this order, even if the clock has stepped back.
		o.FinishedAt = max(t.Now, o.Slot.Time())
	}
	o.NextAt, o.Deadline, o.Holder, o.Parked, o.Doomed = 0, 0, 0, false, false
	t.save(o)
	t.close(s, o)
	if state == TerminalFailed && s.Alert == "" {
		t.Events = append(t.Events, Event{Type: OccurrenceFailed, Env: o.Env, Endpoint: o.Endpoint, Run: o.RunRef})
	}
	switch {
	case s.Queued && s.Unfinished == 1:
		s.Queued = false
		head := s.Pending()
		if head.QueuedUntil = 0; o.wentSmoothly() {
			head.QueuedUntil = t.Now
		}
		t.plan(s, head, head.PlannedFor)
	case s.Unfinished == 0 && !s.Status.Finished():
		s.Revised = s.Revised || s.Status == Paused || s.Name != "" || s.Rule != nil
		s.Status, s.UpdatedAt = Completed, t.Now
		s.Version++
		s.Pauses.end(t.Now)
	}
}
