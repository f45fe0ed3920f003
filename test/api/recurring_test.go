package api_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/bide-dev/bide/internal/servertest"
	"github.com/bide-dev/bide/model"
)

func TestRecurring(t *testing.T) {
	scenarios(t, intervalsNeverDrift, boundsCompleteIt, jitterIsStable, catchUpAfterAnOutage, pauseIsOneRecord, overlapPolicies, queueMissesNothingBehindLongWork,
		queueOutlastsChanges, overlapHoldsWithOneSlot, clearingAStartBeginsNow, runsHeldByJitterFollowANewTrigger, aZoneInTheExpressionIsNotUTC,
		onlyATriggerReplans, cancelledRunStaysCancelled, failedRunStopsNothing, forecastMatchesTheFiring, previewStoresNothing)
}

func TestRestarts(t *testing.T) {
	scenarios(t, weeklyRunSurvivesDailyRestarts, noOverlapSurvivesACutOffAttempt)
}

func (u *user) plannedTimes() []time.Time {
	return each(u.sink.Calls(), func(c servertest.Callback) time.Time { return c.PlannedFor.Time })
}

func intervalsNeverDrift(u *user) {
	start := u.settle().Add(time.Minute)
	u.create(`"everySeconds":60,"maxRuns":30`, member("startAt", instant(start)))
	u.advance(time.Hour)
	var want []time.Time
	for n := range 30 {
		want = append(want, start.Add(time.Duration(n)*time.Minute))
	}
	equal(u, "the times", u.plannedTimes(), want)
}

func boundsCompleteIt(u *user) {
	start := u.settle()
	ending := u.create(hourly, member("startAt", instant(start)), member("endAt", instant(start.Add(2*time.Hour))))
	counted := u.do("pause", u.create(hourly, `"maxRuns":2`))
	u.advance(150 * time.Minute)
	u.do("resume", counted)
	u.advance(day)
	u.history(ending, "succeeded", "succeeded", "succeeded")
	u.history(counted, "skipped_stale paused 2", "succeeded", "succeeded")
	last := u.read(ending)
	equal(u, "at the end", []any{last.Schedule.Status, last.Occurrence.PlannedFor.Time}, []any{model.Completed, start.Add(2 * time.Hour)})
}

func jitterIsStable(u *user) {
	start := u.settle().Add(time.Hour)
	u.createMany(10, hourly+`,"maxRuns":2,"jitterSeconds":600,`+member("startAt", instant(start)))
	u.advance(3 * time.Hour)
	offsets, distinct := map[string][]time.Duration{}, map[time.Duration]bool{}
	for _, call := range u.sink.Calls() {
		offsets[call.ScheduleID] = append(offsets[call.ScheduleID], call.PlannedFor.Sub(start))
	}
	for _, pair := range offsets {
		if distinct[pair[0]] = true; pair[0] < 0 || pair[0] > 10*time.Minute || pair[1] != pair[0]+time.Hour {
			u.Errorf("the runs came at %v", pair)
		}
	}
	equal(u, "a crowd is spread", len(distinct) > 5, true)
}

func catchUpAfterAnOutage(u *user) {
	u.configure(`"maxConcurrency":1`)
	latest, all, none := u.create(hourly), u.create(hourly, `"catchUp":"all"`), u.create(hourly, `"catchUp":"none"`)
	graceful := u.create(hourly, `"catchUp":"none","graceSeconds":7200`)
	u.outage(210 * time.Minute)
	u.history(latest, "skipped_stale missed 2", "succeeded", "planned")
	u.history(all, "succeeded", "succeeded", "succeeded", "planned")
	u.history(none, "skipped_stale missed 3", "planned")
	u.history(graceful, "skipped_stale missed 1", "succeeded", "succeeded", "planned")
	u.hold(3 * time.Hour)
	u.history(none, "skipped_stale missed 3", "skipped_stale missed 3", "planned")
}

func pauseIsOneRecord(u *user) {
	s := u.do("pause", u.create(hourly, `"catchUp":"all","expiresAfterSeconds":600`))
	u.advance(10*day + 30*time.Minute)
	equal(u, "the next time", u.do("resume", s).Occurrence.PlannedFor.Time, s.Occurrence.PlannedFor.Add(10*day))
	u.history(s, "skipped_stale paused 240", "planned")
}

