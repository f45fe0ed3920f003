package core

import (
	"cmp"
	"strings"
	"time"

	"github.com/bide-dev/bide/model"
)

// TimeOf is an instant as the API shows it.
func TimeOf(t Millis) model.Time { return model.Time{Time: time.UnixMilli(t).UTC()} }

// OptionalTime is nil for none.
func OptionalTime(t Millis) *model.Time {
	if t == 0 {
		return nil
	}
	return new(TimeOf(t))
}

func optional[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return new(value)
}

func optionalID(kind Kind, k Key) *string {
	if k == 0 {
		return nil
	}
	return new(kind.Of(k))
}

// View is the schedule as the API shows it. Its data must be loaded.
func (s *Schedule) View() model.Schedule {
	return model.Schedule{
		ID: ScheduleID.Of(s.Key), Endpoint: EndpointID.Of(s.Endpoint), Status: s.Status.String(), Version: s.Version,
		Name: optional(s.Name), Labels: s.Labels, Recurrence: s.recurrence(), Data: s.Data,
		Retry: s.Retry.view(), ExpiresAfterSeconds: s.ExpiresAfter,
		CreatedAt: TimeOf(s.CreatedAt), UpdatedAt: TimeOf(s.UpdatedAt), CreatedBy: APIKeyID.Of(s.CreatedBy),
	}
}

func (s *Schedule) recurrence() model.Recurrence {
	r := s.Rule
	if r == nil {
		return model.Recurrence{Kind: "at", At: OptionalTime(s.At)}
	}
	view := model.Recurrence{
		Kind: "every", EverySeconds: r.Every, Description: s.present().Series().Describe(),
		StartAt: OptionalTime(r.StartAt), EndAt: OptionalTime(r.EndAt), MaxRuns: r.MaxRuns, JitterSeconds: r.Jitter,
		CatchUp: r.CatchUp, GraceSeconds: r.Grace, Overlap: r.Overlap,
	}
	if r.Cron != "" {
		view.Kind, view.Cron, view.TimeZone = "cron", r.Cron, r.Zone
		if r.Zone == "" && !strings.Contains(r.Cron, "=") {
			view.TimeZone = "UTC"
		}
	}
	return view
}

// View is the occurrence as the API shows it. Why it waits follows from its
// schedule and its endpoint, which is nil once deleted.
func (o *Occurrence) View(s *Schedule, e *Endpoint, now Millis) model.Occurrence {
	skipped := o.Skipped
	if o.State != SkippedStale {
		skipped = max(skipped-1, 0) // A redelivery has made a run of the first.
	}
	return model.Occurrence{
		ID: o.ID(), Schedule: ScheduleID.Of(o.Schedule), Endpoint: EndpointID.Of(o.Endpoint),
		PlannedFor: TimeOf(o.PlannedFor), State: o.StateAt(now).String(), Attempts: o.Attempts, Redelivery: o.Redelivery,
		NextAttemptAt: OptionalTime(o.NextAt), FinishedAt: OptionalTime(o.FinishedAt),
		Reason: optional(cmp.Or(o.Reason, o.waitsFor(s, e, now))), LastError: optional(o.LastError), SkippedCount: skipped,
	}
}

func (o *Occurrence) waitsFor(s *Schedule, e *Endpoint, now Millis) string {
	switch {
	case o.Holder == HeldByReceiver:
		return ReasonAcknowledgement
	case o.NextAt == 0 || o.NextAt > now || e == nil:
		return ""
	case s.Status == Paused:
		return ReasonPaused
	case o.Parked:
		return ReasonOverlap
	case e.Status == Paused:
		return ReasonEndpointPaused
	case e.Down:
		return ReasonEndpointDown
	case e.MaxPerSecond != 0:
		return ReasonRateLimit
	}
	return ReasonSlot
}

// View is the attempt as the API shows it.
func (a *Attempt) View() model.Attempt {
	view := model.Attempt{
		ID: DeliveryID.Pair(a.Key, a.Run.Schedule), Occurrence: a.Run.ID(), Schedule: ScheduleID.Of(a.Run.Schedule),
		Endpoint: EndpointID.Of(a.Endpoint), Number: a.Number, Redelivery: a.Redelivery,
		StartedAt: TimeOf(a.StartedAt), DurationMs: int(a.Duration), Outcome: a.Outcome.String(),
		ResponseStatus: optional(a.Status), Error: optional(a.Error),
		ResponseBody: optional(strings.ToValidUTF8(string(a.Response), "\uFFFD")),
	}
	if a.Lateness >= 0 {
		view.LatenessMs = new(int(a.Lateness))
	}
	return view
}

// View is the endpoint as the API shows it.
func (e *Endpoint) View() model.Endpoint {
	view := model.Endpoint{
		ID: EndpointID.Of(e.Key), URL: e.URL, Name: optional(e.Name), Labels: e.Labels, Status: e.Status.String(),
		Health: model.Up, Version: e.Version, Method: e.Method, BodyMode: e.BodyMode, Headers: e.Headers,
		SecretHeaderNames: e.SecretHeaderNames, SignatureHeader: e.SignatureHeader, TimeoutSeconds: e.Timeout,
		Retry: *e.Retry.view(), MaxConcurrency: e.MaxConcurrency, MaxPerSecond: optional(e.MaxPerSecond),
		AckTimeoutSeconds: optional(e.AckTimeout), CreatedAt: TimeOf(e.CreatedAt), UpdatedAt: TimeOf(e.UpdatedAt),
		CreatedBy: APIKeyID.Of(e.CreatedBy),
	}
	if e.Down {
		view.Health = model.Down
	}
	return view
}

// View is the key as the API shows it.
func (k *APIKey) View() model.Key {
	return model.Key{
		ID: APIKeyID.Of(k.Key), Name: k.Name, Scopes: k.Scopes, Environment: EnvironmentID.Of(k.Env), Operator: k.Operator,
		MaxPerSecond: optional(k.MaxPerSecond), ExpiresAt: OptionalTime(k.ExpiresAt), RevokedAt: OptionalTime(k.RevokedAt),
		CreatedAt: TimeOf(k.CreatedAt), CreatedBy: optionalID(APIKeyID, k.CreatedBy),
	}
}

// View is the environment as the API shows it.
func (e *Environment) View() model.Environment {
	return model.Environment{
		ID: EnvironmentID.Of(e.Key), Name: e.Name,
		Organization: e.Organization.Name, OrganizationID: OrganizationID.Of(e.Organization.Key),
		Project: e.Project.Name, ProjectID: ProjectID.Of(e.Project.Key),
		AlertEndpoint: optionalID(EndpointID, e.AlertEndpoint), CreatedAt: TimeOf(e.CreatedAt),
	}
}
