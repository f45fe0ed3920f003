package manifest

import (
	"cmp"
	"context"

	"github.com/bide-dev/bide/client"
	"github.com/bide-dev/bide/model"
)

// prune cancels schedules rather than erase them, which keeps their history. It
// spares an endpoint that the file still calls.
func (p *planner) prune(ctx context.Context, file *File) error {
	owned := []string{OwnerLabel + ":" + p.owner}
	names, used := map[string]bool{}, map[string]bool{}
	for _, s := range file.Schedules {
		names[s.Input.Name], used[s.Input.URL] = true, true
	}
	for _, id := range p.ids {
		used[id] = true
	}
	for _, status := range []string{model.Active, model.Paused} {
		for s, err := range p.api.Schedules.All(ctx, model.ScheduleQuery{ScheduleFilter: model.ScheduleFilter{Status: status, Label: owned}}) {
			if err != nil {
				return err
			}
			// One without a name has handed it to a successor, and is running its course.
			if s.Name != nil && !names[*s.Name] {
				p.Changes = append(p.Changes, &Change{Action: Cancel, Kind: schedule, Name: *s.Name, write: func(ctx context.Context) error {
					_, err := p.api.Schedules.Cancel(ctx, s.ID, client.IfVersion(s.Version))
					return err
				}})
			}
		}
	}
	for e, err := range p.api.Endpoints.All(ctx, model.EndpointQuery{Label: owned}) {
		if err != nil {
			return err
		}
		if !used[e.ID] && !used[e.URL] {
			p.Changes = append(p.Changes, &Change{Action: Delete, Kind: endpoint, Name: cmp.Or(valueOf(e.Name), e.ID), write: func(ctx context.Context) error {
				return p.api.Endpoints.Delete(ctx, e.ID, client.IfVersion(e.Version))
			}})
		}
	}
	return nil
}
