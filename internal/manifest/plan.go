package manifest

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/bide-dev/bide/client"
	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/lookup"
	"github.com/bide-dev/bide/internal/service"
	"github.com/bide-dev/bide/model"
)

// The actions of changes.
const (
	Create = "create"
	Update = "update"
	// Resend writes an endpoint's secret headers, which cannot be read to compare.
	Resend = "resend"
	Cancel = "cancel"
	Delete = "delete"
)

// Change is one write. It is conditional on what the plan saw.
type Change struct {
	Action      string       `json:"action"`
	Kind        string       `json:"kind"`
	Name        string       `json:"name"`
	Differences []Difference `json:"differences"`
	Applied     bool         `json:"applied"`

	write func(context.Context) error
}

// Apply makes the change.
func (c *Change) Apply(ctx context.Context) error {
	if err := c.write(ctx); err != nil {
		return fmt.Errorf("could not %s %s %q: %w", c.Action, c.Kind, c.Name, err)
	}
	c.Applied = true
	return nil
}

// Plan is what would make an environment match a file. Its changes must be applied in order.
type Plan struct {
	Changes   []*Change `json:"changes"`
	Unchanged int       `json:"unchanged"`
}

type planner struct {
	Plan
	api   *client.Client
	owner string
	// ids has the endpoints that the file names. One that is yet to be made is empty until then.
	ids    map[string]string
	faults []error
}

// NewPlan compares a file with the environment, and calls step after each entry. With prune,
// it also removes what the file made and has since dropped.
func NewPlan(ctx context.Context, api *client.Client, file *File, prune bool, step func()) (*Plan, error) {
	p := &planner{api: api, owner: file.Name, ids: map[string]string{}}
	for _, e := range file.Endpoints {
		if err := p.endpoint(ctx, e); err != nil {
			return nil, err
		}
		step()
	}
	for _, s := range file.Schedules {
		if err := p.schedule(ctx, s); err != nil {
			return nil, err
		}
		step()
	}
	if len(p.faults) > 0 {
		return nil, errors.Join(p.faults...)
	}
	if prune {
		if err := p.prune(ctx, file); err != nil {
			return nil, err
		}
	}
	return &p.Plan, nil
}

// add plans a change to something whose owner, if it has one, is in its labels.
func (p *planner) add(line int, owner string, change *Change) {
	if owner != "" && owner != p.owner {
		p.faults = append(p.faults, faultf(line, "%s %q belongs to the file named %q; change it there, or remove its label %s", change.Kind, change.Name, owner, OwnerLabel))
	}
	p.Changes = append(p.Changes, change)
}

func (p *planner) endpoint(ctx context.Context, entry Entry[model.EndpointInput]) error {
	in := entry.Input
	have, err := lookup.Endpoint(ctx, p.api, model.EndpointQuery{Name: in.Name})
	if err != nil {
		return err
	}
	want, _ := settleEndpoint(in) // Parse has checked it.
	change := &Change{Kind: endpoint, Name: in.Name}
	if have == nil {
		p.ids[in.Name], in.Labels = "", withOwner(in.Labels, p.owner)
		change.Action, change.Differences = Create, stated(endpointDefaults(), want)
		change.write = func(ctx context.Context) error {
			made, err := p.api.Endpoints.Create(ctx, in)
			if err == nil {
				p.ids[in.Name] = made.Endpoint.ID
			}
			return err
		}
		p.add(entry.Line, "", change)
		return nil
	}
	p.ids[in.Name] = have.ID
	change.Action, change.Differences = Update, differences(endpointInput(have), want)
	if len(change.Differences) == 0 {
		if change.Action = Resend; len(in.SecretHeaders) == 0 {
			p.Unchanged++
			return nil
		}
	}
	// A PATCH keeps what it does not name, so this one names every field, and every member of retry.
	want.Labels, want.SecretHeaders = withOwner(want.Labels, have.Labels[OwnerLabel]), in.SecretHeaders
	var absent []string
	for _, f := range service.Fields(reflect.TypeOf(want)) {
		if fieldJSON(want, f) == nil {
			reflect.ValueOf(&want).Elem().FieldByIndex(f.Index).SetZero()
			absent = append(absent, f.JSON)
		}
	}
	change.write = func(ctx context.Context) error {
		_, err := p.api.Endpoints.Update(ctx, have.ID, want, client.IfVersion(have.Version), client.Clear(absent...))
		return err
	}
	p.add(entry.Line, have.Labels[OwnerLabel], change)
	return nil
}

