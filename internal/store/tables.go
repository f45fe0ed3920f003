package store

import (
	"reflect"

	"github.com/bide-dev/bide/internal/core"
)

// Schedules and occurrences each have a second, narrower shape for the updates
// that firing makes, which leaves their other columns and indexes alone.
var (
	scheduleProgress = newTable("schedules", 2, walkScheduleProgress)
	schedules        = newTable("schedules", 2, func(f *fields, s *core.Schedule) {
		walkScheduleProgress(f, s)
		recurring, name := s.Rule != nil && !s.Status.Finished(), liveName(s)
		number(f, "endpoint", &s.Endpoint)
		flags(f, "recurring", &recurring)
		text(f, "live_name", &name)
		pack(f, "definition", func() {
			number(f, "created_by", &s.CreatedBy)
			number(f, "created_at", &s.CreatedAt)
			number(f, "at", &s.At)
			number(f, "payload", &s.Payload)
			document(f, "spec", &s.Spec, f.mode == writing && reflect.ValueOf(&s.Spec).Elem().IsZero())
		})
	})

	occurrenceProgress = newTable("occurrences", 3, walkOccurrenceProgress)
	occurrences        = newTable("occurrences", 3, func(f *fields, o *core.Occurrence) {
		walkOccurrenceProgress(f, o)
		// A one-shot's occurrence is found through its schedule, until the two have different endpoints.
		filed := o.Listed || o.Strayed
		number(f, "endpoint", &o.Endpoint)
		flags(f, "filed", &filed)
	})
)

func walkScheduleProgress(f *fields, s *core.Schedule) {
	number(f, "env", &s.Env)
	number(f, "id", &s.Key)
	number(f, "status", &s.Status)
	number(f, "version", &s.Version)
	pack(f, "progress", func() {
		number(f, "updated_at", &s.UpdatedAt)
		number(f, "current", &s.Current)
		number(f, "unfinished", &s.Unfinished)
		number(f, "runs", &s.Runs)
		number(f, "since", &s.Since)
		flags(f, "flags", &s.HasHead, &s.Queued, &s.History, &s.PayloadUsed)
	})
}

func liveName(s *core.Schedule) string {
	if s.Status.Finished() {
		return ""
	}
	return s.Name
}

const (
	// parked, added to due, sorts an occurrence behind all that can be claimed.
	// It stays in the queue's index, which thus holds all of an endpoint's waiting work.
	parked = 1 << 62

	// The values of the column listed, besides 0.
	listedOpen, listedFinished = 1, 2
)

func walkOccurrenceProgress(f *fields, o *core.Occurrence) {
	due, listed := o.NextAt, 0
	if o.Parked {
		due += parked
	}
	if o.Listed {
		if listed = listedOpen; o.Finished() {
			listed = listedFinished
		}
	}
	number(f, "env", &o.Env)
	number(f, "slot", &o.Slot)
	number(f, "schedule", &o.Schedule)
	number(f, "state", &o.State)
	number(f, "due", &due)
	number(f, "deadline", &o.Deadline)
	number(f, "holder", &o.Holder)
	number(f, "finished_at", &o.FinishedAt)
	number(f, "listed", &listed)
	number(f, "attempt", &o.Attempt)
	pack(f, "progress", func() {
		number(f, "planned_for", &o.PlannedFor)
		number(f, "expires_at", &o.ExpiresAt)
		number(f, "attempts", &o.Attempts)
		number(f, "redelivery", &o.Redelivery)
		number(f, "failures", &o.Failures)
		number(f, "started_at", &o.StartedAt)
		number(f, "recorded", &o.Recorded)
		number(f, "budget_from", &o.BudgetFrom)
		number(f, "payload", &o.Payload)
		number(f, "skipped", &o.Skipped)
		flags(f, "flags", &o.Hidden, &o.Doomed, &o.Excused, &o.Strayed)
		text(f, "reason", &o.Reason)
		text(f, "last_error", &o.LastError)
		document(f, "retry", &o.Retry, o.Retry == core.Retry{})
		number(f, "acknowledge_by", &o.AcknowledgeBy)
		number(f, "queued_until", &o.QueuedUntil)
	})
	if f.mode == reading {
		o.NextAt, o.Parked, o.Listed = due%parked, due >= parked, listed != 0
	}
}

