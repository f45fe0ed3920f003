package model

// The states of occurrences. Cancelled is one too.
const (
	Planned        = "planned"
	Due            = "due"
	Dispatching    = "dispatching"
	RetryWait      = "retry_wait"
	Ambiguous      = "ambiguous"
	Succeeded      = "succeeded"
	TerminalFailed = "terminal_failed"
	SkippedStale   = "skipped_stale"
)

// Failed is an outcome of attempts, as are Succeeded and Ambiguous.
const Failed = "failed"

// Occurrence is one planned firing of a schedule.
type Occurrence struct {
	ID            string  `json:"id"`
	Schedule      string  `json:"schedule"`
	Endpoint      string  `json:"endpoint"`
	PlannedFor    Time    `json:"plannedFor"`
	State         string  `json:"state" enum:"planned,due,dispatching,retry_wait,ambiguous,succeeded,terminal_failed,cancelled,skipped_stale"`
	Attempts      int     `json:"attempts" doc:"How many have started."`
	Redelivery    int     `json:"redelivery"`
	NextAttemptAt *Time   `json:"nextAttemptAt"`
	FinishedAt    *Time   `json:"finishedAt"`
	Reason        *string `json:"reason" doc:"Why it waits (slot, rate_limit, paused, endpoint_paused, endpoint_down, overlap, acknowledgement) or why it ended (max_attempts, retry_window, expired, gone, retry_never, missed, paused, overlap, cancelled, schedule_cancelled, replanned)."`
	LastError     *string `json:"lastError"`
	SkippedCount  int     `json:"skippedCount,omitzero" doc:"How many runs, from plannedFor on, a skipped_stale occurrence stands for."`
}

// OccurrenceResult wraps one occurrence.
type OccurrenceResult struct {
	Occurrence Occurrence `json:"occurrence"`
}

// OccurrenceFilter selects occurrences. Every field that is set must match; a
// range includes its start and leaves out its end.
type OccurrenceFilter struct {
	Schedule      string `json:"schedule,omitzero" doc:"A schedule id."`
	Endpoint      string `json:"endpoint,omitzero" doc:"An endpoint id."`
	State         string `json:"state,omitzero" enum:"planned,due,dispatching,retry_wait,ambiguous,succeeded,terminal_failed,cancelled,skipped_stale"`
	PlannedSince  string `json:"plannedSince,omitzero" doc:"Planned at or after this instant."`
	PlannedUntil  string `json:"plannedUntil,omitzero" doc:"Planned before this instant."`
	FinishedSince string `json:"finishedSince,omitzero" doc:"Finished at or after this instant."`
	FinishedUntil string `json:"finishedUntil,omitzero" doc:"Finished before this instant."`
}

// OccurrenceQuery asks for a page of occurrences.
type OccurrenceQuery struct {
	OccurrenceFilter
	Paging
}

// OccurrenceBulk applies one action to up to 10,000 occurrences.
type OccurrenceBulk struct {
	Action string           `json:"action" enum:"redeliver,cancel"`
	Filter OccurrenceFilter `json:"filter" doc:"At least one field. To redeliver, it needs state."`
	DryRun bool             `json:"dryRun,omitzero" doc:"Count, and change nothing."`
	Cursor string           `json:"cursor,omitzero"`
}

// Redelivery orders a finished occurrence to be sent again.
type Redelivery struct {
	Redelivery *int `json:"redelivery,omitzero" minimum:"1" doc:"Order exactly this number, so that repeating the call orders nothing more."`
}

// Attempt is one HTTP request for an occurrence.
type Attempt struct {
	ID             string  `json:"id" doc:"The delivery id."`
	Occurrence     string  `json:"occurrence"`
	Schedule       string  `json:"schedule"`
	Endpoint       string  `json:"endpoint"`
	Number         int     `json:"number"`
	Redelivery     int     `json:"redelivery"`
	StartedAt      Time    `json:"startedAt"`
	DurationMs     int     `json:"durationMs"`
	LatenessMs     *int    `json:"latenessMs" doc:"How long after plannedFor a first attempt started."`
	Outcome        string  `json:"outcome" enum:"succeeded,failed,ambiguous"`
	ResponseStatus *int    `json:"responseStatus"`
	Error          *string `json:"error"`
	ResponseBody   *string `json:"responseBody" doc:"The first 4 KiB, on a failure."`
}

// AttemptResult wraps one attempt.
type AttemptResult struct {
	Attempt Attempt `json:"attempt"`
}

// FeedQuery asks for the attempts that were recorded after a cursor.
type FeedQuery struct {
	After    string `json:"after,omitzero" doc:"The nextCursor of the call before, or an instant, or now. Without it the feed starts at the oldest attempt."`
	Endpoint string `json:"endpoint,omitzero" doc:"An endpoint id."`
	Limit    *int   `json:"limit,omitzero" minimum:"1" maximum:"500" doc:"Items in a page: 50 unless given."`
}

// Feed is a stretch of attempts, oldest first.
type Feed struct {
	Items      []Attempt `json:"items"`
	NextCursor string    `json:"nextCursor" doc:"Always present: send it as after to follow on."`
}

// Acknowledgement is a receiver's word on long work that it answered with 202.
type Acknowledgement struct {
	Outcome string `json:"outcome" enum:"succeeded,failed,extend"`
}