// target is the id of the endpoint that a schedule calls, or empty if that is yet to be made.
func (p *planner) target(ctx context.Context, in model.ScheduleInput) (id string, err error) {
	if in.URL != "" {
		e, err := lookup.Endpoint(ctx, p.api, model.EndpointQuery{URL: in.URL})
		if e != nil {
			id = e.ID
		}
		return id, err
	}
	id, known := p.ids[in.Endpoint]
	if !known {
		if id, err = lookup.EndpointID(ctx, p.api, in.Endpoint); err == nil && id == in.Endpoint {
			_, err = p.api.Endpoints.Read(ctx, id)
		}
		if err == nil {
			p.ids[in.Endpoint] = id
		}
	}
	return id, err
}

func (p *planner) schedule(ctx context.Context, entry Entry[model.ScheduleInput]) error {
	in := entry.Input
	want, _ := settleSchedule(in) // Parse has checked it.
	target, err := p.target(ctx, want)
	if client.Code(err) == model.NotFound {
		p.faults = append(p.faults, faultf(entry.Line, "schedule %q: neither the file nor the environment has the endpoint %q", in.Name, in.Endpoint))
		return nil
	}
	if err != nil {
		return err
	}
	have, err := lookup.Schedule(ctx, p.api, in.Name)
	if err != nil {
		return err
	}
	change, owner := &Change{Action: Create, Kind: schedule, Name: in.Name, Differences: stated(scheduleDefaults(), want)}, p.owner
	var was model.ScheduleInput
	if have != nil && have.Status != model.Cancelled {
		if was = scheduleInput(have); have.Endpoint == target {
			was.Endpoint, was.URL = want.Endpoint, want.URL
		}
		changed := differences(was, want)
		if len(changed) == 0 {
			p.Unchanged++
			return nil
		}
		if lookup.Unfinished(have) {
			change.Action, change.Differences, owner = Update, changed, have.Labels[OwnerLabel]
		}
	}
	if err := p.checkTime(ctx, entry, want.At, have, was.At == want.At); err != nil {
		return err
	}
	in.Labels = withOwner(in.Labels, owner)
	change.write = func(ctx context.Context) (err error) {
		if in.Endpoint != "" {
			in.Endpoint = p.ids[in.Endpoint]
		}
		if change.Action == Create {
			_, err = p.api.Schedules.Create(ctx, in)
		} else {
			_, err = p.api.Schedules.Put(ctx, in.Name, in, client.IfVersion(have.Version))
		}
		return err
	}
	p.add(entry.Line, owner, change)
	return nil
}

// checkTime refuses a one-shot that the server would refuse, or that an edit would fire a second time.
func (p *planner) checkTime(ctx context.Context, entry Entry[model.ScheduleInput], at string, have *model.Schedule, sameTime bool) error {
	switch t, _ := time.Parse(time.RFC3339, at); {
	case at == "":
	case sameTime:
		now, err := p.api.Schedules.Read(ctx, have.ID)
		if err != nil {
			return err
		}
		if now.Occurrence.Attempts > 0 || !lookup.Unfinished(have) {
			p.faults = append(p.faults, faultf(entry.Line, "schedule %q has run already, and this change would run it again; give it a new time, or take it out of the file", entry.Input.Name))
		}
	case time.Since(t).Milliseconds() > core.Day:
		p.faults = append(p.faults, faultf(entry.Line, "schedule %q: at is more than 24 hours in the past; correct it, or take it out of the file", entry.Input.Name))
	}
	return nil
}
