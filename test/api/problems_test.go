package api_test

import (
	"net/http"
	neturl "net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/bide-dev/bide/internal/servertest"
	"github.com/bide-dev/bide/model"
)

func TestRefusalsNameTheFieldAndEchoNoValue(t *testing.T) {
	t.Parallel()
	u := newUser(t, servertest.Start(t))
	const create, endpoints, invalid = "POST /v1/schedules", "POST /v1/endpoints", model.InvalidRequest
	url := member("url", u.sink.URL)
	for _, row := range []struct {
		route, body string
		code        model.Code
		location    string
	}{
		{create, u.body(`"delay_seconds":"hush"`), invalid, "body.delay_seconds"},
		{create, u.body(`"DelaySeconds":1`), invalid, "body.DelaySeconds"},
		{create, u.body(now, now), invalid, "body.delaySeconds"},
		{create, u.body(`"delaySeconds":"hush"`), invalid, "body.delaySeconds"},
		{create, u.body(`"delaySeconds":1.5`), invalid, "body.delaySeconds"},
		{create, u.body(`"delaySeconds":158000001`), invalid, "body.delaySeconds"},
		{create, u.body(`"delaySeconds":1e999`), invalid, "body.delaySeconds"},
		{create, u.body(now, hourly), invalid, "body.delaySeconds"},
		{create, u.body(now, url), invalid, "body.endpoint"},
		{create, object(now, `"url":" "`), invalid, "body.endpoint"},
		{create, object(now, `"endpoint":"hush"`), invalid, "body.endpoint"},
		{create, object(now, `"endpoint":"ep_00000000000000000000000000"`), model.NotFound, "body.endpoint"},
		{create, u.body(`"at":"hush"`), invalid, "body.at"},
		{create, u.body(`"at":"2001-01-01T00:00:00Z"`), invalid, "body.at"},
		{create, u.body(`"at":"2100-01-01T00:00:00"`), invalid, "body.at"},
		{create, u.body(`"cron":"0 0 * hush *"`), invalid, "body.cron"},
		{create, u.body(`"cron":"0 0 30 2 *"`), invalid, "body.cron"},
		{create, u.body(`"cron":"@daily","timeZone":"hush"`), invalid, "body.timeZone"},
		{create, u.body(hourly, `"endAt":"2001-01-01T00:00:00Z"`), invalid, "body.endAt"},
		{create, u.body(hourly, `"catchUp":"hush"`), invalid, "body.catchUp"},
		{create, u.body(now, `"maxRuns":1`), invalid, "body.maxRuns"},
		{create, u.body(now, `"name":"hush\n"`), invalid, "body.name"},
		{create, u.body(now, `"labels":{"a":["hush"]}`), invalid, "body.labels.a"},
		{create, u.body(now, `"labels":{"b":"hush","a":null}`), invalid, "body.labels.a"},
		{"PATCH /v1/endpoints/" + u.endpoint, `{"secretHeaders":{"Authorization":null}}`, invalid, "body.secretHeaders.Authorization"},
		{create, u.body(now, `"retry":{"attempts":"hush"}`), invalid, "body.retry.attempts"},
		{create, u.body(now, `"data":hush`), invalid, "body"},
		{create, u.body(now, "\"data\":\"hush\xff\""), invalid, "body"},
		{create, `["hush"]`, invalid, "body"},
		{endpoints, `{"url":"hush"}`, invalid, "body.url"},
		{endpoints, `{"url":"https://hush hush/"}`, invalid, "body.url"},
		{endpoints, `{"url":"https://[::1]/hush"}`, model.DestinationForbidden, "body.url"},
		{endpoints, object(url, `"secretHeaders":{"A":"hush\r\nB: 1"}`), invalid, "body.secretHeaders"},
		{endpoints, object(url, `"headers":{"Bide-Attempt":"hush"}`), invalid, "body.headers"},
		{endpoints, object(url, `"signatureHeader":"hush hush"`), invalid, "body.signatureHeader"},
		{"POST /v1/keys", `{"name":"k","scopes":["hush"]}`, invalid, "body.scopes"},
		{"POST /v1/schedules/batch", `{"items":["hush"],"items":[]}`, invalid, "body.items"},
		{"POST /v1/schedules/batch", `{"items":[{},hush]}`, invalid, "body"},
		{"POST /v1/schedules/batch", `{"items":[{},]}`, invalid, "body"},
		{"POST /v1/schedules/batch", `{"items":"hush"}`, invalid, "body.items"},
		{"POST /v1/schedules/batch", `{"items":[{}],"upsert":"hush"}`, invalid, "body.upsert"},
		{"POST /v1/schedules/bulk", `{"action":"cancel","filter":{}}`, invalid, "body.filter"},
		{"POST /v1/schedules/bulk", `{"action":"cancel","filter":{"status":"active","endpoint":""}}`, invalid, "body.filter.endpoint"},
		{"POST /v1/schedules/bulk", `{"action":"cancel","filter":{"status":"active","label":[]}}`, invalid, "body.filter.label"},
		{"POST /v1/occurrences/bulk", `{"action":"cancel","filter":{"state":"planned","plannedUntil":""}}`, invalid, "body.filter.plannedUntil"},
		{"POST /v1/schedules/bulk?dryRun=hush", `{"action":"cancel","filter":{"status":"active"}}`, invalid, "query.dryRun"},
		{"POST /v1/occurrences/bulk", object(`"action":"redeliver","filter":` + u.body()), invalid, "body.filter.state"},
		{"GET /v1/schedules?cursor=hush", "", invalid, "query.cursor"},
		{"GET /v1/schedules?limit=501", "", invalid, "query.limit"},
		{"GET /v1/schedules?label=hush", "", invalid, "query.label"},
		{"GET /v1/occurrences?status=hush", "", invalid, "query.status"},
		{"GET /v1/forecast?from=2100-01-01T00:00:00Z&to=2102-01-01T00:00:00Z", "", invalid, "query.to"},
		{"GET /v1/schedules/hush", "", model.NotFound, ""},
		{"GET /v1/hush", "", model.NotFound, ""},
		{"PUT /v1/schedules", "", model.MethodNotAllowed, ""},
		{"POST /v1/acks/hush", `{"outcome":"succeeded"}`, model.NotFound, ""},
	} {
		name, r := row.route+" "+row.body, u.api.Call(row.route, row.body)
		problem := r.Problem()
		equal(t, name, []any{problem.Code, problem.Status, strings.Join(each(problem.Errors, func(e model.FieldError) string { return e.Location }), "")},
			[]any{row.code, r.Status, row.location})
		equal(t, name, []string{r.Header.Get("Content-Type"), r.Header.Get("Cache-Control")}, []string{"application/problem+json", "no-store, no-transform"})
		if problem.Detail == "" || r.Header.Get("Request-Id") == "" || strings.Contains(strings.ToLower(string(r.Body)), "hush") {
			t.Errorf("%s: %v %s", name, r.Header, r.Body)
		}
	}
	stray := &http.Request{URL: &neturl.URL{Scheme: "http", Host: strings.TrimPrefix(u.api.URL, "http://"), Opaque: "/100%"}}
	answer, err := http.DefaultClient.Do(stray)
	if err != nil {
		t.Fatal(err)
	}
	answer.Body.Close()
	equal(t, "a stray % in a page's path", answer.StatusCode, http.StatusBadRequest)
	equal(t, "what the refusals wrote", len(u.occurrences("")), 0)
}

func TestBodiesAreReadAsPeopleWriteThem(t *testing.T) {
	t.Parallel()
	u := newUser(t, servertest.Start(t))
	shape := regexp.MustCompile(`^\{"schedule":\{"id":"sch_[0-9a-hjkmnp-tv-z]{26}".*"plannedFor":"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z"`)
	for name, body := range map[string]string{
		"a byte order mark and line ends": "\ufeff" + u.body(inAnHour) + "\r\n",
		"a whole number with a point":     u.body(`"delaySeconds":3600.0`),
		"null for what is left out":       u.body(inAnHour, `"at":null,"cron":null,"url":null,"name":null,"labels":null,"retry":null,"maxRuns":null`),
		"an instant with a space":         u.body(`"at":"2100-01-01 09:00:00","timeZone":"Europe/Paris"`),
	} {
		for _, contentType := range []string{"application/x-www-form-urlencoded", "multipart/form-data; boundary=x"} {
			if r := u.api.Call("POST /v1/schedules", body, "Content-Type", contentType); r.Status != http.StatusCreated || !shape.Match(r.Body) {
				t.Errorf("%s: %d %s", name, r.Status, r.Body)
			}
		}
	}
}
