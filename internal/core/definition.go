package core

import (
	"cmp"
	"strings"
	"time"

	"github.com/bide-dev/bide/internal/recurrence"
	"github.com/bide-dev/bide/model"
)

// The catch-up and overlap policies.
const (
	CatchUpLatest = "latest"
	CatchUpAll    = "all"
	CatchUpNone   = "none"

	OverlapAllow = "allow"
	OverlapSkip  = "skip"
	OverlapQueue = "queue"
)

// Definition is a schedule as a caller asks for it, checked as far as can be
// without the time or the store.
type Definition struct {
	// Endpoint is 0 until URL has been resolved.
	Endpoint Key
	URL      string
	// A one-shot fires At, or else after Delay.
	At    Millis
	Delay Millis
	Data  []byte
	Options
}

// Options is the part of a definition that a schedule keeps as it is.
type Options struct {
	Name         string            `json:"name,omitzero"`
	Labels       map[string]string `json:"labels,omitzero"`
	Retry        Retry             `json:"retry,omitzero"`
	ExpiresAfter int               `json:"expiresAfter,omitzero"`
	// Rule is nil for a one-shot.
	Rule *Rule `json:"rule,omitzero"`
}

// Rule is how a schedule recurs. Lengths of time are in seconds.
type Rule struct {
	Timing
	CatchUp string `json:"catchUp"`
	Grace   int    `json:"grace"`
	Overlap string `json:"overlap"`
}

// Timing is the part of a rule that decides its times.
type Timing struct {
	Pattern
	StartAt Millis `json:"startAt,omitzero"`
	EndAt   Millis `json:"endAt,omitzero"`
	MaxRuns int    `json:"maxRuns,omitzero"`
	Jitter  int    `json:"jitter,omitzero"`
}

// Pattern is an interval, or a cron expression in a zone.
type Pattern struct {
	Every int    `json:"every,omitzero"`
	Cron  string `json:"cron,omitzero"`
	Zone  string `json:"zone,omitzero"`
}

// ParseSchedule checks a schedule's fields.
func ParseSchedule(in *model.ScheduleInput) (*Definition, error) {
	var c Checker
	d := c.trigger(&in.Trigger)
	if d.URL = strings.TrimSpace(in.URL); (in.Endpoint == "") == (d.URL == "") {
		c.Note(Invalid("body.endpoint", "or url must say where to call, and only one of them"))
	}
	d.Endpoint = c.ID("body.endpoint", EndpointID, in.Endpoint)
	d.Data = c.data(in.Data)
	d.Name = c.Name("body.name", in.Name)
	d.Labels = c.labels(in.Labels)
	d.Retry = c.retry(in.Retry)
	d.ExpiresAfter = c.Number("body.expiresAfterSeconds", in.ExpiresAfterSeconds, 0, 1, MaxSeconds)
	if d.Rule != nil {
		d.Rule.CatchUp = c.Choice("body.catchUp", in.CatchUp, CatchUpLatest, CatchUpLatest, CatchUpAll, CatchUpNone)
		d.Rule.Grace = c.Number("body.graceSeconds", in.GraceSeconds, 60, 1, MaxSeconds)
		d.Rule.Overlap = c.Choice("body.overlap", in.Overlap, OverlapAllow, OverlapAllow, OverlapSkip, OverlapQueue)
	} else {
		c.recurringOnly("body.catchUp", in.CatchUp != "")
		c.recurringOnly("body.graceSeconds", in.GraceSeconds != nil)
		c.recurringOnly("body.overlap", in.Overlap != "")
	}
	return d, c.Err
}

func (c *Checker) trigger(in *model.Trigger) *Definition {
	d := &Definition{}
	if TriggersGiven(in) != 1 {
		c.Note(Invalid("body.delaySeconds", "or at, everySeconds or cron must say when to call, and only one of them"))
		return d
	}
	zone, err := ParseZone(in.TimeZone)
	c.Note(err)
	if in.EverySeconds != nil || in.Cron != "" {
		d.Rule = &Rule{Timing: c.timing(in, zone)}
		return d
	}
	d.Delay = Millis(c.Number("body.delaySeconds", in.DelaySeconds, 0, 0, MaxSeconds)) * Second
	d.At, err = OptionalInstant("body.at", in.At, zone)
	c.Note(err)
	c.recurringOnly("body.startAt", in.StartAt != "")
	c.recurringOnly("body.endAt", in.EndAt != "")
	c.recurringOnly("body.maxRuns", in.MaxRuns != nil)
	c.recurringOnly("body.jitterSeconds", in.JitterSeconds != nil)
	return d
}

func (c *Checker) timing(in *model.Trigger, zone *time.Location) Timing {
	t := Timing{
		Pattern: Pattern{Every: c.Number("body.everySeconds", in.EverySeconds, 0, 1, MaxSeconds)},
		MaxRuns: c.Number("body.maxRuns", in.MaxRuns, 0, 1, maxCount),
		Jitter:  c.Number("body.jitterSeconds", in.JitterSeconds, 0, 0, 86_400),
	}
	if in.Cron != "" {
		t.Cron, t.Zone = in.Cron, in.TimeZone
		_, err := recurrence.Cron(t.Cron, t.Zone)
		c.Note(refuseRecurrence(err))
	}
	start, startErr := OptionalInstant("body.startAt", in.StartAt, zone)
	end, endErr := OptionalInstant("body.endAt", in.EndAt, zone)
	c.Note(cmp.Or(startErr, endErr))
	if end != 0 && end < start {
		c.Note(Invalid("body.endAt", "must not be before startAt"))
	}
	t.StartAt, t.EndAt = start, end
	return t
}

func (c *Checker) recurringOnly(location string, given bool) {
	if given {
		c.Note(Invalid(location, "goes with everySeconds or cron, not with a one-shot"))
	}
}

// TriggersGiven counts the ways in which a trigger says when.
func TriggersGiven(in *model.Trigger) int {
	n := 0
	for _, given := range [...]bool{in.DelaySeconds != nil, in.At != "", in.EverySeconds != nil, in.Cron != ""} {
		if given {
			n++
		}
	}
	return n
}

// instant is when a one-shot with this definition fires.
func (d *Definition) instant(now Millis) (Millis, error) {
	if d.At != 0 && d.At < now-Day {
		return 0, Invalid("body.at", "is more than 24 hours in the past; check its date and offset")
	}
	return cmp.Or(d.At, now+d.Delay), nil
}