type payload struct {
	core.Payload
	retiredAt core.Millis
}

var payloads = newTable("payloads", 1, func(f *fields, p *payload) {
	number(f, "id", &p.Key)
	number(f, "schedule", &p.Schedule)
	number(f, "retired_at", &p.retiredAt)
	blob(f, "data", &p.Data)
})

var attempts = newTable("attempts", 2, func(f *fields, a *core.Attempt) {
	number(f, "env", &a.Run.Env)
	number(f, "recorded", &a.Recorded)
	number(f, "outcome", &a.Outcome)
	number(f, "lateness", &a.Lateness)
	number(f, "endpoint", &a.Endpoint)
	pack(f, "details", func() {
		number(f, "previous", &a.Previous)
		number(f, "schedule", &a.Run.Schedule)
		number(f, "slot", &a.Run.Slot)
		number(f, "number", &a.Number)
		number(f, "id", &a.Key)
		number(f, "redelivery", &a.Redelivery)
		number(f, "started_at", &a.StartedAt)
		number(f, "duration", &a.Duration)
		number(f, "status", &a.Status)
		text(f, "error", &a.Error)
		blob(f, "response", &a.Response)
	})
})

var (
	endpointHealth = newTable("endpoints", 2, walkEndpointHealth)
	endpoints      = newTable("endpoints", 2, func(f *fields, e *core.Endpoint) {
		walkEndpointHealth(f, e)
		number(f, "status", &e.Status)
		number(f, "version", &e.Version)
		number(f, "created_by", &e.CreatedBy)
		number(f, "created_at", &e.CreatedAt)
		number(f, "updated_at", &e.UpdatedAt)
		text(f, "name", &e.Name)
		document(f, "settings", &e.Settings, false)
		blob(f, "sealed", &e.Sealed)
	})
)

func walkEndpointHealth(f *fields, e *core.Endpoint) {
	number(f, "env", &e.Env)
	number(f, "id", &e.Key)
	flags(f, "health", &e.Down, &e.Failing)
	number(f, "streak", &e.Streak)
}

var environments = newTable("environments", 1, func(f *fields, e *core.Environment) {
	number(f, "id", &e.Key)
	text(f, "name", &e.Name)
	number(f, "organization", &e.Organization.Key)
	text(f, "organization_name", &e.Organization.Name)
	number(f, "project", &e.Project.Key)
	text(f, "project_name", &e.Project.Name)
	number(f, "alert_endpoint", &e.AlertEndpoint)
	number(f, "created_at", &e.CreatedAt)
	document(f, "alerts", &e.Alerts, len(e.Alerts) == 0)
})

var apiKeys = newTable("api_keys", 1, func(f *fields, k *core.APIKey) {
	number(f, "id", &k.Key)
	number(f, "env", &k.Env)
	blob(f, "hash", &k.Hash)
	text(f, "name", &k.Name)
	document(f, "scopes", &k.Scopes, false)
	flags(f, "operator", &k.Operator)
	number(f, "max_per_second", &k.MaxPerSecond)
	number(f, "created_by", &k.CreatedBy)
	number(f, "created_at", &k.CreatedAt)
	number(f, "expires_at", &k.ExpiresAt)
	number(f, "revoked_at", &k.RevokedAt)
	document(f, "sign_outs", &k.SignOuts, len(k.SignOuts) == 0)
})

type tagRow struct{ env, tag, owner core.Key }

var tags = newTable("tags", 3, func(f *fields, t *tagRow) {
	number(f, "env", &t.env)
	number(f, "tag", &t.tag)
	number(f, "owner", &t.owner)
})

type settingRow struct {
	id    Setting
	value []byte
}

var settings = newTable("settings", 1, func(f *fields, s *settingRow) {
	number(f, "id", &s.id)
	blob(f, "value", &s.value)
})
