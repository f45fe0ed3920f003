package core

import (
	"reflect"
	"strings"

	"github.com/bide-dev/bide/model"
)

// Patch is the body of a PATCH. It is laid over the resource's present fields,
// and the outcome is checked as a create would be.
type Patch[T any] struct {
	Fields T
	// Named holds the JSON names that the body has, even as null; a member of retry as "retry.maxSeconds".
	Named map[string]bool
}

// Over returns base with the named fields replaced.
func (p *Patch[T]) Over(base T) T {
	p.overlay(reflect.ValueOf(&base).Elem(), reflect.ValueOf(p.Fields), "")
	return base
}

func (p *Patch[T]) overlay(base, patch reflect.Value, prefix string) {
	for field := range base.Type().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		to, from := base.FieldByIndex(field.Index), patch.FieldByIndex(field.Index)
		switch {
		case field.Anonymous:
			p.overlay(to, from, prefix)
		case !p.Named[prefix+name]:
		case name == "retry" && !to.IsNil() && !from.IsNil():
			p.overlay(to.Elem(), from.Elem(), "retry.")
		default:
			to.Set(from)
		}
	}
}

// Patched is the schedule's definition after a patch. Its data must be loaded.
func (s *Schedule) Patched(p *Patch[model.ScheduleInput]) (*Definition, error) {
	base := model.ScheduleInput{
		Data: s.Data, Name: s.Name, Labels: s.Labels, Retry: s.Retry.view(), ExpiresAfterSeconds: optional(s.ExpiresAfter),
	}
	if p.Fields.URL == "" {
		base.Endpoint = EndpointID.Of(s.Endpoint)
	}
	// A new way to say when replaces the old one, and a one-shot drops the options of a recurring schedule.
	keep, r := TriggersGiven(&p.Fields.Trigger) == 0, s.Rule
	switch {
	case r == nil && keep:
		base.At = TimeOf(s.At).String()
	case r != nil && p.Fields.DelaySeconds == nil && p.Fields.At == "":
		base.Trigger = model.Trigger{
			TimeZone: r.Zone, StartAt: instantText(r.StartAt), EndAt: instantText(r.EndAt),
			MaxRuns: optional(r.MaxRuns), JitterSeconds: optional(r.Jitter),
		}
		base.CatchUp, base.GraceSeconds, base.Overlap = r.CatchUp, optional(r.Grace), r.Overlap
		if keep {
			base.EverySeconds, base.Cron = optional(r.Every), r.Cron
		}
	}
	if r == nil && keep && p.Fields.TimeZone != "" {
		return nil, Invalid("body.timeZone", "changes nothing by itself on a one-shot; send at with it")
	}
	return ParseSchedule(new(p.Over(base)))
}

// Input is the endpoint as a create would give it.
func (e *Endpoint) Input(secrets *Secrets) model.EndpointInput {
	return model.EndpointInput{
		URL: e.URL, Name: e.Name, Labels: e.Labels, Method: e.Method, BodyMode: e.BodyMode,
		Headers: e.Headers, SecretHeaders: secrets.Headers, SignatureHeader: e.SignatureHeader,
		TimeoutSeconds: optional(e.Timeout), Retry: e.Retry.view(), MaxConcurrency: optional(e.MaxConcurrency),
		MaxPerSecond: optional(e.MaxPerSecond), AckTimeoutSeconds: optional(e.AckTimeout),
	}
}

func instantText(t Millis) string {
	if t == 0 {
		return ""
	}
	return TimeOf(t).String()
}
