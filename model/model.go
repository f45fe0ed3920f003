// Package model holds the bodies of Bide's API. The server, the OpenAPI file and
// the Go client all come from these types.
//
// In a request, a zero value leaves the field out. A map that is empty but not nil
// is sent, and in an update removes every entry.
package model

import (
	"fmt"
	"time"
)

// Time is an instant. It is written in UTC with exactly three decimals.
type Time struct{ time.Time }

// MarshalJSON implements json.Marshaler.
func (t Time) MarshalJSON() ([]byte, error) {
	return append(t.appendTo(append(make([]byte, 0, 26), '"')), '"'), nil
}

func (t Time) String() string { return string(t.appendTo(nil)) }

// appendTo adds the decimals by hand: only time.RFC3339 itself has a fast path.
func (t Time) appendTo(b []byte) []byte {
	b = t.UTC().AppendFormat(b, time.RFC3339)
	ms := t.Nanosecond() / 1e6
	return append(b[:len(b)-1], '.', byte('0'+ms/100), byte('0'+ms/10%10), byte('0'+ms%10), 'Z')
}

// Paging is the part of a query that every list shares.
type Paging struct {
	Limit  *int   `json:"limit,omitzero" minimum:"1" maximum:"500" doc:"Items in a page: 50 unless given."`
	Cursor string `json:"cursor,omitzero" doc:"The nextCursor of the page before."`
}

// Page is one page of a list. A short or empty page may still carry a cursor.
type Page[T any] struct {
	Items      []T     `json:"items"`
	NextCursor *string `json:"nextCursor" doc:"Null on the last page."`
}

// Code says why a request was refused.
type Code string

// The codes of refusals.
const (
	InvalidRequest       Code = "invalid_request"
	DestinationForbidden Code = "destination_forbidden"
	Unauthenticated      Code = "unauthenticated"
	Forbidden            Code = "forbidden"
	NotFound             Code = "not_found"
	MethodNotAllowed     Code = "method_not_allowed"
	VersionConflict      Code = "version_conflict"
	StateConflict        Code = "state_conflict"
	NameTaken            Code = "name_taken"
	PayloadTooLarge      Code = "payload_too_large"
	IdempotencyMismatch  Code = "idempotency_mismatch"
	RateLimited          Code = "rate_limited"
	Internal             Code = "internal"
	ServiceUnavailable   Code = "service_unavailable"
)

// Problem is a refusal, as RFC 9457 lays it out.
type Problem struct {
	Title  string       `json:"title"`
	Status int          `json:"status"`
	Code   Code         `json:"code" enum:"invalid_request,destination_forbidden,unauthenticated,forbidden,not_found,method_not_allowed,version_conflict,state_conflict,name_taken,payload_too_large,idempotency_mismatch,rate_limited,internal,service_unavailable"`
	Detail string       `json:"detail" doc:"What to change."`
	Errors []FieldError `json:"errors,omitzero"`
}

// FieldError names one field of a refused request.
type FieldError struct {
	Location string `json:"location" example:"body.delaySeconds"`
	Message  string `json:"message"`
}

func (p *Problem) Error() string { return fmt.Sprintf("%s: %s", p.Code, p.Detail) }

// Retry is a retry policy. Delays double from initialSeconds up to maxSeconds,
// less up to 20% of jitter, until either bound is reached.
type Retry struct {
	InitialSeconds *int `json:"initialSeconds,omitzero" doc:"The first delay. Default 2."`
	MaxSeconds     *int `json:"maxSeconds,omitzero" doc:"The longest delay. Default 3600."`
	MaxAttempts    *int `json:"maxAttempts,omitzero" doc:"Default 100."`
	ForSeconds     *int `json:"forSeconds,omitzero" doc:"How long to keep trying after the first attempt, pauses left out. Default 259200."`
}

// BulkResult reports one call of a bulk action.
type BulkResult struct {
	Matched    int     `json:"matched" doc:"How many fit the filter."`
	Changed    int     `json:"changed" doc:"How many of those the action changed; 0 in a dry run."`
	NextCursor *string `json:"nextCursor" doc:"Send it as cursor to go on. Null when all are done."`
}

// Clock is the time by the movable clock of `bide dev`.
type Clock struct {
	Now Time `json:"now"`
}

// ClockAdvance moves the clock of `bide dev`.
type ClockAdvance struct {
	AdvanceSeconds int `json:"advanceSeconds" minimum:"0" maximum:"158000000"`
}
