package client

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/bide-dev/bide/model"
)

var (
	// ErrNoAnswer means that the request may or may not have been carried out.
	ErrNoAnswer = errors.New("no answer")
	// ErrUnexpectedResponse means that something other than Bide's API answered.
	ErrUnexpectedResponse = errors.New("unexpected response")
)

// Error is a call that was sent, or tried, and failed.
type Error struct {
	Operation string
	// Err is a *model.Problem if Bide refused. Otherwise it wraps ErrNoAnswer,
	// ErrUnexpectedResponse or the context's error.
	Err error
	// Response is the last try's. Its Status is 0 if there was none.
	Response Response
	// IdempotencyKey is that of a create or a batch. Repeating the call with it makes nothing twice.
	IdempotencyKey string
}

func (e *Error) Error() string { return e.Operation + ": " + e.Err.Error() }

func (e *Error) Unwrap() error { return e.Err }

// Code is the code of the refusal in err, or empty if it holds none.
func Code(err error) model.Code {
	if problem, ok := errors.AsType[*model.Problem](err); ok {
		return problem.Code
	}
	return ""
}

// RetryAfter is how long the server asked its caller to wait, or 0.
func (r Response) RetryAfter() time.Duration {
	text := r.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(text, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(text); err == nil {
		return max(time.Until(date), 0)
	}
	return 0
}

// failure is nil if the answer is a success of Bide's.
func (r Response) failure() error {
	if r.Status == http.StatusNoContent || (r.Status/100 == 2 && isJSON(r.Header)) {
		return nil
	}
	var problem model.Problem
	if r.Status >= 400 && json.Unmarshal(r.Body, &problem) == nil && problem.Code != "" && problem.Detail != "" {
		return &problem
	}
	switch r.Status {
	case http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return fmt.Errorf("%w: a proxy answered %d in Bide's place", ErrNoAnswer, r.Status)
	}
	return fmt.Errorf("%w: a %d came from something other than Bide's API; check the URL", ErrUnexpectedResponse, r.Status)
}

func isJSON(header http.Header) bool {
	return strings.HasPrefix(header.Get("Content-Type"), "application/json")
}
