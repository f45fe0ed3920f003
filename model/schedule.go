package model

import "encoding/json"

// The statuses of schedules. Endpoints have the first two.
const (
	Active    = "active"
	Paused    = "paused"
	Cancelled = "cancelled"
	Completed = "completed"
)

// Trigger says when a schedule fires. It has exactly one of DelaySeconds, At,
// EverySeconds and Cron; the bounds and the jitter go with the last two.
type Trigger struct {
	DelaySeconds  *int   `json:"delaySeconds,omitzero" minimum:"0" maximum:"158000000" doc:"Fire once, this long from now."`
	At            string `json:"at,omitzero" doc:"Fire once, at this RFC 3339 instant. Without an offset it needs timeZone."`
	EverySeconds  *int   `json:"everySeconds,omitzero" minimum:"1" maximum:"158000000" doc:"Fire at this interval, first at startAt or else one interval from now."`
	Cron          string `json:"cron,omitzero" doc:"Fire by this cron expression: five fields, or six with leading seconds."`
	TimeZone      string `json:"timeZone,omitzero" doc:"The IANA zone of cron (default UTC), and of instants without an offset."`
	StartAt       string `json:"startAt,omitzero" doc:"No run is planned before this instant."`
	EndAt         string `json:"endAt,omitzero" doc:"No run is planned after this instant."`
	MaxRuns       *int   `json:"maxRuns,omitzero" minimum:"1" doc:"Complete after this many runs. Skipped runs do not count."`
	JitterSeconds *int   `json:"jitterSeconds,omitzero" minimum:"0" maximum:"86400" doc:"Delay every run by a stable offset of up to this much."`
}

// ScheduleInput defines a schedule. It has exactly one of Endpoint and URL. In an
// update, only the fields that are present change.
type ScheduleInput struct {
	Trigger
	Endpoint            string            `json:"endpoint,omitzero" doc:"The id of the endpoint to call."`
	URL                 string            `json:"url,omitzero" doc:"Call the oldest endpoint with this URL, which is created if there is none."`
	Data                json.RawMessage   `json:"data,omitzero" doc:"Any JSON value up to 256 KiB. It reaches the receiver as written."`
	Name                string            `json:"name,omitzero" doc:"Unique among active and paused schedules."`
	Labels              map[string]string `json:"labels,omitzero" doc:"Up to 16 pairs to find it by."`
	Retry               *Retry            `json:"retry,omitzero" doc:"Overrides the endpoint's policy, member by member."`
	ExpiresAfterSeconds *int              `json:"expiresAfterSeconds,omitzero" minimum:"1" doc:"No attempt starts later than this after plannedFor."`
	CatchUp             string            `json:"catchUp,omitzero" enum:"latest,all,none" doc:"Which missed runs to make up. Default latest."`
	GraceSeconds        *int              `json:"graceSeconds,omitzero" minimum:"1" doc:"A run that has not started this long after its time is missed. Default 60."`
	Overlap             string            `json:"overlap,omitzero" enum:"allow,skip,queue" doc:"What to do while the run before is unfinished. Default allow."`
}

// Schedule says when to call, and with what data.
type Schedule struct {
	ID                  string            `json:"id"`
	Endpoint            string            `json:"endpoint"`
	Status              string            `json:"status" enum:"active,paused,cancelled,completed"`
	Version             int               `json:"version"`
	Name                *string           `json:"name"`
	Labels              map[string]string `json:"labels"`
	Recurrence          Recurrence        `json:"recurrence"`
	Data                json.RawMessage   `json:"data"`
	Retry               *Retry            `json:"retry,omitzero"`
	ExpiresAfterSeconds int               `json:"expiresAfterSeconds,omitzero"`
	CreatedAt           Time              `json:"createdAt"`
	UpdatedAt           Time              `json:"updatedAt"`
	CreatedBy           string            `json:"createdBy" doc:"The id of the API key that made it."`
}

// Recurrence is a schedule's trigger as Bide understood it.
type Recurrence struct {
	Kind          string `json:"kind" enum:"at,every,cron"`
	At            *Time  `json:"at,omitzero"`
	EverySeconds  int    `json:"everySeconds,omitzero"`
	Cron          string `json:"cron,omitzero"`
	TimeZone      string `json:"timeZone,omitzero"`
	Description   string `json:"description,omitzero" doc:"A recurring trigger in plain English."`
	StartAt       *Time  `json:"startAt,omitzero"`
	EndAt         *Time  `json:"endAt,omitzero"`
	MaxRuns       int    `json:"maxRuns,omitzero"`
	JitterSeconds int    `json:"jitterSeconds,omitzero"`
	CatchUp       string `json:"catchUp,omitzero" enum:"latest,all,none"`
	GraceSeconds  int    `json:"graceSeconds,omitzero"`
	Overlap       string `json:"overlap,omitzero" enum:"allow,skip,queue"`
}

// ScheduleResult is a schedule with its only occurrence or, if it recurs, the
// next one (the last when none is left).
type ScheduleResult struct {
	Schedule   Schedule   `json:"schedule"`
	Occurrence Occurrence `json:"occurrence"`
}

// ScheduleFilter selects schedules. Every field that is set must match.
type ScheduleFilter struct {
	Status    string   `json:"status,omitzero" enum:"active,paused,cancelled,completed"`
	Endpoint  string   `json:"endpoint,omitzero" doc:"An endpoint id."`
	Name      string   `json:"name,omitzero" doc:"The whole name."`
	Label     []string `json:"label,omitzero" doc:"key:value. With several, all must match."`
	CreatedBy string   `json:"createdBy,omitzero" doc:"The id of an API key."`
}

// ScheduleQuery asks for a page of schedules.
type ScheduleQuery struct {
	ScheduleFilter
	Paging
}

// ScheduleBulk applies one action to up to 10,000 schedules.
type ScheduleBulk struct {
	Action string         `json:"action" enum:"pause,resume,cancel,delete"`
	Filter ScheduleFilter `json:"filter" doc:"At least one field."`
	DryRun bool           `json:"dryRun,omitzero" doc:"Count, and change nothing."`
	Cursor string         `json:"cursor,omitzero"`
}

// Batch creates up to 1,000 schedules, each of which succeeds or fails alone.
type Batch struct {
	Items  []BatchItem `json:"items" maxItems:"1000"`
	Upsert bool        `json:"upsert,omitzero" doc:"Put the items that have a name."`
}

// BatchItem is one create in a batch.
type BatchItem struct {
	ScheduleInput
	IdempotencyKey string `json:"idempotencyKey,omitzero" doc:"Shares its receipts with schedules.create."`
}

// BatchResults has a result for each item, in order.
type BatchResults struct {
	Results []BatchResult `json:"results"`
}

// BatchResult has either a schedule and its occurrence, or an error.
type BatchResult struct {
	Status     int         `json:"status"`
	Schedule   *Schedule   `json:"schedule,omitzero"`
	Occurrence *Occurrence `json:"occurrence,omitzero"`
	Replayed   bool        `json:"replayed,omitzero"`
	Error      *Problem    `json:"error,omitzero"`
}

// PreviewInput asks when a trigger would fire.
type PreviewInput struct {
	Trigger
	After string `json:"after,omitzero" doc:"The instant to look from. Default now."`
	Count *int   `json:"count,omitzero" minimum:"1" maximum:"1000" doc:"Default 5."`
}

// Preview is a trigger's next times, before jitter.
type Preview struct {
	Next        []Time `json:"next"`
	Description string `json:"description"`
}
