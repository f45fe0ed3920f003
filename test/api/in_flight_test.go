package api_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/bide-dev/bide/internal/servertest"
	"github.com/bide-dev/bide/model"
)

// A success is recorded from the rows as its claim left them, unless they have changed since.
func TestChangesDuringAnAttempt(t *testing.T) {
	scenarios(t, aSuccessKeepsACancel, aSuccessKeepsAnUpdate, aCrowdOfSuccessesKeepsItsCancels, attemptsComeInPages)
}

func aSuccessKeepsACancel(u *user) {
	release := u.stall(http.StatusOK)
	s := u.create(now)
	u.sink.Wait(1)
	u.do("cancel", s)
	release()
	u.settle()
	u.history(s, "succeeded")
	equal(u, "the status", u.read(s).Schedule.Status, model.Cancelled)
}

func aSuccessKeepsAnUpdate(u *user) {
	release := u.stall(http.StatusOK)
	s := u.create(now)
	u.sink.Wait(1)
	other := u.addEndpoint(u.sink, "").Endpoint.ID
	u.patch(s, member("endpoint", other))
	release()
	u.settle()
	after := u.read(s).Schedule
	equal(u, "the schedule", []any{after.Status, after.Version, after.Endpoint}, []any{model.Completed, 3, other})
	equal(u, "the old endpoint's occurrences", len(u.occurrences("endpoint="+u.endpoint)), 1)
	equal(u, "the new endpoint's", len(u.occurrences("endpoint="+other)), 0)
}

// With a backlog behind them, PostgreSQL records these beside the next claims.
func aCrowdOfSuccessesKeepsItsCancels(u *user) {
	u.configure(`"maxConcurrency":200`)
	release := u.stall(http.StatusOK)
	for range 10 {
		u.createMany(19, now)
		u.create(now, `"labels":{"fate":"cancel"}`)
	}
	u.sink.Wait(200)
	u.createMany(800, now)
	equal(u, "the cancels", u.bulk("schedules", `"action":"cancel","filter":{"label":["fate:cancel"]}`).Changed, 10)
	release()
	u.settle()
	equal(u, "the callbacks", len(u.sink.Calls()), 1000)
	equal(u, "the successes", len(u.occurrences("state=succeeded")), 1000)
	for status, want := range map[string]int{model.Cancelled: 10, model.Completed: 990} {
		equal(u, status, len(servertest.List[model.Schedule](u.api, "/v1/schedules?limit=500&status="+status)), want)
	}
}

func attemptsComeInPages(u *user) {
	u.answer(http.StatusInternalServerError)
	s, another := u.create(now, `"retry":{"maxAttempts":5}`), u.create(now, `"retry":{"maxAttempts":5}`)
	u.advance(time.Hour)
	attempts := servertest.List[model.Attempt](u.api, runAt(s)+"/attempts?limit=2")
	equal(u, "the attempts", each(attempts, func(a model.Attempt) int { return a.Number }), []int{5, 4, 3, 2, 1})
	cursor := must[model.Page[model.Attempt]](u, "GET "+runAt(s)+"/attempts?limit=2", nil).NextCursor
	equal(u, "the attempts under another's cursor", len(must[model.Page[model.Attempt]](u, "GET "+runAt(another)+"/attempts?cursor="+*cursor, nil).Items), 0)
}
