package core

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/bide-dev/bide/model"
	"github.com/bide-dev/bide/signature"
)

const (
	maxURLBytes    = 4096
	maxHeaders     = 32
	maxHeaderBytes = 16 << 10
)

// Endpoint says where callbacks go, how they are signed, and how fast.
type Endpoint struct {
	Ref
	CreatedBy            Key
	Status               Status
	Version              int
	CreatedAt, UpdatedAt Millis
	Health
	// Streak counts failures in a row, up to LongStreak, where acknowledgements tell of them. Those come to any node.
	Streak int
	Settings
	// Sealed is its Secrets, encrypted.
	Sealed []byte
}

// Health is what the dispatcher has found. It does not move the version.
type Health struct {
	// Down is set while the breaker is open.
	Down bool
	// Failing is set from an endpoint.failing alert until the next success.
	Failing bool
}

// Settings is the part of an endpoint that no query looks into. Lengths of time are in seconds.
type Settings struct {
	URL               string            `json:"url"`
	Name              string            `json:"name,omitzero"`
	Labels            map[string]string `json:"labels,omitzero"`
	Method            string            `json:"method"`
	BodyMode          string            `json:"bodyMode"`
	Headers           map[string]string `json:"headers,omitzero"`
	SecretHeaderNames []string          `json:"secretHeaderNames,omitzero"`
	SignatureHeader   string            `json:"signatureHeader"`
	Timeout           int               `json:"timeout"`
	Retry             Retry             `json:"retry"`
	MaxConcurrency    int               `json:"maxConcurrency"`
	MaxPerSecond      int               `json:"maxPerSecond,omitzero"`
	AckTimeout        int               `json:"ackTimeout,omitzero"`
	Pauses            Pauses            `json:"pauses,omitzero"`
}

// ParseEndpoint checks an endpoint's fields. What HTTP and the destination guard allow is for the caller to check.
func ParseEndpoint(in *model.EndpointInput) (Settings, error) {
	var c Checker
	s := Settings{
		URL:               c.Required("body.url", strings.TrimSpace(in.URL)),
		Name:              c.Name("body.name", in.Name),
		Labels:            c.labels(in.Labels),
		Method:            c.Choice("body.method", in.Method, "POST", "POST", "PUT", "PATCH", "DELETE", "GET"),
		BodyMode:          c.Choice("body.bodyMode", in.BodyMode, "envelope", "envelope", "direct"),
		Headers:           in.Headers,
		SecretHeaderNames: slices.Sorted(maps.Keys(in.SecretHeaders)),
		SignatureHeader:   cmp.Or(c.Name("body.signatureHeader", in.SignatureHeader), signature.Header),
		Timeout:           c.Number("body.timeoutSeconds", in.TimeoutSeconds, 30, 1, 900),
		Retry:             c.retry(in.Retry).Over(defaultRetry),
		MaxConcurrency:    c.Number("body.maxConcurrency", in.MaxConcurrency, 64, 1, 10_000),
		MaxPerSecond:      c.Number("body.maxPerSecond", in.MaxPerSecond, 0, 1, 1_000_000),
		AckTimeout:        c.Number("body.ackTimeoutSeconds", in.AckTimeoutSeconds, 0, 1, MaxSeconds),
	}
	if len(s.URL) > maxURLBytes {
		c.Note(Invalid("body.url", "may be at most %d bytes", maxURLBytes))
	}
	c.headers(in)
	return s, c.Err
}

func (c *Checker) headers(in *model.EndpointInput) {
	if len(in.Headers)+len(in.SecretHeaders) > maxHeaders {
		c.Note(Invalid("body.headers", "and secretHeaders may hold at most %d headers together", maxHeaders))
		return
	}
	size := 0
	for _, headers := range []map[string]string{in.Headers, in.SecretHeaders} {
		for name, value := range headers {
			size += len(name) + len(value)
		}
	}
	if size > maxHeaderBytes {
		c.Note(Invalid("body.headers", "and secretHeaders may be at most 16 KiB together"))
	}
}

// NewEndpoint makes an endpoint, whose secrets the caller has yet to seal.
func (t *Turn) NewEndpoint(env, by Key, settings Settings) *Endpoint {
	return &Endpoint{Ref: Ref{env, t.NewKey()}, CreatedBy: by, Version: 1, CreatedAt: t.Now, UpdatedAt: t.Now, Settings: settings}
}

// Amend records a caller's change.
func (e *Endpoint) Amend(now Millis) { e.Version, e.UpdatedAt = e.Version+1, now }

// SetStatus pauses or resumes the endpoint.
func (e *Endpoint) SetStatus(status Status, now Millis) {
	if e.Status == status {
		return
	}
	e.Pauses.end(now)
	if e.Status = status; status == Paused {
		e.Pauses.Since = now
	}
	e.Amend(now)
}

// Reconfigure replaces the settings.
func (e *Endpoint) Reconfigure(settings Settings, now Millis) {
	settings.Pauses = e.Pauses
	e.Settings = settings
	e.Amend(now)
}
