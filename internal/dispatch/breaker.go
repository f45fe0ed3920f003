package dispatch

import (
	"math"
	"net/http"

	"github.com/bide-dev/bide/internal/core"
)

const (
	firstProbe   = core.Second
	longestProbe = 29 * core.Second // With the time a claim takes, still within 30 s.
)

// breaker follows an endpoint's answers.
type breaker struct {
	core.Health
	// failures and unanswered are the present streaks: of any failure, and of those that say the endpoint is down.
	failures, unanswered int
	probeAt, probeWait   core.Millis
	// ramp, unless 0, bounds the concurrency of an endpoint that has just come up. Each answer raises it.
	ramp int
}

func (b *breaker) observe(r *core.Result, now core.Millis) {
	if r.Excused {
		return
	}
	if b.failures++; r.Outcome == core.SucceededAttempt {
		b.failures, b.Failing = 0, false
	}
	// Where acknowledgements have the last word, the endpoint's stored Streak raises the alert.
	b.Failing = b.Failing || (b.failures >= core.LongStreak && !r.AckOffered)
	switch r.Status {
	case 0, http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		if b.unanswered++; b.unanswered >= core.LongStreak && !b.Down {
			b.Down, b.probeWait, b.probeAt = true, firstProbe, now+firstProbe
		}
	default:
		if b.Down || b.ramp != 0 {
			b.ramp++
		}
		b.unanswered, b.Down = 0, false
	}
}

// limit bounds the attempts in flight.
func (b *breaker) limit() int {
	switch {
	case b.Down:
		return 1
	case b.ramp != 0:
		return b.ramp
	}
	return math.MaxInt
}

// opensAt is the earliest that the next attempt may start.
func (b *breaker) opensAt(now core.Millis) core.Millis {
	if !b.Down {
		return 0
	}
	b.probeAt = min(b.probeAt, now+longestProbe) // The clock may have stepped back.
	return b.probeAt
}

// started notes that attempts have gone out.
func (b *breaker) started(now core.Millis) {
	if b.Down {
		b.probeWait = min(max(2*b.probeWait, firstProbe), longestProbe)
		b.probeAt, b.ramp = now+b.probeWait, 0
	}
}