func overlapPolicies(u *user) {
	const retry = `"retry":{"initialSeconds":6600,"maxSeconds":6600}` // 88 to 110 minutes
	allow, skip := u.create(hourly, retry), u.create(hourly, retry, `"overlap":"skip"`)
	queue := u.create(hourly, retry, `"overlap":"queue"`)
	u.answer(http.StatusInternalServerError)
	u.advance(70 * time.Minute)
	u.answer(http.StatusOK)
	u.advance(time.Hour)
	u.history(allow, "retry_wait", "succeeded", "planned")
	u.history(skip, "retry_wait", "skipped_stale overlap 1", "planned")
	u.history(queue, "retry_wait", "due overlap")
	u.advance(time.Hour)
	u.history(skip, "succeeded", "skipped_stale overlap 1", "succeeded", "planned")
	u.history(queue, "succeeded", "succeeded", "succeeded", "planned")
}

func queueMissesNothingBehindLongWork(u *user) {
	u.configure(`"ackTimeoutSeconds":86400`)
	u.answer(http.StatusAccepted)
	s := u.create(hourly, slowRetry, `"overlap":"queue","catchUp":"none","graceSeconds":600`)
	u.advance(255 * time.Minute)
	u.answer(http.StatusOK)
	u.acknowledge(0, "succeeded", http.StatusNoContent)
	u.settle()
	u.history(s, "succeeded", "succeeded", "succeeded", "succeeded", "planned")

	u.answer(http.StatusInternalServerError)
	u.advance(3 * time.Hour)
	u.answer(http.StatusOK)
	u.advance(time.Hour)
	equal(u, "runs that waited behind retries are missed", len(u.occurrences("state=skipped_stale")), 1)
}

func queueOutlastsChanges(u *user) {
	u.configure(`"ackTimeoutSeconds":86400`)
	u.answer(http.StatusAccepted)
	s := u.create(hourly, `"overlap":"queue","catchUp":"none","graceSeconds":600`)
	u.advance(315 * time.Minute)
	u.answer(http.StatusOK)
	u.patch(s, `"labels":{"a":"b"}`)
	u.settle()
	must[any](u, "POST "+runAt(u.read(s))+"/cancel", nil)
	u.settle()
	u.patch(s, `"everySeconds":86400`)
	u.settle()

	must[any](u, "POST /v1/endpoints/"+u.endpoint+"/pause", nil)
	u.acknowledge(0, "succeeded", http.StatusNoContent)
	u.patch(s, `"data":1`)
	u.hold(time.Minute)
	u.history(s, "succeeded", "cancelled cancelled", "succeeded", "succeeded", "succeeded", "planned")
}

func overlapHoldsWithOneSlot(u *user) {
	u.configure(`"ackTimeoutSeconds":86400,"maxConcurrency":1`)
	for policy, want := range map[string][]string{
		"queue": {"succeeded", "succeeded", "succeeded", "succeeded", "planned"},
		"skip":  {"succeeded", "skipped_stale overlap 3", "planned"},
	} {
		u.answer(http.StatusAccepted)
		s := u.create(hourly, member("overlap", policy), `"catchUp":"none","graceSeconds":600`)
		u.advance(255 * time.Minute)
		u.answer(http.StatusOK)
		last := u.create(now)
		u.acknowledge(len(u.sink.Calls())-1, "succeeded", http.StatusNoContent)
		u.settle()
		u.history(s, want...)
		equal(u, "the last in planned order", u.sink.Calls()[len(u.sink.Calls())-1].OccurrenceID, last.Occurrence.ID)
		u.do("cancel", s)
	}
}

func clearingAStartBeginsNow(u *user) {
	s := u.create(hourly, member("startAt", instant(u.settle().Add(30*day))))
	u.patch(s, `"startAt":null`)
	u.advance(90 * time.Minute)
	u.history(s, "succeeded", "planned")
}

func runsHeldByJitterFollowANewTrigger(u *user) {
	start := u.settle()
	heldBack := func() model.ScheduleResult {
		for {
			s := u.create(`"everySeconds":172800,"jitterSeconds":86400`, member("startAt", instant(start)))
			if s.Occurrence.PlannedFor.After(start.Add(2 * time.Hour)) {
				return s
			}
			u.do("cancel", s)
		}
	}
	ended, extended, replaced := heldBack(), heldBack(), heldBack()
	changed := u.advance(time.Hour)
	next := u.patch(replaced, `"cron":"* * * * *","jitterSeconds":null,"maxRuns":1`).Occurrence.PlannedFor
	equal(u, "whether a new pattern starts in the past", next.Before(changed), false)
	u.patch(ended, member("endAt", instant(start.Add(90*time.Minute))))
	u.patch(extended, member("endAt", instant(start.Add(36*time.Hour))))
	u.advance(2 * day)
	u.history(ended, "cancelled replanned")
	u.history(extended, "succeeded")
}

