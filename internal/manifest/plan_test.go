package manifest

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/bide-dev/bide/client"
	"github.com/bide-dev/bide/internal/servertest"
	"github.com/bide-dev/bide/model"
)

func planOf(t *testing.T, s *servertest.Server, text string) (*Plan, error) {
	t.Helper()
	file, err := Parse([]byte(text), testVariables)
	if err != nil {
		t.Fatal(err)
	}
	return NewPlan(t.Context(), client.New(client.Config{BaseURL: s.URL, APIKey: s.Token}), file, Options{Prune: true}, func() {})
}

func mustApply(t *testing.T, s *servertest.Server, text string) *Plan {
	t.Helper()
	plan, err := planOf(t, s, text)
	if err != nil {
		t.Fatal(err)
	}
	for _, change := range plan.Changes {
		if err := change.Apply(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	return plan
}

func TestAWriteBetweenPlanAndApplyIsNotOverwritten(t *testing.T) {
	s, url := servertest.Start(t), servertest.NewSink(t).URL
	const file = "{name: f, endpoints: [{name: e, url: %q, maxPerSecond: %d}], schedules: [{name: s, endpoint: e, everySeconds: %[2]dd}, {name: %s, endpoint: e, everySeconds: 1d}]}"
	mustApply(t, s, fmt.Sprintf(file, url, 1, "dropped"))
	plan, err := planOf(t, s, fmt.Sprintf(file, url, 2, "added"))
	if err != nil || len(plan.Changes) != 4 {
		t.Fatalf("got %+v, %v; want 4 changes", plan, err)
	}

	s.Call("POST /v1/schedules/bulk", `{"action":"pause","filter":{"status":"active"}}`)
	s.Call("POST /v1/endpoints/"+servertest.List[model.Endpoint](s, "/v1/endpoints")[0].ID+"/pause", nil)
	s.Call("PUT /v1/schedules/by-name/added", fmt.Sprintf(`{"url":%q,"everySeconds":999}`, url))
	for _, change := range plan.Changes {
		if code := client.Code(change.Apply(t.Context())); code != model.VersionConflict && code != model.NameTaken {
			t.Errorf("%s %s: got %q, want a conflict", change.Action, change.Name, code)
		}
	}
}

func TestAOneShotIsNotSentAgain(t *testing.T) {
	for name, status := range map[string]int{"completed": 204, "being retried": 500} {
		t.Run(name, func(t *testing.T) {
			s, sink := servertest.Start(t), servertest.NewSink(t).Answer(servertest.Status(status))
			file := fmt.Sprintf("name: f\nschedules:\n  - name: s\n    url: %s\n    at: %s\n", sink.URL, time.Now().Format(time.RFC3339))
			mustApply(t, s, file)
			s.Advance(0)
			if plan := mustApply(t, s, file); len(plan.Changes) != 0 {
				t.Errorf("the same file made %d changes", len(plan.Changes))
			}
			if _, err := planOf(t, s, file+"    labels: {a: b}"); err == nil || !strings.Contains(err.Error(), "has run already") {
				t.Errorf("an edit gave %v", err)
			}
		})
	}
}

func wantFault(t *testing.T, s *servertest.Server, text, want string) {
	t.Helper()
	if _, err := planOf(t, s, text); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func wantSettled(t *testing.T, s *servertest.Server, text string) {
	t.Helper()
	for _, change := range mustApply(t, s, text).Changes {
		t.Errorf("applying again made a change: %s %s %s", change.Action, change.Name, change.Differences)
	}
}

func TestAnAttemptBetweenPlanAndApplyIsNotRepeated(t *testing.T) {
	s, sink := servertest.Start(t), servertest.NewSink(t).Answer(servertest.Status(500))
	file := fmt.Sprintf("name: f\nschedules:\n  - name: s\n    url: %s\n    at: %s\n", sink.URL, time.Now().Add(time.Hour).Format(time.RFC3339))
	mustApply(t, s, file)
	plan, err := planOf(t, s, file+"    data: edited")
	if err != nil {
		t.Fatal(err)
	}
	s.Advance(time.Hour)
	if err := plan.Changes[0].Apply(t.Context()); err != nil {
		t.Fatal(err)
	}
	if got := servertest.List[model.Occurrence](s, "/v1/occurrences"); len(got) != 1 {
		t.Errorf("there are %d occurrences, want 1", len(got))
	}
}

func TestAOneShotLosesWhatItsEntryDrops(t *testing.T) {
	s, url := servertest.Start(t), servertest.NewSink(t).URL
	for _, fields := range []string{
		"endpoint: e, data: {a: 1}, labels: {a: b}, expiresAfterSeconds: 5, retry: {maxAttempts: 2, maxSeconds: 9}",
		"url: '" + url + "/other', data: null, retry: {maxAttempts: 3}",
		"endpoint: e",
	} {
		file := fmt.Sprintf("{name: f, endpoints: [{name: e, url: %q}], schedules: [{name: s, at: '2100-01-01 09:00:00', timeZone: Asia/Tokyo, %s}]}", url, fields)
		mustApply(t, s, file)
		wantSettled(t, s, file)
	}
}

func TestAFinishedRecurringScheduleIsNotRunAgain(t *testing.T) {
	for name, bound := range map[string]string{"maxRuns": "maxRuns: 3", "endAt": "endAt: " + time.Now().Add(80*time.Hour).Format(time.RFC3339)} {
		t.Run(name, func(t *testing.T) {
			s := servertest.Start(t)
			file := fmt.Sprintf("name: f\nschedules:\n  - name: s\n    url: %s\n    everySeconds: 1d\n    %s\n", servertest.NewSink(t).URL, bound)
			mustApply(t, s, file)
			s.Advance(96 * time.Hour)
			wantSettled(t, s, file)
			wantFault(t, s, file+"    labels: {a: b}", "has run already")
			wantFault(t, s, file+"    jitterSeconds: 5", "has run already")
			if plan := mustApply(t, s, strings.Replace(file, bound, "startAt: 2100-01-01T00:00:00Z", 1)); len(plan.Changes) != 1 {
				t.Errorf("new times made %d changes, want 1", len(plan.Changes))
			}
		})
	}
}

func TestWhatTheServerWouldRefuseIsAFault(t *testing.T) {
	s, url := servertest.Start(t), servertest.NewSink(t).URL
	labels := func(n int) string {
		pairs := make([]string, n)
		for i := range pairs {
			pairs[i] = fmt.Sprintf(`"k%d":"v"`, i)
		}
		return "{" + strings.Join(pairs, ",") + "}"
	}
	oneSchedule := func(fields string) string {
		return fmt.Sprintf("{name: f, schedules: [{name: s, url: %q, everySeconds: 1d, %s}]}", url, fields)
	}
	wantFault(t, s, oneSchedule("endAt: '2020-01-01T00:00:00Z'"), "endAt leaves no run")
	wantFault(t, s, oneSchedule("endAt: '"+time.Now().Add(time.Hour).Format(time.RFC3339)+"'"), "endAt leaves no run")
	wantFault(t, s, oneSchedule("labels: "+labels(16)), OwnerLabel)
	wantFault(t, s, fmt.Sprintf("{name: f, endpoints: [{name: e, url: %q, labels: %s}]}", url, labels(16)), OwnerLabel)

	mustApply(t, s, fmt.Sprintf("{name: f, schedules: [{name: ends, url: %q, cron: 'CRON_TZ=Asia/Tokyo 0 9 * * *', endAt: '2100-01-01T00:00:00Z'}]}", url))

	// What was made by hand gets no label, and so has room for all of its own.
	servertest.Must[model.ScheduleResult](s, "PUT /v1/schedules/by-name/s", fmt.Sprintf(`{"url":%q,"everySeconds":999}`, url))
	mustApply(t, s, oneSchedule("labels: "+labels(16)))
}

func TestAScheduleKeepsItsURLWhenAnEndpointMoves(t *testing.T) {
	s, url := servertest.Start(t), servertest.NewSink(t).URL
	// The endpoint leaves the schedule's URL, and then comes back as the oldest one with it.
	for _, path := range []string{"/1", "/2", "/1"} {
		file := fmt.Sprintf("{name: f, endpoints: [{name: e, url: %q}], schedules: [{name: s, url: %q, everySeconds: 1d}]}", url+path, url+"/1")
		mustApply(t, s, file)
		id := servertest.List[model.Schedule](s, "/v1/schedules")[0].Endpoint
		if got := servertest.Must[model.EndpointResult](s, "GET /v1/endpoints/"+id, nil).Endpoint.URL; got != url+"/1" {
			t.Errorf("with the endpoint at %s, the schedule calls %s", path, got)
		}
		wantSettled(t, s, file)
	}
}
