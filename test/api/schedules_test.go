package api_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/bide-dev/bide/internal/servertest"
	"github.com/bide-dev/bide/model"
)

func TestSchedules(t *testing.T) {
	scenarios(t, oneShotFiresOnceAndNeverEarly, dataArrivesAsWritten, urlFindsOrMakesAnEndpoint, namesAreUniqueWhileLive,
		patchChangesOnlyWhatItNames, retryCarriesItsFirstData, pauseHoldsOneShotsAndRetries, cancelIsExact, cancelLeavesOneInFlight,
		runFiresNow, expiryEndsIt, deleteErasesEverything, redeliveryKeepsIDAndData, redeliveryHasLimits)
}

func oneShotFiresOnceAndNeverEarly(u *user) {
	s := u.create(`"delaySeconds":864000`)
	u.advance(10*day - 5*time.Minute)
	u.history(s, "planned")
	u.hold(10 * day)
	u.received("null")
	equal(u, "the status", u.read(s).Schedule.Status, model.Completed)
	call, attempt := u.sink.Calls()[0], u.attempts(s)[0]
	equal(u, "the ids", []string{call.OccurrenceID, call.Header.Get("Idempotency-Key"), call.DeliveryID}, []string{s.Occurrence.ID, s.Occurrence.ID, attempt.ID})
	equal(u, "plannedFor", call.PlannedFor, s.Occurrence.PlannedFor)
}

func dataArrivesAsWritten(u *user) {
	const want = `{"z":[1.0,1e2,-0,9007199254740993],"a":"<\u00e9é \u2028\ud83d\/\u0000"}`
	s := u.create(now, `"data": { "z": [1.0, 1e2, -0, 9007199254740993],`+"\n"+`"a": "<\u00e9é \u2028\ud83d\/\u0000" }`)
	u.settle()
	u.received(want)
	equal(u, "the data in a read", string(u.read(s).Schedule.Data), want)
}

func urlFindsOrMakesAnEndpoint(u *user) {
	u.addEndpoint(u.sink, "")
	limited, known, unknown := u.with(u.addKey(`"scopes":["schedules:write"]`).Token), member("url", u.sink.URL), member("url", u.sink.URL+"/new")
	equal(u, "the oldest", must[model.ScheduleResult](limited, "POST /v1/schedules", object(known, inAnHour)).Schedule.Endpoint, u.endpoint)
	limited.refused(model.Forbidden, "POST /v1/schedules", object(unknown, inAnHour))
	race(8, func(int) servertest.Response { return u.api.Call("POST /v1/schedules", object(unknown, inAnHour)) })
	equal(u, "endpoints made by racers", len(servertest.List[model.Endpoint](u.api, "/v1/endpoints?url="+u.sink.URL+"/new")), 1)
}

func namesAreUniqueWhileLive(u *user) {
	const name = `"name":"one"`
	s, other := u.do("pause", u.create(inAnHour, name)), u.create(`"delaySeconds":7200`)
	u.refused(model.NameTaken, "POST /v1/schedules", u.body(now, name))
	u.refused(model.NameTaken, "PATCH "+at(other), object(name))
	u.do("cancel", s)
	u.patch(other, name)
	u.advance(3 * time.Hour)
	u.create(inAnHour, name)
}

func patchChangesOnlyWhatItNames(u *user) {
	s := u.create(inAnHour, `"name":"n","labels":{"a":"b"},"data":1,"retry":{"maxAttempts":3,"forSeconds":9},"expiresAfterSeconds":500`)
	u.advance(10 * time.Minute)
	got := u.patch(s, `"name":null,"data":null,"retry":{"maxAttempts":null}`)
	want := s
	want.Schedule.Name, want.Schedule.Data, want.Schedule.Retry = nil, []byte("null"), &model.Retry{ForSeconds: new(9)}
	want.Schedule.Version, want.Schedule.UpdatedAt = 2, got.Schedule.UpdatedAt
	equal(u, "after the patch", got, want)
	equal(u, "a read", u.read(s), want)

	elsewhere := servertest.NewSink(u)
	moved := u.patch(s, member("url", elsewhere.URL)+`,"delaySeconds":7200`)
	u.advance(110 * time.Minute)
	u.history(s, "planned")
	u.advance(20 * time.Minute)
	equal(u, "callbacks here and there", []int{len(u.sink.Calls()), len(elsewhere.Calls())}, []int{0, 1})
	equal(u, "the occurrence's id", moved.Occurrence.ID, s.Occurrence.ID)
}

func retryCarriesItsFirstData(u *user) {
	u.answer(http.StatusInternalServerError)
	once, recurring := u.create(now, slowRetry, `"data":1`), u.create(`"everySeconds":86400`, slowRetry, `"data":2`)
	u.settle()
	u.refused(model.StateConflict, "PATCH "+at(once), object(inAnHour))
	u.refused(model.StateConflict, "POST "+at(once)+"/run", nil)
	u.patch(once, `"data":9`)
	u.answer(http.StatusOK)
	u.advance(23 * time.Hour)
	u.answer(http.StatusInternalServerError)
	u.advance(70 * time.Minute)
	u.patch(recurring, `"data":8`)
	u.patch(recurring, `"data":3`)
	u.answer(http.StatusOK)
	u.advance(day)
	u.received("1", "1", "2", "2", "3")
}

func pauseHoldsOneShotsAndRetries(u *user) {
	u.answer(http.StatusInternalServerError)
	retrying, waiting := u.create(now, slowRetry), u.create(inAnHour)
	u.settle()
	u.do("pause", retrying)
	u.do("pause", waiting)
	u.answer(http.StatusOK)
	u.advance(10 * day)
	u.history(retrying, "retry_wait paused")
	u.history(waiting, "due paused")
	u.do("resume", retrying)
	u.do("resume", waiting)
	u.settle()
	u.history(retrying, "succeeded")
	u.history(waiting, "succeeded")
}