func aZoneInTheExpressionIsNotUTC(u *user) {
	equal(u, "the zone", u.create(`"cron":"cron_tz=Asia/Tokyo 0 9 * * *"`).Schedule.Recurrence.TimeZone, "")
}

func onlyATriggerReplans(u *user) {
	s := u.create(hourly, `"catchUp":"all"`)
	u.advance(20 * time.Minute)
	equal(u, "the next run", u.patch(s, hourly+`,"data":1`).Occurrence, s.Occurrence)
	must[any](u, "POST /v1/endpoints/"+u.endpoint+"/pause", nil)
	u.advance(2 * time.Hour)
	u.patch(s, `"everySeconds":86400`)
	u.hold(time.Hour)
	u.history(s, "succeeded", "succeeded", "planned")
	equal(u, "the kind", u.patch(s, inAnHour).Schedule.Recurrence.Kind, "at")
	u.advance(2 * day)
	u.history(s, "succeeded", "succeeded", "succeeded")
	equal(u, "the status", u.read(s).Schedule.Status, model.Completed)
}

func cancelledRunStaysCancelled(u *user) {
	s := u.create(hourly)
	must[any](u, "POST "+runAt(s)+"/cancel", nil)
	u.patch(s, `"maxRuns":1`)
	u.advance(day)
	u.history(s, "cancelled cancelled", "succeeded")
}

func failedRunStopsNothing(u *user) {
	s := u.create(hourly, `"overlap":"skip"`)
	u.answer(http.StatusGone)
	u.advance(90 * time.Minute)
	u.answer(http.StatusOK)
	u.advance(time.Hour)
	u.history(s, "terminal_failed gone", "succeeded", "planned")
}

func forecastMatchesTheFiring(u *user) {
	start := u.settle()
	from := start.Add(10 * time.Minute)
	for _, trigger := range []string{
		inAnHour, `"delaySeconds":90000`, `"everySeconds":5000`, `"everySeconds":1000,"maxRuns":4`, `"everySeconds":3000,"jitterSeconds":2000`,
		`"cron":"15 */3 * * *","timeZone":"Asia/Kolkata"`, `"cron":"*/20 * * * *",` + member("endAt", instant(start.Add(2*time.Hour))),
	} {
		u.create(trigger)
	}
	u.do("pause", u.create(hourly))
	must[any](u, "POST "+runAt(u.create(`"everySeconds":7000`))+"/cancel", nil)
	window := fmt.Sprintf("GET /v1/forecast?from=%s&to=%s", instant(from), instant(from.Add(8*time.Hour)))
	forecast := must[model.Forecast](u, window, nil).Buckets
	count := func(b model.ForecastBucket) int { return b.Count }
	equal(u, "another endpoint's", each(must[model.Forecast](u, window+"&endpoint="+u.addEndpoint(u.sink, "").Endpoint.ID, nil).Buckets, count), make([]int, 8))
	u.advance(9 * time.Hour)
	fired := make([]int, 8)
	for _, planned := range u.plannedTimes() {
		if since := planned.Sub(from); since >= 0 && since < 8*time.Hour {
			fired[since/time.Hour]++
		}
	}
	equal(u, "the forecast", each(forecast, count), fired)
}

func previewStoresNothing(u *user) {
	preview := must[model.Preview](u, "POST /v1/schedules/preview", `{"cron":"0 2 * * *","timeZone":"America/Los_Angeles","after":"2025-03-08T12:00:00Z","count":2}`)
	equal(u, "the times", each(preview.Next, model.Time.String), []string{"2025-03-09T10:00:00.000Z", "2025-03-10T09:00:00.000Z"})
	equal(u, "it is described", preview.Description != "", true)
	equal(u, "bounded times", len(must[model.Preview](u, "POST /v1/schedules/preview", object(hourly, `"maxRuns":3`)).Next), 3)
	u.leftNothing()
}

func weeklyRunSurvivesDailyRestarts(u *user) {
	s := u.create(`"everySeconds":604800`)
	for range 7 {
		u.outage(time.Hour)
		u.advance(23*time.Hour + time.Minute)
	}
	u.history(s, "succeeded", "planned")
}

func noOverlapSurvivesACutOffAttempt(u *user) {
	u.sink.Answer(servertest.Hang)
	s := u.create(hourly, noRetry, `"overlap":"queue"`, member("startAt", instant(u.settle())))
	u.sink.Wait(1)
	u.answer(http.StatusOK)
	u.outage(time.Minute)
	equal(u, "the attempts", each(u.attempts(s), outcome), []string{model.Ambiguous, model.Succeeded})
	u.advance(time.Hour)
	u.history(s, "succeeded", "succeeded", "planned")
}
