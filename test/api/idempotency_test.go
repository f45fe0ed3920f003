package api_test

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/bide-dev/bide/internal/servertest"
	"github.com/bide-dev/bide/model"
)

func TestIdempotency(t *testing.T) {
	scenarios(t, sameRequestsReplay, replayShowsThePresent, refusalLeavesNoReceipt, keysHaveAScope, keysHaveAForm,
		racersGetOneResource, receiptsLastADay, endpointReplayHasTheSecret, batchSharesReceipts)
}

const (
	keyHeader = "Idempotency-Key"
	aKey      = "a key of enough length"
)

//go:embed testdata/same-request.jsonl
var sameRequests []byte

func replayed(r servertest.Response) string {
	return fmt.Sprint(r.Status, r.Header.Values("Idempotency-Replayed"))
}

func sameRequestsReplay(u *user) {
	type pair struct {
		Name, A, B string
		Same       bool
	}
	pairs := []pair{
		{"different halves of surrogate pairs", `"\ud83d"`, `"\ud83e"`, false},
		{"half a pair, keys reordered", `{"a":"\ud83d","b":1}`, `{"b":1, "a":"\ud83d"}`, true},
		{"neighbours past 2^53", `9007199254740993`, `9007199254740992`, false},
	}
	for line := range bytes.Lines(sameRequests) {
		var p pair
		equal(u, "reading a case", json.Unmarshal(line, &p), nil)
		pairs = append(pairs, p)
	}
	for _, p := range pairs {
		equal(u, p.Name, replayed(u.api.Call("POST /v1/schedules", u.body(inAnHour, `"data":`+p.A), keyHeader, aKey+p.Name)), "201 []")
		second := u.api.Call("POST /v1/schedules", u.body(`"data":`+p.B, inAnHour), keyHeader, aKey+p.Name)
		equal(u, p.Name, replayed(second), map[bool]string{true: "201 [true]", false: "422 []"}[p.Same])
	}
	equal(u, "schedules", len(u.occurrences("")), len(pairs))
}

func replayShowsThePresent(u *user) {
	body := u.body(member("at", instant(u.settle().Add(-23*time.Hour))), `"data":1`)
	s := must[model.ScheduleResult](u, "POST /v1/schedules", body, keyHeader, aKey)
	u.advance(2 * time.Hour)
	must[any](u, "DELETE /v1/endpoints/"+u.endpoint, nil)
	again := u.api.Call("POST /v1/schedules", body, keyHeader, aKey)
	equal(u, "a replay of what is no longer valid", replayed(again)+again.Header.Get("ETag"), `201 [true]"2"`)
	equal(u, "its body", string(again.Body), string(u.api.Call("GET "+at(s), nil).Body))
	u.refused(model.IdempotencyMismatch, "POST /v1/schedules", `{"delaySeconds":-1}`, keyHeader, aKey)
	must[any](u, "DELETE "+at(s), nil)
	u.refused(model.NotFound, "POST /v1/schedules", body, keyHeader, aKey)
	u.received("1")
}

func refusalLeavesNoReceipt(u *user) {
	u.create(inAnHour, `"name":"taken"`)
	u.refused(model.InvalidRequest, "POST /v1/schedules", u.body(), keyHeader, aKey)
	u.refused(model.NameTaken, "POST /v1/schedules", object(member("url", u.sink.URL+"/new"), inAnHour, `"name":"taken"`), keyHeader, aKey)
	equal(u, "endpoints", len(servertest.List[model.Endpoint](u.api, "/v1/endpoints")), 1)
	equal(u, "the mended request", replayed(u.api.Call("POST /v1/schedules", u.body(inAnHour), keyHeader, aKey)), "201 []")
}

func keysHaveAScope(u *user) {
	body, other := object(member("url", u.sink.URL), inAnHour), newUser(u.T, u.operator)
	u.api.Call("POST /v1/schedules", body, keyHeader, aKey)
	colleague := u.with(u.addKey(`"scopes":["schedules:write"]`).Token)
	equal(u, "another API key", replayed(colleague.api.Call("POST /v1/schedules", body, keyHeader, aKey)), "201 [true]")
	equal(u, "another environment", replayed(other.api.Call("POST /v1/schedules", body, keyHeader, aKey)), "201 []")
	equal(u, "another operation", replayed(u.api.Call("POST /v1/endpoints", object(member("url", u.sink.URL)), keyHeader, aKey)), "201 []")
}

