package manifest

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/bide-dev/bide/client"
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

// Options say what a plan may do besides creating and updating the file's own entries.
type Options struct {
	// Prune removes what the file made and has since dropped.
	Prune bool
	// Adopt takes over the entries that another file made.
	Adopt bool
}

type planner struct {
	Plan
	Options
	api   *client.Client
	owner string
	// ids has the endpoints that the file names. One that is yet to be made is empty until then.
	ids map[string]string
	// moved has, by id, the new URLs of the endpoints that are to get one.
	moved  map[string]string
	faults []error
}

// NewPlan compares a file with the environment, and calls step after each entry.
func NewPlan(ctx context.Context, api *client.Client, file *File, options Options, step func()) (*Plan, error) {
	p := &planner{Options: options, api: api, owner: file.Name, ids: map[string]string{}, moved: map[string]string{}}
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
	if p.Prune {
		if err := p.prune(ctx, file); err != nil {
			return nil, err
		}
	}
	return &p.Plan, nil
}

// refuse notes a fault in the entry that a change is for.
func (p *planner) refuse(line int, change *Change, format string, args ...any) {
	p.faults = append(p.faults, faultf(line, "%s %q%s", change.Kind, change.Name, fmt.Sprintf(format, args...)))
}

// claim returns the owner that something with these labels is to have: none if it was made by hand.
// Another file's is a fault even if it is as this file wants it, since that file would prune it.
func (p *planner) claim(line int, change *Change, labels map[string]string) string {
	switch owner := labels[OwnerLabel]; {
	case owner == "":
		return ""
	case owner == p.owner:
	case p.Adopt:
		change.Differences = append(change.Differences, Difference{OwnerLabel, quoted(owner), quoted(p.owner)})
	default:
		p.refuse(line, change, " belongs to the file named %q; change it there, or move it to this one with --adopt", owner)
	}
	return p.owner
}

// label adds the owner to an entry's labels, if they have room.
func (p *planner) label(line int, change *Change, labels map[string]string, owner string) map[string]string {
	marked := withOwner(labels, owner)
	if checkLabels(marked) != nil {
		p.refuse(line, change, ": its %d labels leave no room for %s, which `bide apply` adds; take one out", len(labels), OwnerLabel)
	}
	return marked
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
		p.ids[in.Name], in.Labels = "", p.label(entry.Line, change, in.Labels, p.owner)
		change.Action, change.Differences = Create, stated(endpointDefaults(), want)
		change.write = func(ctx context.Context) error {
			made, err := p.api.Endpoints.Create(ctx, in)
			if err == nil {
				p.ids[in.Name] = made.Endpoint.ID
			}
			return err
		}
		p.Changes = append(p.Changes, change)
		return nil
	}
	p.ids[in.Name] = have.ID
	if have.URL != want.URL {
		p.moved[have.ID] = want.URL
	}
	change.Action, change.Differences = Update, differences(endpointInput(have), want)
	owner := p.claim(entry.Line, change, have.Labels)
	if len(change.Differences) == 0 {
		if change.Action = Resend; len(in.SecretHeaders) == 0 {
			p.Unchanged++
			return nil
		}
	}
	want.Labels, want.SecretHeaders = p.label(entry.Line, change, want.Labels, owner), in.SecretHeaders
	cleared := replacing(&want, want.Retry)
	change.write = func(ctx context.Context) error {
		_, err := p.api.Endpoints.Update(ctx, have.ID, want, client.IfVersion(have.Version), cleared)
		return err
	}
	p.Changes = append(p.Changes, change)
	return nil
}

// replacing readies a whole definition to go as a PATCH, which keeps what it does not name.
// The option clears each field, and each member of retry, that the definition leaves out.
func replacing[T any](definition *T, retry *model.Retry) client.Option {
	var absent []string
	for _, f := range service.Fields(reflect.TypeFor[T]()) {
		if fieldJSON(*definition, f) == nil {
			reflect.ValueOf(definition).Elem().FieldByIndex(f.Index).SetZero()
			absent = append(absent, f.JSON)
		}
	}
	for _, f := range service.Fields(reflect.TypeFor[model.Retry]()) {
		if retry != nil && fieldJSON(*retry, f) == nil {
			absent = append(absent, "retry."+f.JSON)
		}
	}
	return client.Clear(absent...)
}
