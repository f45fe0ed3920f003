package core

import (
	"cmp"

	"github.com/bide-dev/bide/model"
)

// Retry is a retry policy in seconds. In an override, 0 leaves a member to the endpoint.
type Retry struct {
	Initial  int `json:"initial,omitzero"`
	Max      int `json:"max,omitzero"`
	Attempts int `json:"attempts,omitzero"`
	For      int `json:"for,omitzero"`
}

var defaultRetry = Retry{Initial: 2, Max: 3600, Attempts: 100, For: 259_200}

// Over fills in from base the members that r lacks. A bound on delays that r
// sets alone moves the other out of its way.
func (r Retry) Over(base Retry) Retry {
	return Retry{
		Initial:  cmp.Or(r.Initial, min(base.Initial, cmp.Or(r.Max, base.Initial))),
		Max:      cmp.Or(r.Max, max(base.Max, r.Initial)),
		Attempts: cmp.Or(r.Attempts, base.Attempts),
		For:      cmp.Or(r.For, base.For),
	}
}

// delay is the wait after a number of failures. Jitter only shortens it, so Max is a true bound.
func (r Retry) delay(failures int, retryAfter Millis, seed Key) Millis {
	longest := Millis(r.Max) * Second
	backoff := min(Millis(r.Initial)*Second<<min(failures-1, 24), longest)
	backoff -= backoff * int64(scramble(seed)%201) / 1000
	return max(backoff, min(retryAfter, longest))
}

func (c *Checker) retry(in *model.Retry) Retry {
	if in == nil {
		return Retry{}
	}
	r := Retry{
		Initial:  c.Number("body.retry.initialSeconds", in.InitialSeconds, 0, 1, MaxSeconds),
		Max:      c.Number("body.retry.maxSeconds", in.MaxSeconds, 0, 1, MaxSeconds),
		Attempts: c.Number("body.retry.maxAttempts", in.MaxAttempts, 0, 1, maxCount),
		For:      c.Number("body.retry.forSeconds", in.ForSeconds, 0, 1, MaxSeconds),
	}
	if r.Max != 0 && r.Max < r.Initial {
		c.Note(Invalid("body.retry.maxSeconds", "must be at least initialSeconds"))
	}
	return r
}

func (r Retry) view() *model.Retry {
	if r == (Retry{}) {
		return nil
	}
	return &model.Retry{InitialSeconds: optional(r.Initial), MaxSeconds: optional(r.Max), MaxAttempts: optional(r.Attempts), ForSeconds: optional(r.For)}
}

// Pauses adds up the time that a schedule or an endpoint has spent paused, which retry windows leave out.
type Pauses struct {
	// Since is when the present pause began, if there is one.
	Since  Millis `json:"since,omitzero"`
	Before Millis `json:"before,omitzero"`
}

func (p Pauses) total(now Millis) Millis {
	if p.Since == 0 {
		return p.Before
	}
	return p.Before + max(now-p.Since, 0)
}

func (p *Pauses) end(now Millis) { *p = Pauses{Before: p.total(now)} }
