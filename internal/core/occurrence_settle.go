package core

import (
	"cmp"
	"fmt"
	"net/http"

	"github.com/bide-dev/bide/model"
)

// Outcome is an attempt's. The numbers are stored.
type Outcome int

// The outcomes.
const (
	SucceededAttempt Outcome = iota
	FailedAttempt
	AmbiguousAttempt
)

// OutcomeNames is indexed by Outcome.
var OutcomeNames = []string{model.Succeeded, model.Failed, model.Ambiguous}

func (o Outcome) String() string { return OutcomeNames[o] }

// Report is what came of one request.
type Report struct {
	Outcome Outcome
	// Status is 0 if there was no answer.
	Status   int
	Duration Millis
	Error    string
	Response []byte
}

// Result is a report for an occurrence, with what the retry policy needs to know.
type Result struct {
	Report
	Run     RunRef
	Attempt Key
	// AckOffered is set if the request had an acknowledgement URL, whatever its endpoint has by now.
	AckOffered bool
	// Excused marks a request cut off on Bide's side: a crash, a stop, a stale connection.
	Excused    bool
	NeverRetry bool
	RetryAfter Millis
}

// Attempt is the record of one request.
type Attempt struct {
	Report
	Run           RunRef
	Key, Endpoint Key
	// Recorded orders the feed. Previous is that of the occurrence's attempt before, so that no index is needed to list them.
	Recorded, Previous Key
	Number, Redelivery int
	StartedAt          Millis
	// Lateness is -1 for all but an occurrence's first attempt.
	Lateness Millis
}

// CutOff is the result of an attempt whose node lost track of it.
func (o *Occurrence) CutOff(now Millis) Result {
	report := Report{Outcome: AmbiguousAttempt, Duration: max(now-o.StartedAt, 0), Error: "Bide was interrupted before it could record an answer."}
	return Result{Report: report, Run: o.RunRef, Attempt: o.Attempt, Excused: true}
}

// Settle records a request's result. One that has been overtaken, by another
// node or by an early acknowledgement, changes nothing.
func (t *Turn) Settle(s *Schedule, o *Occurrence, e *Endpoint, r *Result) {
	if o.Attempt != r.Attempt || o.Holder <= HeldByReceiver {
		return
	}
	if r.Awaits() {
		o.Holder = HeldByReceiver
		t.awaitAcknowledgement(s, o, e)
		return
	}
	t.conclude(s, o, e, r)
}

// Awaits reports whether a result leaves its attempt waiting for an acknowledgement.
func (r *Result) Awaits() bool { return r.Status == http.StatusAccepted && r.AckOffered }

// Acknowledge takes a receiver's word on long work. It may come before the 202 does, and more than once.
func (t *Turn) Acknowledge(s *Schedule, o *Occurrence, e *Endpoint, attempt Key, word string) error {
	switch {
	case o.Attempt != attempt || o.State == Planned:
		return conflict("A later attempt has superseded this one. Acknowledge with that attempt's URL.")
	case o.State == Dispatching && word == model.Succeeded:
		t.conclude(s, o, e, o.acknowledged(t.Now, SucceededAttempt, ""))
	case o.State == Dispatching && word == model.Failed:
		t.conclude(s, o, e, o.acknowledged(t.Now, FailedAttempt, "The receiver acknowledged a failure."))
	case o.Holder == HeldByReceiver:
		t.awaitAcknowledgement(s, o, e)
	case o.State == Dispatching:
	case o.State == Ambiguous && word == model.Succeeded:
		// Late, but before the next attempt, which it makes needless.
		o.LastError = ""
		t.finish(s, o, Succeeded, "")
	case word == "extend" || (word == model.Succeeded) != (o.State == Succeeded):
		return conflict("This attempt has ended, and the occurrence is %s.", o.State)
	}
	return nil
}

func (t *Turn) awaitAcknowledgement(s *Schedule, o *Occurrence, e *Endpoint) {
	o.AcknowledgeBy = t.Now + Millis(cmp.Or(e.AckTimeout, e.Timeout))*Second
	o.Deadline = min(o.AcknowledgeBy, o.budgetEnd(s, e, t.Now))
	t.save(o)
}

func (o *Occurrence) acknowledged(now Millis, outcome Outcome, text string) *Result {
	return &Result{Report: Report{Outcome: outcome, Status: http.StatusAccepted, Duration: max(now-o.StartedAt, 0), Error: text}}
}

// conclude records the attempt in flight and decides what follows it.
func (t *Turn) conclude(s *Schedule, o *Occurrence, e *Endpoint, r *Result) {
	defer t.applyOverlap(s, o, o.StartedAt+r.Duration)
	t.record(o, r)
	if !r.Excused && (e.AckTimeout != 0 || e.Streak != 0) {
		t.Verdicts = append(t.Verdicts, Verdict{e, r.Outcome == SucceededAttempt})
	}
	o.Excused, o.LastError = r.Excused, ""
	if r.Outcome == SucceededAttempt {
		t.finish(s, o, Succeeded, "")
		return
	}
	if o.LastError = r.Error; r.Error == "" {
		o.LastError = fmt.Sprintf("The receiver answered %d.", r.Status)
	}
	policy, next, windowEnd := o.Retry.Over(e.Retry), t.Now, Millis(0)
	if !r.Excused {
		o.Failures++
		next += policy.delay(o.Failures, r.RetryAfter, o.Attempt)
		windowEnd = o.budgetEnd(s, e, t.Now)
	}
	switch {
	case s.Status == Cancelled:
		t.finish(s, o, CancelledRun, ReasonScheduleCancelled)
	case o.Doomed:
		t.finish(s, o, CancelledRun, ReasonCancelled)
	case r.Status == http.StatusGone:
		t.finish(s, o, TerminalFailed, ReasonGone)
	case r.NeverRetry:
		t.finish(s, o, TerminalFailed, ReasonRetryNever)
	case !r.Excused && o.Failures >= policy.Attempts:
		t.finish(s, o, TerminalFailed, ReasonMaxAttempts)
	case !r.Excused && next >= windowEnd:
		t.finish(s, o, TerminalFailed, ReasonRetryWindow)
	case o.ExpiresAt != 0 && next >= o.ExpiresAt:
		t.finish(s, o, TerminalFailed, ReasonExpired)
	default:
		if o.State = RetryWait; r.Outcome == AmbiguousAttempt {
			o.State = Ambiguous
		}
		o.Holder, o.NextAt, o.Deadline, o.Parked = 0, next, earliest(o.ExpiresAt, windowEnd), s.Status == Paused
		t.save(o)
	}
}

func (t *Turn) record(o *Occurrence, r *Result) {
	a := &Attempt{
		Report: r.Report, Run: o.RunRef, Key: o.Attempt, Endpoint: o.Endpoint, Recorded: t.NewKey(), Previous: o.Recorded,
		Number: o.Attempts, Redelivery: o.Redelivery, StartedAt: o.StartedAt, Lateness: -1,
	}
	if o.Attempts == 1 && o.Redelivery == 0 {
		a.Lateness = max(o.StartedAt-o.PlannedFor, 0)
	}
	o.Recorded, t.Attempts = a.Recorded, append(t.Attempts, a)
}
