package api_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/bide-dev/bide/internal/servertest"
	"github.com/bide-dev/bide/model"
)

func TestRetries(t *testing.T) {
	scenarios(t, answersDecideWhatFollows, delaysDoubleUpToABound, retryAfterIsHonouredUpToABound, pausesAreLeftOutOfTheWindow, breakerSavesAttempts)
}

func outcome(a model.Attempt) string { return a.Outcome }

func answersDecideWhatFollows(u *user) {
	for _, row := range []struct {
		answer servertest.Answer
		want   string
	}{
		{servertest.Status(http.StatusAccepted), "succeeded"},
		{servertest.Status(http.StatusOK, "Bide-Retry", "never"), "succeeded"},
		{servertest.Status(http.StatusGone), "terminal_failed gone"},
		{servertest.Status(http.StatusBadRequest, "Bide-Retry", "never"), "terminal_failed retry_never"},
		{servertest.Status(http.StatusNotFound), "retry_wait"},
		{servertest.Status(http.StatusFound, "Location", "/"), "retry_wait"},
		{func(http.ResponseWriter, *http.Request, servertest.Callback) { panic(http.ErrAbortHandler) }, "ambiguous"},
	} {
		u.sink.Answer(row.answer)
		s := u.create(now, slowRetry)
		u.settle()
		u.history(s, row.want)
	}
}

// waits checks that the next attempt is due in the given time, less up to a fifth, and moves the clock there.
func (u *user) waits(s model.ScheduleResult, least, most time.Duration) {
	u.Helper()
	present := u.settle()
	attempts := u.attempts(s)
	next := u.read(s).Occurrence.NextAttemptAt.Time
	if next.Sub(attempts[len(attempts)-1].StartedAt.Time) < least || next.Sub(present) > most {
		u.Errorf("attempt %d is %v ahead, want %v to %v", len(attempts)+1, next.Sub(present), least, most)
	}
	u.advance(next.Sub(present) + time.Second)
}

func delaysDoubleUpToABound(u *user) {
	u.configure(`"retry":{"initialSeconds":600,"maxSeconds":3000}`)
	u.answer(http.StatusInternalServerError)
	s := u.create(now, `"retry":{"maxAttempts":5}`)
	for _, minutes := range []time.Duration{10, 20, 40, 50} {
		u.waits(s, minutes*48*time.Second, minutes*time.Minute)
	}
	u.history(s, "terminal_failed max_attempts")
	equal(u, "attempts", len(u.sink.Calls()), 5)
}

func retryAfterIsHonouredUpToABound(u *user) {
	u.answer(http.StatusTooManyRequests, "Retry-After", "1200")
	s := u.create(now)
	u.settle()
	u.answer(http.StatusTooManyRequests, "Retry-After", "999999")
	u.waits(s, 20*time.Minute, 20*time.Minute)
	u.waits(s, time.Hour, time.Hour)
}

func pausesAreLeftOutOfTheWindow(u *user) {
	u.answer(http.StatusInternalServerError)
	s := u.create(now, `"retry":{"initialSeconds":3600,"maxSeconds":3600,"forSeconds":14400}`)
	u.settle()
	u.do("pause", s)
	u.advance(day)
	u.hold(day)
	u.do("resume", s)
	u.settle()
	u.hold(day)
	u.advance(150 * time.Minute)
	u.history(s, "retry_wait")
	u.advance(90 * time.Minute)
	u.history(s, "terminal_failed retry_window")
}

func breakerSavesAttempts(u *user) {
	u.configure(`"maxConcurrency":1,"retry":{"initialSeconds":3600}`)
	u.answer(http.StatusServiceUnavailable)
	u.createMany(100, now)
	u.settle()
	equal(u, "the endpoint", []any{u.readEndpoint().Health, u.readEndpoint().Version}, []any{model.Down, 2})
	equal(u, "endpoints that are down", len(servertest.List[model.Endpoint](u.api, "/v1/endpoints?health=down")), 1)
	u.advance(5 * time.Minute)
	probed, waiting := map[string]bool{}, u.occurrences("state=due")
	for _, call := range u.sink.Calls() {
		probed[call.OccurrenceID] = true
	}
	if n := len(u.sink.Calls()); n < 30 || n > 40 || len(probed) != n || brief(waiting[0]) != "due endpoint_down" {
		u.Errorf("%d attempts went to %d occurrences, and the rest are %s", n, len(probed), brief(waiting[0]))
	}
	u.answer(http.StatusOK)
	u.advance(70 * time.Minute)
	equal(u, "once it is back", []any{u.readEndpoint().Health, len(u.occurrences("state=succeeded"))}, []any{model.Up, 100})
}
