// Package lookup finds endpoints and schedules by the names that people give in place of ids.
package lookup

import (
	"context"

	"github.com/bide-dev/bide/client"
	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/model"
)

// isID reports whether text has the form of an id of that kind.
func isID(kind core.Kind, text string) bool {
	_, _, ok := kind.ParsePair(text)
	return ok
}

// Endpoint returns the oldest endpoint that fits a query, or nil.
func Endpoint(ctx context.Context, c *client.Client, query model.EndpointQuery) (found *model.Endpoint, err error) {
	for e, err := range c.Endpoints.All(ctx, query) {
		if err != nil {
			return nil, err
		}
		found = &e
	}
	return found, nil
}

// Schedule returns the unfinished schedule with a name, or else the last that had it, or nil.
func Schedule(ctx context.Context, c *client.Client, name string) (latest *model.Schedule, err error) {
	for s, err := range c.Schedules.All(ctx, model.ScheduleQuery{ScheduleFilter: model.ScheduleFilter{Name: name}}) {
		if err != nil {
			return nil, err
		}
		if Unfinished(&s) {
			return &s, nil
		}
		if latest == nil {
			latest = &s
		}
	}
	return latest, nil
}

// Unfinished reports whether a schedule may still fire.
func Unfinished(s *model.Schedule) bool { return s.Status == model.Active || s.Status == model.Paused }

// EndpointID returns the id for an endpoint's name or id.
func EndpointID(ctx context.Context, c *client.Client, ref string) (string, error) {
	if isID(core.EndpointID, ref) {
		return ref, nil
	}
	e, err := Endpoint(ctx, c, model.EndpointQuery{Name: ref})
	if err != nil {
		return "", err
	}
	if e == nil || ref == "" {
		return "", Missing("endpoint", ref)
	}
	return e.ID, nil
}

// ScheduleID returns the id for a schedule's name or id.
func ScheduleID(ctx context.Context, c *client.Client, ref string) (string, error) {
	if isID(core.ScheduleID, ref) {
		return ref, nil
	}
	s, err := Schedule(ctx, c, ref)
	if err != nil {
		return "", err
	}
	if s == nil || ref == "" {
		return "", Missing("schedule", ref)
	}
	return s.ID, nil
}

// Missing is the refusal for a name that nothing has.
func Missing(noun, ref string) *model.Problem {
	return core.Refuse(model.NotFound, "No %s has the name or id %.100q. `bide %[1]ss list` shows those there are.", noun, ref)
}
