package api_test

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/servertest"
	"github.com/bide-dev/bide/internal/store"
	"github.com/bide-dev/bide/model"
)

func TestLists(t *testing.T) {
	scenarios(t, pagesAreStable, scheduleFilters, endpointFilters, occurrenceFilters, largeDataShortensAPage)
}

func TestLongLists(t *testing.T) { scenarios(t, longListsAreCutIntoStretches) }

func (u *user) scheduleIDs(query string) []string {
	u.Helper()
	return each(servertest.List[model.Schedule](u.api, "/v1/schedules?"+query), func(s model.Schedule) string { return s.ID })
}

func occurrenceID(o model.Occurrence) string { return o.ID }

func pagesAreStable(u *user) {
	u.createMany(52, inAnHour)
	all := u.scheduleIDs("limit=500")
	equal(u, "newest first", slices.IsSortedFunc(all, func(a, b string) int { return strings.Compare(b, a) }), true)
	equal(u, "in pages that come out even", u.scheduleIDs("limit=13"), all)
	first := must[model.Page[model.Schedule]](u, "GET /v1/schedules", nil)
	u.create(inAnHour)
	second := must[model.Page[model.Schedule]](u, "GET /v1/schedules?cursor="+*first.NextCursor, nil)
	equal(u, "the two pages", []any{len(first.Items), len(second.Items), second.NextCursor == nil}, []any{50, 2, true})
	equal(u, "an empty list", string(u.api.Call("GET /v1/schedules?name=none", nil).Body), `{"items":[],"nextCursor":null}`)
}

func scheduleFilters(u *user) {
	key, other := u.addKey(`"scopes":["admin"]`), *u
	other.endpoint = u.addEndpoint(u.sink, "").Endpoint.ID
	a := u.create(now, `"name":"n","labels":{"k":"v:w","x":"1"}`).Schedule.ID
	u.settle()
	b := u.do("pause", u.create(inAnHour, `"name":"n","labels":{"k":"v:w"}`)).Schedule.ID
	c := u.do("cancel", other.create(inAnHour, `"labels":{"k":""}`)).Schedule.ID
	d := u.patch(u.with(key.Token).create(hourly, `"labels":{"k":"v:w"}`), `"labels":{"x":"1"}`).Schedule.ID
	for query, want := range map[string][]string{
		"status=completed": {a}, "status=paused": {b}, "status=cancelled": {c}, "status=active": {d},
		"name=n": {b, a}, "name=n&status=completed": {a}, "label=k:v:w": {b, a}, "label=k:": {c}, "label=x:1": {d, a}, "label=x:1&label=k:v:w": {a},
		"endpoint=" + other.endpoint: {c}, "endpoint=" + other.endpoint + "&name=n": nil, "createdBy=" + key.Key.ID: {d},
	} {
		equal(u, query, u.scheduleIDs("limit=1&"+query), want)
	}
}

func endpointFilters(u *user) {
	key := u.addKey(`"scopes":["admin"]`)
	sink := servertest.NewSink(u)
	a, b := u.endpoint, u.with(key.Token).addEndpoint(sink, `"name":"n","labels":{"k":"v"}`).Endpoint.ID
	must[any](u, "POST /v1/endpoints/"+a+"/pause", nil)
	for query, want := range map[string][]string{
		"": {b, a}, "status=paused": {a}, "status=active": {b}, "health=up": {b, a}, "health=down": nil,
		"name=n": {b}, "label=k:v": {b}, "url=" + sink.URL: {b}, "createdBy=" + key.Key.ID: {b},
	} {
		equal(u, query, each(servertest.List[model.Endpoint](u.api, "/v1/endpoints?limit=1&"+query), func(e model.Endpoint) string { return e.ID }), want)
	}
}

