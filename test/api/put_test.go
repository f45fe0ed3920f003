package api_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"testing"
	"time"

	"github.com/bide-dev/bide/internal/servertest"
	"github.com/bide-dev/bide/model"
)

func TestPut(t *testing.T) {
	scenarios(t, identicalPutChangesNothing, putKeepsPauseAndPhase, putWithADelayDebounces, attemptedOneShotGetsASuccessor,
		putAfterCancelCreates, putComparesWithTheLastToHaveTheName, racingPutsMakeOne)
}

const timerName = "tenant/7 é?"

func (u *user) put(wantStatus int, members ...string) (s model.ScheduleResult) {
	u.Helper()
	r := u.api.Call("PUT /v1/schedules/by-name/"+url.PathEscape(timerName), u.body(members...))
	if r.Status != wantStatus || json.Unmarshal(r.Body, &s) != nil {
		u.Fatalf("put %v: %d %s", members, r.Status, r.Body)
	}
	return s
}

func identicalPutChangesNothing(u *user) {
	when := member("at", instant(u.settle().Add(time.Hour)))
	s := u.put(http.StatusCreated, when, `"data":{"a":1,"b":2}`)
	equal(u, "the name", *s.Schedule.Name, timerName)
	equal(u, "while it waits", u.put(http.StatusOK, `"data":{"b":2, "a":1}`, when), s)
	u.advance(3 * day)
	equal(u, "once completed", u.put(http.StatusOK, when, `"data":{"a":1,"b":2}`), u.read(s))
	u.put(http.StatusCreated, member("at", instant(u.settle())), `"data":2`)
	u.settle()
	u.received(`{"a":1,"b":2}`, "2")
}

func putKeepsPauseAndPhase(u *user) {
	s := u.do("pause", u.put(http.StatusCreated, hourly, `"labels":{"a":"b"}`))
	u.advance(20 * time.Minute)
	got := u.put(http.StatusOK, hourly, `"data":2,"maxRuns":5`)
	equal(u, "after the put", []any{got.Schedule.Status, len(got.Schedule.Labels), got.Occurrence.ID}, []any{model.Paused, 0, s.Occurrence.ID})
	u.do("resume", s)
	u.advance(time.Hour)
	u.received("2")
}

func putWithADelayDebounces(u *user) {
	u.put(http.StatusCreated, inAnHour, `"data":0`)
	for i := range 3 {
		u.advance(50 * time.Minute)
		u.put(http.StatusOK, inAnHour, fmt.Sprint(`"data":`, i))
	}
	u.advance(2 * time.Hour)
	u.received("2")
	u.put(http.StatusCreated, inAnHour, `"data":2`)
}

func attemptedOneShotGetsASuccessor(u *user) {
	u.answer(http.StatusInternalServerError)
	first := u.put(http.StatusCreated, now, slowRetry, `"data":1`)
	u.settle()
	u.answer(http.StatusOK)
	second := u.put(http.StatusCreated, `"delaySeconds":7200,"data":2`)
	equal(u, "who has the name", u.scheduleIDs("name="+url.QueryEscape(timerName)), []string{second.Schedule.ID})
	u.advance(3 * time.Hour)
	u.history(first, "succeeded")
	u.received("1", "1", "2")
}

func putAfterCancelCreates(u *user) {
	u.do("cancel", u.put(http.StatusCreated, hourly))
	equal(u, "the status", u.put(http.StatusCreated, hourly).Schedule.Status, model.Active)
}

func putComparesWithTheLastToHaveTheName(u *user) {
	start := u.settle()
	var bodies []string
	var made []model.ScheduleResult
	for i := range 3 {
		bodies = append(bodies, member("at", instant(start.Add(time.Duration(3-i)*time.Hour))))
		made = append(made, u.create(bodies[i]))
	}
	// The oldest is the last to take the name.
	for i, s := range slices.Backward(made) {
		u.patch(s, member("name", timerName))
		u.advance(61 * time.Minute)
		equal(u, "the schedule that is kept", u.put(http.StatusOK, bodies[i]).Schedule.ID, s.Schedule.ID)
	}
	newest := u.put(http.StatusCreated, bodies[1])
	u.advance(time.Minute)
	equal(u, "after a new one", u.put(http.StatusOK, bodies[1]).Schedule.ID, newest.Schedule.ID)
}

func racingPutsMakeOne(u *user) {
	statuses := map[int]int{}
	for _, r := range race(12, func(int) servertest.Response { return u.api.Call("PUT /v1/schedules/by-name/raced", u.body(inAnHour)) }) {
		statuses[r.Status]++
	}
	equal(u, "the answers", statuses, map[int]int{http.StatusCreated: 1, http.StatusOK: 11})
	equal(u, "occurrences", len(u.occurrences("")), 1)
}
