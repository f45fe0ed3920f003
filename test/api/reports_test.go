package api_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/bide-dev/bide/internal/proctest"
	"github.com/bide-dev/bide/internal/servertest"
	"github.com/bide-dev/bide/model"
)

func TestReports(t *testing.T) {
	scenarios(t, metricsCountAndNameNoIDs, feedFollowsEveryAttemptOnce, statsSumUpByBucket, oneShotContinuesItsTrace)
}

func feedFollowsEveryAttemptOnce(u *user) {
	other, after := *u, ""
	other.endpoint = u.addEndpoint(u.sink, "").Endpoint.ID
	var followed []string
	for round := range 3 {
		u.createMany(round+2, now)
		u.advance(time.Hour)
		// On PostgreSQL an attempt shows once no older transaction can still record one.
		proctest.Eventually(u, "the feed", func() bool {
			feed := must[model.Feed](u, "GET /v1/attempts?limit=2&after="+after, nil)
			followed, after = append(followed, each(feed.Items, func(a model.Attempt) string { return a.ID })...), feed.NextCursor
			return len(followed) >= len(u.sink.Calls())
		})
	}
	times := map[string]int{}
	for _, id := range followed {
		times[id]++
	}
	for _, call := range u.sink.Calls() {
		equal(u, "how often the feed had "+call.DeliveryID, times[call.DeliveryID], 1)
	}
	s := other.create(now)
	proctest.Eventually(u, "an endpoint's feed", func() bool {
		items := must[model.Feed](u, "GET /v1/attempts?endpoint="+other.endpoint, nil).Items
		return len(items) == 1 && items[0].Occurrence == s.Occurrence.ID
	})
}

func statsSumUpByBucket(u *user) {
	from := u.settle()
	u.createMany(2, now)
	u.advance(time.Hour)
	u.answer(http.StatusGone)
	u.create(`"delaySeconds":600`)
	u.hold(30 * time.Minute)
	must[any](u, "POST /v1/endpoints/"+u.endpoint+"/pause", nil)
	due := u.create(now)
	stats := must[model.Stats](u, "GET /v1/stats?from="+instant(from)+"&to="+instant(from.Add(3*time.Hour)), nil)
	equal(u, "the outcomes", each(stats.Buckets, func(b model.StatsBucket) [2]int { return [2]int{b.Succeeded, b.Failed} }), [][2]int{{2, 0}, {0, 1}, {0, 0}})
	equal(u, "the backlog", stats.Backlog, model.Backlog{Due: 1, OldestDueAt: &due.Occurrence.PlannedFor})
	equal(u, "lateness in tens of minutes", []int{*stats.Buckets[1].LatenessMaxMs / 600_000, (*stats.Buckets[1].LatenessP50Ms + 100_000) / 600_000}, []int{2, 2})
}

const (
	traceID     = "4bf92f3577b34da6a3ce929d0e0e4736"
	traceParent = "00-" + traceID + "-00f067aa0ba902b7-01"
)

func oneShotContinuesItsTrace(u *user) {
	for _, call := range [][2]string{{now, traceParent}, {now, "no traceparent"}, {hourly, traceParent}} {
		must[any](u, "POST /v1/schedules", u.body(call[0]), "Traceparent", call[1])
		u.settle()
	}
	u.patch(must[model.ScheduleResult](u, "POST /v1/schedules", u.body(inAnHour), "Traceparent", traceParent), hourly)
	u.advance(90 * time.Minute)
	equal(u, "the headers", each(u.sink.Calls(), func(c servertest.Callback) string { return c.Header.Get("Traceparent") }), []string{traceParent, "", "", ""})
}

func metricsCountAndNameNoIDs(u *user) {
	u.create(now)
	u.settle()
	u.answer(http.StatusGone)
	u.create(now)
	u.settle()
	must[any](u, "POST /v1/endpoints/"+u.endpoint+"/pause", nil)
	u.create(now)
	u.with("").refused(model.Unauthenticated, "GET /metrics", nil)
	u.refused(model.Forbidden, "GET /metrics", nil)
	text := string(u.with(u.operator.Token).api.Call("GET /metrics", nil).Body)
	for _, line := range []string{
		`bide_attempts_total{outcome="succeeded"} 1`, `bide_attempts_total{outcome="failed"} 1`, `bide_occurrences_failed_total 1`,
		`bide_lateness_seconds_count 2`, `bide_backlog 1`, `bide_store_up 1`, `bide_request_seconds_count{operation="schedules.create",status="201"} 3`,
	} {
		equal(u, line, strings.Contains(text, "\n"+line+"\n"), true)
	}
	equal(u, "an id or a URL in the metrics", strings.Contains(text, u.endpoint) || strings.Contains(text, u.sink.URL), false)
}

func TestSpansReachACollector(t *testing.T) {
	exports := make(chan string, 100)
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		exports <- r.URL.Path + string(body)
	}))
	defer collector.Close()
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.URL)
	u := newUser(t, servertest.Start(t))
	requestID := u.api.Call("POST /v1/schedules", u.body(now, `"data":"hush"`), "Traceparent", traceParent).Header.Get("Request-Id")
	useTool := func() string {
		return u.api.Call("POST /mcp", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"schedules_list"}}`,
			"Content-Type", "application/json", "Accept", "application/json, text/event-stream").Header.Get("Request-Id")
	}
	firstTool, secondTool := useTool(), useTool()
	u.settle()
	u.operator.Stop()
	var exported string
	for len(exports) > 0 {
		exported += <-exports
	}
	call := u.sink.Calls()[0]
	for text, want := range map[string]bool{
		"/v1/traces": true, "schedules.create": true, requestID: true, firstTool: true, secondTool: true, call.DeliveryID: true, "hush": false, u.api.Token: false,
	} {
		equal(t, "whether the export has "+text, strings.Contains(exported, text), want)
	}
	header := call.Header.Get("Traceparent")
	equal(t, "the callback has a span of its own in the trace", strings.Contains(header, traceID) && header != traceParent, true)
}
