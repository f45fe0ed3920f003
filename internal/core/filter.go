package core

import (
	"slices"
	"strings"

	"github.com/bide-dev/bide/model"
)

// ScheduleFilter selects schedules. A zero field matches any.
type ScheduleFilter struct {
	Status, Name        string
	Endpoint, CreatedBy Key
	Labels              map[string]string
}

// ScheduleFilter checks a filter whose fields lie under a prefix, such as "query.".
func (c *Checker) ScheduleFilter(prefix string, in *model.ScheduleFilter) *ScheduleFilter {
	return &ScheduleFilter{
		Status:    c.Choice(prefix+"status", in.Status, "", StatusNames...),
		Name:      c.Name(prefix+"name", in.Name),
		Endpoint:  c.ID(prefix+"endpoint", EndpointID, in.Endpoint),
		CreatedBy: c.ID(prefix+"createdBy", APIKeyID, in.CreatedBy),
		Labels:    c.labelFilter(prefix+"label", in.Label),
	}
}

// Empty reports whether the filter matches every schedule.
func (f *ScheduleFilter) Empty() bool {
	return f.Status == "" && f.Name == "" && f.Endpoint == 0 && f.CreatedBy == 0 && len(f.Labels) == 0
}

// Match applies the filter.
func (f *ScheduleFilter) Match(s *Schedule) bool {
	return s.Alert == "" && is(f.Status, s.Status.String()) && is(f.Name, s.Name) &&
		is(f.Endpoint, s.Endpoint) && is(f.CreatedBy, s.CreatedBy) && hasLabels(s.Labels, f.Labels)
}

// EndpointFilter selects endpoints. A zero field matches any.
type EndpointFilter struct {
	Status, Health, Name, URL string
	CreatedBy                 Key
	Labels                    map[string]string
}

// EndpointFilter checks a query's filters.
func (c *Checker) EndpointFilter(in *model.EndpointQuery) *EndpointFilter {
	return &EndpointFilter{
		Status:    c.Choice("query.status", in.Status, "", model.Active, model.Paused),
		Health:    c.Choice("query.health", in.Health, "", model.Up, model.Down),
		Name:      c.Name("query.name", in.Name),
		URL:       in.URL,
		CreatedBy: c.ID("query.createdBy", APIKeyID, in.CreatedBy),
		Labels:    c.labelFilter("query.label", in.Label),
	}
}

// Down reports whether only endpoints that are down match.
func (f *EndpointFilter) Down() bool { return f.Health == model.Down }

// Match applies the filter.
func (f *EndpointFilter) Match(e *Endpoint) bool {
	return is(f.Status, e.Status.String()) && (f.Health == "" || f.Down() == e.Down) && is(f.Name, e.Name) &&
		is(f.URL, e.URL) && is(f.CreatedBy, e.CreatedBy) && hasLabels(e.Labels, f.Labels)
}

// OccurrenceFilter selects occurrences. A zero field matches any.
type OccurrenceFilter struct {
	Schedule, Endpoint           Key
	HasState                     bool
	State                        State
	PlannedSince, PlannedUntil   Millis
	FinishedSince, FinishedUntil Millis
}

// OccurrenceFilter checks a filter whose fields lie under a prefix, such as "query.".
func (c *Checker) OccurrenceFilter(prefix string, in *model.OccurrenceFilter) *OccurrenceFilter {
	state := slices.Index(StateNames, c.Choice(prefix+"state", in.State, "", StateNames...))
	return &OccurrenceFilter{
		Schedule: c.ID(prefix+"schedule", ScheduleID, in.Schedule),
		Endpoint: c.ID(prefix+"endpoint", EndpointID, in.Endpoint),
		HasState: state >= 0, State: State(max(state, 0)),
		PlannedSince:  c.Bound(prefix+"plannedSince", in.PlannedSince),
		PlannedUntil:  c.Bound(prefix+"plannedUntil", in.PlannedUntil),
		FinishedSince: c.Bound(prefix+"finishedSince", in.FinishedSince),
		FinishedUntil: c.Bound(prefix+"finishedUntil", in.FinishedUntil),
	}
}

// Match applies the filter.
func (f *OccurrenceFilter) Match(o *Occurrence, now Millis) bool {
	return !o.Hidden && is(f.Schedule, o.Schedule) && is(f.Endpoint, o.Endpoint) && (!f.HasState || f.State == o.StateAt(now)) &&
		inRange(o.PlannedFor, f.PlannedSince, f.PlannedUntil) && inRange(o.FinishedAt, f.FinishedSince, f.FinishedUntil)
}

func (c *Checker) labelFilter(location string, pairs []string) map[string]string {
	labels := map[string]string{}
	for _, pair := range pairs {
		key, value, ok := strings.Cut(pair, ":")
		if known, seen := labels[key]; !ok || key == "" || (seen && known != value) || len(pairs) > maxLabels {
			c.Note(Invalid(location, "must be written key:value, with up to %d different keys", maxLabels))
		}
		labels[key] = value
	}
	return labels
}

func is[T comparable](wanted, value T) bool {
	var anything T
	return wanted == anything || wanted == value
}

func inRange(t, since, until Millis) bool {
	return (since == 0 && until == 0) || (t != 0 && t >= since && (until == 0 || t < until))
}

func hasLabels(labels, wanted map[string]string) bool {
	for key, value := range wanted {
		if have, ok := labels[key]; !ok || have != value {
			return false
		}
	}
	return true
}
