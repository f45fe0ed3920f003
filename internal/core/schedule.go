package core

import (
	"slices"

	"github.com/bide-dev/bide/model"
)

// Status is a schedule's or an endpoint's. The numbers are stored.
type Status int

// The statuses.
const (
	Active Status = iota
	Paused
	Cancelled
	Completed
)

// StatusNames is indexed by Status.
var StatusNames = []string{model.Active, model.Paused, model.Cancelled, model.Completed}

func (s Status) String() string { return StatusNames[s] }

// Finished reports whether the status is final.
func (s Status) Finished() bool { return s >= Cancelled }

// Schedule says when to call, and with what.
type Schedule struct {
	Row
	Ref
	Endpoint, CreatedBy  Key
	Status               Status
	Version              int
	CreatedAt, UpdatedAt Millis
	// At is a one-shot's time.
	At Millis
	// Payload is 0 once the data has been cleared.
	Payload Key
	Progress
	Spec

	// Data is loaded only where it is needed.
	Data []byte
	// Open holds the unfinished occurrences that are loaded. A caller's change
	// needs all of them; the dispatcher's needs the head only if the schedule MindsOverlap.
	Open []*Occurrence
}

// Progress is the part of a schedule that changes as it fires.
type Progress struct {
	// Current is the slot of the occurrence that is shown with the schedule.
	Current Key
	// Unfinished counts occurrences, the head included.
	Unfinished int
	// Runs counts the planned runs that have started.
	Runs int
	// Since is the nominal time after which the present rule has times to give.
	Since Millis
	// HasHead is set while Current is a recurring schedule's next run, not yet started.
	HasHead bool
	// Queued is set while the head waits for the run before it.
	Queued bool
	// History is set once the schedule has recurred, and so may have many occurrences.
	History bool
	// PayloadUsed is set once an occurrence in that history carries the present data.
	PayloadUsed bool
}

// Spec is the part of a schedule that no query looks into. It is empty for a plain one-shot.
type Spec struct {
	Options
	// Anchor is an interval's first time.
	Anchor Millis `json:"anchor,omitzero"`
	// Owed holds times that had come, under an earlier rule, and that the head has yet to reach.
	Owed []Span `json:"owed,omitzero"`
	// Excluded holds the nominal times of runs that were cancelled one by one.
	Excluded []Millis `json:"excluded,omitzero"`
	Pauses   Pauses   `json:"pauses,omitzero"`
	// Trace is the traceparent of the request that made a one-shot.
	Trace string `json:"trace,omitzero"`
	// Alert is the event type if this is an alert, which lists leave out.
	Alert string `json:"alert,omitzero"`
}

// CurrentRef finds the occurrence that is shown with the schedule.
func (s *Schedule) CurrentRef() RunRef { return RunRef{s.Env, s.Current, s.Key} }

// Pending returns that occurrence if it is unfinished and loaded.
func (s *Schedule) Pending() *Occurrence {
	if i := slices.IndexFunc(s.Open, func(o *Occurrence) bool { return o.Slot == s.Current }); i >= 0 {
		return s.Open[i]
	}
	return nil
}

func (s *Schedule) isHead(o *Occurrence) bool { return s.HasHead && o.Slot == s.Current }

// MindsOverlap reports whether the end of a run may concern the head.
func (s *Schedule) MindsOverlap() bool { return s.HasHead && s.Rule.Overlap != OverlapAllow }

// Attempted reports whether this is a one-shot whose first attempt has started.
func (s *Schedule) Attempted() bool {
	o := s.Pending()
	return s.Rule == nil && (o == nil || o.Attempts > 0)
}

// Create makes a schedule and its first occurrence.
func (t *Turn) Create(env, by Key, d *Definition) (*Schedule, error) {
	s := &Schedule{
		Ref: Ref{env, t.NewKey()}, Endpoint: d.Endpoint, CreatedBy: by, Version: 1,
		CreatedAt: t.Now, UpdatedAt: t.Now, Spec: Spec{Options: d.Options},
	}
	if d.Rule == nil {
		at, err := d.instant(t.Now)
		if err != nil {
			return nil, err
		}
		t.planOnce(s, s.Key, at)
	} else {
		s.begin(t.Now)
		if !t.planAfter(s, 0) {
			return nil, Invalid("body.endAt", "leaves no run: it is before the first one")
		}
	}
	// Null has a payload too, whose key is what keeps a schedule's unique across nodes and environments.
	s.Data, s.Payload = d.Data, s.Key
	t.Payloads = append(t.Payloads, Payload{s.Payload, s.Key, s.Data})
	t.revise(s)
	return s, nil
}

// planOnce gives a one-shot its occurrence.
func (t *Turn) planOnce(s *Schedule, slot Key, at Millis) {
	s.At = at
	s.Current = t.add(s, slot, at).Slot
}

// CheckErasable refuses to delete a schedule that has work left.
func (s *Schedule) CheckErasable() error {
	if !s.Status.Finished() {
		return conflict("The schedule is %s. Cancel it first, then delete it.", s.Status)
	}
	if s.Unfinished > 0 {
		return conflict("One of the schedule's occurrences is still under way. Delete it once that has finished.")
	}
	return nil
}

// Outlive moves a schedule on from its current occurrence, which has been
// removed, to the one in another slot. With none left, 0, the schedule goes too.
func (t *Turn) Outlive(s *Schedule, slot Key) {
	s.Current, s.Dropped = slot, slot == 0
	t.advance(s)
}
