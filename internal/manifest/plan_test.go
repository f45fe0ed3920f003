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
	return NewPlan(t.Context(), client.New(client.Config{BaseURL: s.URL, APIKey: s.Token}), file, true, func() {})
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
