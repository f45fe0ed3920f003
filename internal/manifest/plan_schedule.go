package manifest

import (
	"context"
	"time"

	"github.com/bide-dev/bide/client"
	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/lookup"
	"github.com/bide-dev/bide/model"
)

func (p *planner) schedule(ctx context.Context, entry Entry[model.ScheduleInput]) error {
	in := entry.Input
	want, _ := settleSchedule(in) // Parse has checked it.
	change, owner := &Change{Action: Create, Kind: schedule, Name: in.Name, Differences: stated(scheduleDefaults(), want)}, p.owner
	target, err := p.target(ctx, want)
	if client.Code(err) == model.NotFound {
		p.refuse(entry.Line, change, ": neither the file nor the environment has the endpoint %q", in.Endpoint)
		return nil
	}
	if err != nil {
		return err
	}
	have, err := lookup.Schedule(ctx, p.api, in.Name)
	if err != nil {
		return err
	}
	var edits []Difference
	retimed := true
	if have != nil && have.Status != model.Cancelled {
		was := scheduleInput(have)
		if have.Endpoint == target {
			was.Endpoint, was.URL = want.Endpoint, want.URL
		}
		edits, retimed = differences(was, want), !sameTimes(was.Trigger, want.Trigger)
		same := len(edits) == 0
		if lookup.Unfinished(have) {
			change.Action, change.Differences = Update, edits
			owner = p.claim(entry.Line, change, have.Labels)
			same = len(change.Differences) == 0 // Adopting it is one.
		}
		if same {
			p.Unchanged++
			return nil
		}
	}
	if retimed {
		err = p.checkTimes(ctx, entry, change, want.Trigger)
	} else if len(edits) > 0 {
		err = p.checkNotRun(ctx, entry.Line, change, have)
	}
	in.Labels = p.label(entry.Line, change, in.Labels, owner)
	change.write = func(ctx context.Context) (err error) {
		if in.Endpoint != "" {
			in.Endpoint = p.ids[in.Endpoint]
		}
		switch {
		case change.Action == Create:
			_, err = p.api.Schedules.Create(ctx, in)
		case want.At != "" && !retimed:
			// An attempt does not move the version, and after one a put would make a successor for the same time.
			want.Endpoint, want.Labels = in.Endpoint, in.Labels
			cleared := replacing(&want, want.Retry)
			_, err = p.api.Schedules.Update(ctx, have.ID, want, client.IfVersion(have.Version), cleared)
		default:
			_, err = p.api.Schedules.Put(ctx, in.Name, in, client.IfVersion(have.Version))
		}
		return err
	}
	p.Changes = append(p.Changes, change)
	return err
}

// target is the id of the endpoint that a schedule calls, or empty if that is yet to be made.
func (p *planner) target(ctx context.Context, in model.ScheduleInput) (id string, err error) {
	if in.URL != "" {
		return p.oldestAt(ctx, in.URL)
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

// oldestAt is the endpoint that a URL will stand for once the file's endpoints have been written.
func (p *planner) oldestAt(ctx context.Context, url string) (oldest string, err error) {
	for e, err := range p.api.Endpoints.All(ctx, model.EndpointQuery{URL: url}) {
		if err != nil {
			return "", err
		}
		if p.moved[e.ID] == "" {
			oldest = e.ID
		}
	}
	for id, to := range p.moved {
		if to == url && (oldest == "" || id < oldest) {
			oldest = id
		}
	}
	return oldest, nil
}

// sameTimes reports whether two triggers ask for the same runs, which jitter only delays.
func sameTimes(a, b model.Trigger) bool {
	a.JitterSeconds, b.JitterSeconds = nil, nil
	return len(differences(a, b)) == 0
}

// checkNotRun refuses an edit that keeps the times of a completed schedule, or of a one-shot that has been attempted.
func (p *planner) checkNotRun(ctx context.Context, line int, change *Change, have *model.Schedule) error {
	ran := !lookup.Unfinished(have)
	if !ran && have.Recurrence.At != nil {
		now, err := p.api.Schedules.Read(ctx, have.ID)
		if err != nil {
			return err
		}
		ran = now.Occurrence.Attempts > 0
	}
	if ran {
		p.refuse(line, change, " has run already, and this change would run it again; give it a new time, or take it out of the file")
	}
	return nil
}

// checkTimes refuses new times that the server would refuse.
func (p *planner) checkTimes(ctx context.Context, entry Entry[model.ScheduleInput], change *Change, trigger model.Trigger) error {
	if at, err := time.Parse(time.RFC3339, trigger.At); err == nil && time.Since(at).Milliseconds() > core.Day {
		p.refuse(entry.Line, change, ": at is more than 24 hours in the past; correct it, or take it out of the file")
	}
	if trigger.EndAt == "" || change.Action != Create {
		return nil
	}
	// The server picks the jitter, so the first run must fit with all of it.
	end, _ := time.Parse(time.RFC3339, trigger.EndAt)
	if trigger.JitterSeconds != nil {
		end = end.Add(-time.Duration(*trigger.JitterSeconds) * time.Second)
	}
	preview, err := p.api.Schedules.Preview(ctx, model.PreviewInput{Trigger: entry.Input.Trigger, Count: new(1)})
	if err == nil && (len(preview.Next) == 0 || preview.Next[0].After(end)) {
		p.refuse(entry.Line, change, ": endAt leaves no run, as it is before the first one with its jitter; correct it, or take it out of the file")
	}
	return err
}