func keysHaveAForm(u *user) {
	for _, key := range []string{"", strings.Repeat("k", 15), strings.Repeat("k", 256), aKey + "é", aKey + "\t."} {
		u.refused(model.InvalidRequest, "POST /v1/schedules", u.body(inAnHour), keyHeader, key)
		u.refused(model.InvalidRequest, "POST /v1/endpoints", object(member("url", u.sink.URL)), keyHeader, key)
		must[any](u, "PUT /v1/schedules/by-name/ignored", u.body(inAnHour), keyHeader, key)
	}
	for _, n := range []int{16, 255} {
		must[any](u, "POST /v1/schedules", u.body(inAnHour), keyHeader, strings.Repeat("~", n))
	}
}

func racersGetOneResource(u *user) {
	id := regexp.MustCompile(`"id":"\w+"`)
	for round := range 10 {
		name := member("name", fmt.Sprint(round))
		for route, body := range map[string]string{"POST /v1/schedules": u.body(inAnHour, name), "POST /v1/endpoints": object(member("url", u.sink.URL), name)} {
			answers, ids := map[string]int{}, map[string]bool{}
			for _, r := range race(12, func(int) servertest.Response { return u.api.Call(route, body, keyHeader, aKey+name) }) {
				answers[replayed(r)]++
				ids[string(id.Find(r.Body))] = true
			}
			equal(u, route, answers, map[string]int{"201 []": 1, "201 [true]": 11})
			equal(u, "resources", len(ids), 1)
		}
	}
}

func receiptsLastADay(u *user) {
	for _, step := range []struct {
		wait time.Duration
		want string
	}{{0, "201 []"}, {day - 5*time.Minute, "201 [true]"}, {5 * time.Minute, "201 []"}, {time.Hour, "201 [true]"}} {
		u.advance(step.wait)
		equal(u, fmt.Sprint("after ", step.wait), replayed(u.api.Call("POST /v1/schedules", u.body(inAnHour), keyHeader, aKey)), step.want)
	}
}

func endpointReplayHasTheSecret(u *user) {
	body := object(member("url", u.sink.URL))
	create := func() model.EndpointSecret {
		return must[model.EndpointSecret](u, "POST /v1/endpoints", body, keyHeader, aKey)
	}
	first := create()
	equal(u, "the replay", create(), first)
	must[any](u, "POST /v1/endpoints/"+first.Endpoint.ID+"/rotate-secret", nil)
	equal(u, "the secret once rotated", create().SigningSecret, "")
	must[any](u, "DELETE /v1/endpoints/"+first.Endpoint.ID, nil)
	u.refused(model.NotFound, "POST /v1/endpoints", body, keyHeader, aKey)
}

func batchSharesReceipts(u *user) {
	s, key := must[model.ScheduleResult](u, "POST /v1/schedules", u.body(inAnHour), keyHeader, aKey), member("idempotencyKey", aKey)
	fresh := u.body(hourly, member("idempotencyKey", aKey+"2"))
	results := u.batch("", "{ "+key+" , "+u.body(inAnHour)[1:], u.body(key, inAnHour), u.body(inAnHour, key), u.body(now, key), fresh, fresh)
	equal(u, "the results", each(results, func(r model.BatchResult) string { return fmt.Sprint(r.Status, r.Replayed) }),
		[]string{"201 true", "201 true", "201 true", "422 false", "201 false", "201 true"})
	equal(u, "the schedules", []string{results[0].Schedule.ID, results[5].Schedule.ID}, []string{s.Schedule.ID, results[4].Schedule.ID})
	equal(u, "a create after the batch", u.api.Call("POST /v1/schedules", u.body(hourly), keyHeader, aKey+"2").Header.Get("Idempotency-Replayed"), "true")
	equal(u, "a bad key", u.batch("", u.body(now, `"idempotencyKey":"short"`))[0].Status, http.StatusBadRequest)
}
