package api_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/bide-dev/bide/internal/servertest"
	"github.com/bide-dev/bide/model"
)

func TestAlerts(t *testing.T) {
	scenarios(t, firstAlertGoesAtOnceAndAFloodIsGrouped, failingAndRecoveredComeOnce, longWorkFailsAndRecoversToo, theLastAlertTellsTheState,
		turningLongWorkOffRepeatsNoAlert, noAlertsAboutAlerts, formerAlertEndpointCanBeDeleted)
}

func callbackType(c servertest.Callback) string { return c.Type }

func (u *user) watch() (alerts *servertest.Sink, endpoint string) {
	alerts = servertest.NewSink(u)
	endpoint = u.addEndpoint(alerts, `"retry":{"initialSeconds":3600,"maxAttempts":2}`).Endpoint.ID
	must[any](u, "PATCH /v1/environments/"+u.env, object(member("alertEndpoint", endpoint)))
	return alerts, endpoint
}

func firstAlertGoesAtOnceAndAFloodIsGrouped(u *user) {
	alerts, _ := u.watch()
	u.answer(http.StatusGone)
	s := u.create(now)
	u.settle()
	equal(u, "the first", string(alerts.Calls()[0].Data),
		fmt.Sprintf(`{"count":1,"endpointIds":[%q],"scheduleIds":[%q],"occurrenceIds":[%q]}`, u.endpoint, s.Schedule.ID, s.Occurrence.ID))
	for range 3 {
		u.createMany(5, now)
		u.settle()
	}
	u.advance(10 * time.Minute)
	equal(u, "the counts", each(alerts.Calls(), func(c servertest.Callback) (data struct{ Count int }) {
		equal(u, "reading an alert", json.Unmarshal(c.Data, &data), nil)
		return data
	}), []struct{ Count int }{{1}, {15}})
	equal(u, "what lists show", []int{len(u.scheduleIDs("")), len(u.occurrences(""))}, []int{16, 16})
}

func failingAndRecoveredComeOnce(u *user) {
	alerts, _ := u.watch()
	u.answer(http.StatusInternalServerError)
	for _, step := range []struct{ failures, alerts int }{{19, 0}, {1, 1}, {25, 1}} {
		u.createMany(step.failures, now+","+slowRetry)
		u.advance(5 * time.Minute)
		equal(u, "alerts", len(alerts.Calls()), step.alerts)
	}
	u.answer(http.StatusOK)
	u.advance(2 * time.Hour)
	equal(u, "the alerts", each(alerts.Calls(), callbackType), []string{"endpoint.failing", "endpoint.recovered"})
	equal(u, "it names the endpoint", strings.Contains(string(alerts.Calls()[1].Data), u.endpoint), true)
}

func longWorkFailsAndRecoversToo(u *user) {
	alerts, _ := u.watch()
	u.configure(`"ackTimeoutSeconds":600`)
	u.answer(http.StatusAccepted)
	u.createMany(20, now+","+slowRetry)
	u.settle()
	for n := range 19 {
		u.acknowledge(n, "failed", http.StatusNoContent)
	}
	u.advance(5 * time.Minute)
	equal(u, "alerts after 19 failures", len(alerts.Calls()), 0)
	u.advance(10 * time.Minute)
	u.create(now)
	u.advance(5 * time.Minute)
	equal(u, "after a silence, and another 202", each(alerts.Calls(), callbackType), []string{"endpoint.failing"})
	u.acknowledge(20, "succeeded", http.StatusNoContent)
	u.advance(5 * time.Minute)
	equal(u, "after a success", each(alerts.Calls(), callbackType), []string{"endpoint.failing", "endpoint.recovered"})
}

func turningLongWorkOffRepeatsNoAlert(u *user) {
	alerts, _ := u.watch()
	u.answer(http.StatusInternalServerError)
	u.configure(`"ackTimeoutSeconds":600`)
	u.createMany(20, now+","+slowRetry)
	u.advance(2 * time.Minute)
	u.configure(`"ackTimeoutSeconds":null`)
	u.createMany(20, now+","+slowRetry)
	u.advance(2 * time.Minute)
	u.answer(http.StatusOK)
	u.create(now)
	u.advance(5 * time.Minute)
	equal(u, "after a success", each(alerts.Calls(), callbackType), []string{"endpoint.failing", "endpoint.recovered"})
}

func theLastAlertTellsTheState(u *user) {
	alerts, _ := u.watch()
	for _, status := range []int{500, 200, 500, 200, 500} {
		u.answer(status)
		u.createMany(20, now+","+slowRetry)
		u.advance(time.Second)
	}
	u.advance(5 * time.Minute)
	types := each(alerts.Calls(), callbackType)
	equal(u, "the last alert", types[len(types)-1], "endpoint.failing")
}

func noAlertsAboutAlerts(u *user) {
	alerts, _ := u.watch()
	alerts.Answer(servertest.Status(http.StatusInternalServerError))
	u.answer(http.StatusGone)
	u.create(now)
	u.settle()
	u.refused(model.StateConflict, "PATCH /v1/schedules/"+alerts.Calls()[0].ScheduleID, `{"data":"x"}`)
	u.advance(day)
	equal(u, "the attempts at alerts", each(alerts.Calls(), func(c servertest.Callback) int { return c.Attempt }), []int{1, 2})
}

func formerAlertEndpointCanBeDeleted(u *user) {
	alerts, endpoint := u.watch()
	alerts.Answer(servertest.Status(http.StatusInternalServerError))
	u.answer(http.StatusGone)
	u.create(now)
	u.settle()
	u.refused(model.StateConflict, "DELETE /v1/endpoints/"+endpoint, nil)
	must[any](u, "PATCH /v1/environments/"+u.env, `{"alertEndpoint":null}`)
	must[any](u, "DELETE /v1/endpoints/"+endpoint, nil)
	u.advance(day)
	equal(u, "attempts at the alert", len(alerts.Calls()), 1)
}