func occurrenceFilters(u *user) {
	start, other := u.settle(), *u
	other.endpoint = u.addEndpoint(u.sink, "").Endpoint.ID
	hours := func(n float64) string { return instant(start.Add(time.Duration(n * float64(time.Hour)))) }
	a := u.create(now)
	u.advance(time.Hour)
	u.answer(http.StatusInternalServerError)
	b, c := u.create(now, noRetry).Occurrence.ID, u.create(now, slowRetry).Occurrence.ID
	u.settle()
	d, e := u.do("pause", other.create(`"delaySeconds":300`)).Occurrence.ID, u.create(inAnHour).Occurrence.ID
	u.advance(10 * time.Minute)
	release := u.stall(http.StatusOK)
	defer release()
	f, g := u.create(now).Occurrence.ID, u.do("cancel", u.create(hourly)).Occurrence.ID
	u.sink.Wait(4)
	for query, want := range map[string][]string{
		"schedule=" + a.Schedule.ID: {a.Occurrence.ID}, "endpoint=" + other.endpoint: {d},
		"state=succeeded": {a.Occurrence.ID}, "state=terminal_failed": {b}, "state=retry_wait": {c}, "state=due": {d},
		"state=planned": {e}, "state=dispatching": {f}, "state=cancelled": {g}, "state=terminal_failed&endpoint=" + other.endpoint: nil,
		"plannedSince=" + hours(1.5): {g, e}, "plannedUntil=" + hours(.5): {a.Occurrence.ID},
		"plannedUntil=" + a.Occurrence.PlannedFor.String(): nil, "plannedSince=" + a.Occurrence.PlannedFor.String() + "&state=succeeded": {a.Occurrence.ID},
		"finishedSince=" + hours(.5): {g, b}, "finishedUntil=" + strings.Replace(hours(.5), "Z", "+00:00", 1): {a.Occurrence.ID},
		"finishedSince=1970-01-01T00:00:00Z&finishedUntil=9999-12-31T23:59:59Z": {g, b, a.Occurrence.ID},
	} {
		equal(u, query, each(servertest.List[model.Occurrence](u.api, "/v1/occurrences?limit=1&"+query), occurrenceID), want)
	}
}

func largeDataShortensAPage(u *user) {
	u.createMany(60, inAnHour+","+member("data", strings.Repeat("x", 200<<10)))
	page := must[model.Page[model.Schedule]](u, "GET /v1/schedules?limit=500", nil)
	rest := must[model.Page[model.Schedule]](u, "GET /v1/schedules?limit=500&cursor="+*page.NextCursor, nil)
	equal(u, "the two pages", []int{len(page.Items), len(rest.Items)}, []int{50, 10})
}

// finishMany writes n one-shots that have succeeded straight into the store, which is far quicker than sending them.
func (u *user) finishMany(n int) {
	env, endpoint := core.EnvironmentID.Parse(u.env), &core.Endpoint{Ref: core.Ref{Key: core.EndpointID.Parse(u.endpoint)}}
	for range n / 1000 {
		equal(u, "writing", u.api.Store.Write(context.Background(), func(tx *store.Tx) error {
			for range 1000 {
				s, err := tx.Create(env, 0, &core.Definition{Endpoint: endpoint.Key})
				if err != nil {
					return err
				}
				o := tx.Claim(s, s.Pending(), endpoint, core.MaxKey)
				tx.Settle(s, o, endpoint, &core.Result{Attempt: o.Attempt})
			}
			tx.Attempts = nil
			return nil
		}), nil)
	}
}

func longListsAreCutIntoStretches(u *user) {
	const many = 20_000
	u.answer(http.StatusInternalServerError)
	failed, waiting := u.create(now, noRetry, `"labels":{"a":"b"}`), u.create(`"delaySeconds":86400`)
	u.settle()
	u.finishMany(many)
	// Its id lies after the end of the range in which it finished.
	cancelled := u.do("cancel", u.create(`"everySeconds":86400`))
	until := "finishedUntil=" + instant(u.advance(time.Minute))
	u.advance(time.Minute)
	u.do("cancel", u.create(`"everySeconds":86400`))

	page := must[model.Page[model.Schedule]](u, "GET /v1/schedules?status=active", nil)
	equal(u, "a scan that reached its bound", []any{len(page.Items), page.NextCursor != nil}, []any{0, true})
	equal(u, "the whole scan", u.scheduleIDs("status=active"), []string{waiting.Schedule.ID})
	for _, path := range []string{"schedules?label=a:b", "occurrences?state=terminal_failed", "occurrences?state=terminal_failed&" + until, "occurrences?schedule=" + failed.Schedule.ID} {
		indexed := must[model.Page[any]](u, "GET /v1/"+path, nil)
		equal(u, path, []any{len(indexed.Items), indexed.NextCursor == nil}, []any{1, true})
	}
	wide := must[model.Page[model.Occurrence]](u, "GET /v1/occurrences?limit=3&"+until, nil)
	equal(u, "a wide range", each(wide.Items, brief), []string{"cancelled schedule_cancelled", "succeeded", "succeeded"})
	equal(u, "its first", wide.Items[0].ID, cancelled.Occurrence.ID)

	var matched []int
	for cursor := new(""); cursor != nil; {
		result := u.bulk("occurrences", `"action":"cancel","dryRun":true,"filter":`+object(member("finishedUntil", until[len("finishedUntil="):]))+","+member("cursor", *cursor))
		matched, cursor = append(matched, result.Matched), result.NextCursor
	}
	equal(u, "bulk calls over it", matched, []int{10_000, 10_000, 2})
}
