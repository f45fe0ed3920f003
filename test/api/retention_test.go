package api_test

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/store"
)

func TestRetention(t *testing.T) {
	scenarios(t, finishedRecordsGo, unfinishedRecordsStay, longHistoryIsErasedInSteps, manyAttemptsGoInSteps)
}

// leftNothing looks in the store itself for what no list would show. An endpoint has one tag, for its URL.
func (u *user) leftNothing() {
	u.Helper()
	equal(u, "reading", u.api.Store.Engine.Read(context.Background(), func(c store.Conn) error {
		for _, rows := range []string{
			"schedules WHERE env = $1", "occurrences WHERE env = $1", "attempts WHERE env = $1",
			"tags WHERE env = $1 AND owner NOT IN (SELECT id FROM endpoints)", "payloads WHERE schedule > $1",
		} {
			c.Query("SELECT count(*) FROM "+rows, func(_ int, row []store.Value) { equal(u, rows, row[0].Int, 0) }, []any{core.EnvironmentID.Parse(u.env)})
		}
		return nil
	}), nil)
}

func finishedRecordsGo(u *user) {
	once, recurring := u.create(now, `"data":1,"name":"n"`), u.create(hourly, `"maxRuns":2,"data":2,"labels":{"a":"b"}`)
	u.do("cancel", u.create(`"everySeconds":31536000,"data":3`))
	u.advance(90 * time.Minute)
	u.patch(recurring, `"data":4,`+member("endpoint", u.addEndpoint(u.sink, "").Endpoint.ID))
	u.advance(29 * day)
	u.history(once, "succeeded")
	u.advance(2 * day)
	u.leftNothing()
}

func unfinishedRecordsStay(u *user) {
	paused, monthly := u.do("pause", u.create(inAnHour, `"data":1`)), u.create(`"everySeconds":1728000,"data":2`)
	u.advance(21 * day)
	u.answer(http.StatusGone)
	u.advance(20 * day)
	failed := u.occurrences("state=terminal_failed")[0]
	u.patch(monthly, `"data":3`)
	u.answer(http.StatusOK)
	u.advance(25 * day)
	u.history(monthly, "terminal_failed gone", "succeeded", "planned")
	must[any](u, "POST /v1/occurrences/"+failed.ID+"/redeliver", nil)
	u.settle()
	u.do("resume", paused)
	u.settle()
	u.received("2", "2", "3", "2", "1")
}

func longHistoryIsErasedInSteps(u *user) {
	s := u.create(`"everySeconds":60,"catchUp":"all","maxRuns":520,"data":1`)
	u.hold(day)
	equal(u, "runs", len(u.sink.Calls()), 520)
	must[any](u, "DELETE "+at(s), nil)
	u.leftNothing()
}

func manyAttemptsGoInSteps(u *user) {
	u.answer(http.StatusInternalServerError)
	const often = `"retry":{"maxSeconds":1,"maxAttempts":120}`
	erased, purged := u.create(now, often), u.create(now, often)
	u.advance(time.Hour)
	equal(u, "deleting", u.api.Call("DELETE "+at(erased), nil).Status, http.StatusNoContent)
	equal(u, "the other's attempts", len(u.attempts(purged)), 120)
	u.advance(31 * day)
	u.leftNothing()
}
