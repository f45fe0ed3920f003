package dispatch

import (
	"math"
	"slices"
	"testing"

	"github.com/bide-dev/bide/internal/core"
)

// answers makes results with one status, which is 0 for no answer.
func answers(n, status int) []core.Result {
	r := core.Result{Report: core.Report{Status: status, Outcome: core.FailedAttempt}}
	if status/100 == 2 {
		r.Outcome = core.SucceededAttempt
	}
	return slices.Repeat([]core.Result{r}, n)
}

func breakerAfter(results []core.Result) *breaker {
	var b breaker
	for i := range results {
		b.observe(&results[i], epoch)
	}
	return &b
}

func TestBreakerFollowsAnswers(t *testing.T) {
	excused := slices.Repeat([]core.Result{{Report: core.Report{Outcome: core.AmbiguousAttempt}, Excused: true}}, 50)
	down := core.Health{Down: true, Failing: true}
	for _, tc := range []struct {
		name      string
		results   []core.Result
		want      core.Health
		wantLimit int
	}{
		{"19 without an answer change nothing", answers(19, 0), core.Health{}, math.MaxInt},
		{"20 take it down", answers(20, 0), down, 1},
		{"so do 429, 502, 503 and 504", slices.Concat(answers(5, 429), answers(5, 502), answers(5, 503), answers(5, 504)), down, 1},
		{"500s are failing, but up", answers(20, 500), core.Health{Failing: true}, math.MaxInt},
		{"a success ends a streak", slices.Concat(answers(19, 0), answers(1, 200), answers(19, 0)), core.Health{}, math.MaxInt},
		{"Bide's own interruptions do not count", excused, core.Health{}, math.MaxInt},
		{"nor do they end a streak", slices.Concat(answers(19, 0), excused, answers(1, 0)), down, 1},
		{"any other answer brings it up", slices.Concat(answers(20, 0), answers(1, 404)), core.Health{Failing: true}, 1},
		{"each answer after that adds a slot", slices.Concat(answers(20, 0), answers(8, 200)), core.Health{}, 8},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if b := breakerAfter(tc.results); b.Health != tc.want || b.limit() != tc.wantLimit {
				t.Errorf("it is %+v with limit %d, want %+v with %d", b.Health, b.limit(), tc.want, tc.wantLimit)
			}
		})
	}
}

func TestProbesSpreadOutUpToHalfAMinute(t *testing.T) {
	b, now := breakerAfter(answers(20, 0)), epoch
	var waits []core.Millis
	for range 7 {
		at := b.opensAt(now)
		waits, now = append(waits, (at-now)/core.Second), at
		b.started(now)
		b.observe(&answers(1, 0)[0], now)
	}
	if want := []core.Millis{1, 2, 4, 8, 16, 29, 29}; !slices.Equal(waits, want) {
		t.Errorf("the probes were %v seconds apart, want %v", waits, want)
	}
	if now -= 60 * core.Minute; b.opensAt(now)-now > 30*core.Second {
		t.Errorf("after the clock stepped back, the next probe is %d ms away", b.opensAt(now)-now)
	}
}
