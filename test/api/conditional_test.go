package api_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/bide-dev/bide/internal/servertest"
	"github.com/bide-dev/bide/internal/service"
	"github.com/bide-dev/bide/model"
)

func TestConditionalWrites(t *testing.T) {
	scenarios(t, everyWriteHonoursIfMatch, versionComesBeforeState, oneRacerWins, onlyCallersAndCompletionMoveTheVersion)
}

func everyWriteHonoursIfMatch(u *user) {
	for _, op := range service.Operations {
		noun, _, _ := strings.Cut(op.ID, ".")
		if op.ReadOnly || op.Param() == "" || (noun != "schedules" && noun != "endpoints") || op.ID == "endpoints.test" {
			continue
		}
		resource, body := at(u.create(inAnHour, member("name", op.ID))), ""
		if noun == "endpoints" {
			resource = "/v1/endpoints/" + u.addEndpoint(u.sink, "").Endpoint.ID
		}
		switch op.Method {
		case http.MethodPatch:
			body = `{"labels":{"a":"b"}}`
		case http.MethodPut:
			body = u.body(hourly)
		}
		if op.ID == "schedules.delete" {
			must[any](u, "POST "+resource+"/cancel", nil)
		}
		route := op.Method + " " + strings.NewReplacer("/v1/"+noun+"/{id}", resource, "{name}", op.ID).Replace(op.Path)
		before := u.api.Call("GET "+resource, nil)
		tag := before.Header.Get("ETag")
		for _, bad := range []string{"W/" + tag, "*", strings.Trim(tag, `"`), "", tag + ", W/" + tag} {
			u.refused(model.InvalidRequest, route, body, "If-Match", bad)
		}
		u.refused(model.VersionConflict, route, body, "If-Match", `"9", "0"`)
		equal(u, op.ID+" after the refusals", string(u.api.Call("GET "+resource, nil).Body), string(before.Body))
		written := u.api.Call(route, body, "If-Match", `"9", `+tag)
		equal(u, op.ID, written.Status, op.Status)
		equal(u, op.ID+" has an ETag", written.Header.Get("ETag") != "", op.Method != http.MethodDelete)
	}
}

func versionComesBeforeState(u *user) {
	s := u.do("cancel", u.create(inAnHour))
	for _, route := range []string{"POST " + at(s) + "/resume", "POST " + at(s) + "/pause", "POST " + at(s) + "/run", "PATCH " + at(s)} {
		u.refused(model.VersionConflict, route, nil, "If-Match", `"1"`)
		u.refused(model.StateConflict, route, nil, "If-Match", `"2"`)
	}
	equal(u, "a second cancel", u.do("cancel", s), s)
	paused := u.do("pause", u.create(inAnHour))
	equal(u, "a second pause", u.do("pause", paused), paused)
	done := u.create(now)
	u.settle()
	u.refused(model.StateConflict, "POST "+at(done)+"/cancel", nil)
	u.refused(model.VersionConflict, "PUT /v1/schedules/by-name/none", u.body(now), "If-Match", `"1"`)
}

func oneRacerWins(u *user) {
	for _, resource := range []string{at(u.create(inAnHour)), "/v1/endpoints/" + u.endpoint} {
		statuses := map[int]int{}
		for _, r := range race(12, func(i int) servertest.Response {
			return u.api.Call("PATCH "+resource, object(member("name", fmt.Sprint(i))), "If-Match", `"1"`)
		}) {
			statuses[r.Status]++
		}
		equal(u, resource, statuses, map[int]int{http.StatusOK: 1, http.StatusConflict: 11})
	}
}

func onlyCallersAndCompletionMoveTheVersion(u *user) {
	s := u.create(hourly, `"maxRuns":3`)
	u.advance(150 * time.Minute)
	equal(u, "the version while it fires", u.read(s).Schedule.Version, 1)
	u.advance(time.Hour)
	equal(u, "the version once completed", u.read(s).Schedule.Version, 2)
}