func cancelIsExact(u *user) {
	unsent := map[string]bool{}
	for range 40 {
		s := u.create(now)
		if u.api.Call("POST "+at(s)+"/cancel", nil).Status == http.StatusOK {
			unsent[s.Occurrence.ID] = u.do("cancel", s).Occurrence.Attempts == 0
		}
	}
	later := u.do("cancel", u.create(inAnHour))
	unsent[later.Occurrence.ID] = true
	u.advance(day)
	u.history(later, "cancelled schedule_cancelled")
	for _, call := range u.sink.Calls() {
		equal(u, "a callback came though the cancel counted no attempt", unsent[call.OccurrenceID], false)
	}
}

func cancelLeavesOneInFlight(u *user) {
	for _, row := range []struct {
		path   func(model.ScheduleResult) string
		status int
		want   string
	}{{at, 200, "succeeded"}, {at, 500, "cancelled schedule_cancelled"}, {runAt, 500, "cancelled cancelled"}} {
		release, before := u.stall(row.status), len(u.sink.Calls())
		s := u.create(now)
		u.sink.Wait(before + 1)
		o := must[model.OccurrenceResult](u, "POST "+row.path(s)+"/cancel", nil).Occurrence
		equal(u, "in flight", []any{o.State, o.Attempts}, []any{model.Dispatching, 1})
		u.refused(model.StateConflict, "DELETE "+at(s), nil)
		release()
		u.advance(time.Hour)
		u.history(s, row.want)
		equal(u, "recorded attempts", len(u.attempts(s)), 1)
	}
}

func runFiresNow(u *user) {
	once, recurring := u.create(inAnHour), u.create(hourly, `"maxRuns":1`)
	equal(u, "a one-shot's occurrence", u.do("run", once).Occurrence.ID, once.Occurrence.ID)
	u.do("run", recurring)
	u.settle()
	u.history(recurring, "succeeded", "planned")
	u.advance(2 * time.Hour)
	u.history(once, "succeeded")
	u.history(recurring, "succeeded", "succeeded")
}

func expiryEndsIt(u *user) {
	const expires = `"expiresAfterSeconds":600`
	u.answer(http.StatusInternalServerError)
	tried, paused, held := u.create(now, expires), u.do("pause", u.create(inAnHour, expires)), u.create(inAnHour, expires)
	late := u.create(member("at", instant(u.settle().Add(-time.Hour))), expires)
	u.hold(2 * time.Hour)
	u.history(tried, "terminal_failed expired")
	for _, s := range []model.ScheduleResult{paused, held, late} {
		u.history(s, "skipped_stale expired 1")
		equal(u, "the status", u.read(s).Schedule.Status, model.Completed)
	}
	u.answer(http.StatusOK)
	must[any](u, "POST "+runAt(held)+"/redeliver", nil)
	u.settle()
	u.history(held, "succeeded")
}

func deleteErasesEverything(u *user) {
	s := u.create(hourly, `"data":"private","name":"erased","labels":{"a":"b"}`)
	u.advance(90 * time.Minute)
	u.patch(s, `"data":"more"`)
	u.advance(time.Hour)
	u.refused(model.StateConflict, "DELETE "+at(s), nil)
	u.do("cancel", s)
	must[any](u, "DELETE "+at(s), nil)
	for _, route := range []string{"GET " + at(s), "DELETE " + at(s), "GET " + runAt(s), "GET " + runAt(s) + "/attempts"} {
		u.refused(model.NotFound, route, nil)
	}
	u.leftNothing()
}

func redeliveryKeepsIDAndData(u *user) {
	u.answer(http.StatusInternalServerError)
	s := u.create(`"everySeconds":86400,"data":1,"retry":{"maxAttempts":2}`)
	u.advance(25 * time.Hour)
	u.patch(s, `"data":2`)
	for range 2 {
		must[any](u, "POST "+runAt(s)+"/redeliver", `{"redelivery":1}`)
		u.advance(time.Minute)
	}
	u.answer(http.StatusOK)
	must[any](u, "POST "+runAt(s)+"/redeliver", nil)
	u.settle()
	u.received("1", "1", "1", "1", "1")
	id := s.Occurrence.ID
	equal(u, "the run keys", each(u.sink.Calls(), func(c servertest.Callback) string { return c.Header.Get("Webhook-Id") }),
		[]string{id, id, id + "-r1", id + "-r1", id + "-r2"})
	u.history(s, "succeeded", "planned")
	u.refused(model.StateConflict, "POST "+runAt(s)+"/redeliver", `{"redelivery":4}`)
}

func redeliveryHasLimits(u *user) {
	done, ofCancelled, unfinished := u.create(now), u.create(hourly), u.create(`"delaySeconds":86400`)
	u.advance(90 * time.Minute)
	must[any](u, "POST "+runAt(done)+"/redeliver", nil)
	u.settle()
	equal(u, "the schedule stays", []any{u.read(done).Schedule.Status, u.read(done).Schedule.Version}, []any{model.Completed, 2})
	u.do("cancel", ofCancelled)
	u.refused(model.StateConflict, "POST "+runAt(ofCancelled)+"/redeliver", nil)
	u.refused(model.StateConflict, "POST "+runAt(unfinished)+"/redeliver", nil)
	must[any](u, "POST "+runAt(unfinished)+"/cancel", nil)
	u.refused(model.StateConflict, "POST "+runAt(unfinished)+"/redeliver", nil)
	must[any](u, "DELETE /v1/endpoints/"+u.endpoint, nil)
	u.refused(model.StateConflict, "POST "+runAt(done)+"/redeliver", nil)
}
