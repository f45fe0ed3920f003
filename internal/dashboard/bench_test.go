package dashboard_test

import (
	"flag"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/bide-dev/bide/internal/servertest"
	"github.com/bide-dev/bide/model"
)

var size = flag.Int("schedules", 20_000, "how many schedules BenchmarkPages stores")

// BenchmarkPages times each page on a store in which half of the schedules have
// run. The 100 that failed, which also have the rare label, are the oldest.
func BenchmarkPages(b *testing.B) {
	s := servertest.Start(b)
	good, gone := servertest.NewSink(b), servertest.NewSink(b).Answer(servertest.Status(http.StatusGone))
	batch(s, 100, "failed-", model.ScheduleInput{Trigger: after(0), URL: gone.URL, Labels: map[string]string{"kind": "rare"}})
	for i := range *size / 1000 {
		batch(s, 1000, fmt.Sprint(i, "-"), model.ScheduleInput{Trigger: after(i % 2 * 20_000), URL: good.URL, Labels: map[string]string{"kind": "common"}})
	}
	s.Advance(time.Minute)
	o := servertest.List[model.Occurrence](s, "/v1/occurrences?state=terminal_failed")[0]
	visitor := signedIn(b, s, s.Token)
	for _, page := range []struct{ name, path string }{
		{"overview", "/"}, {"latest", "/latest"}, {"timeline", "/timeline"},
		{"schedules", "/schedules"}, {"label", "/schedules?q=kind:rare"}, {"name", "/schedules?q=failed-0"}, {"no match", "/schedules?status=cancelled"},
		{"schedule", "/schedules/" + o.Schedule}, {"occurrences", "/occurrences"}, {"none waiting", "/occurrences?state=due"},
		{"occurrence", "/occurrences/" + o.ID}, {"failures", "/failures"}, {"redeliver", "/failures/redeliver"},
		{"endpoints", "/endpoints"}, {"endpoint", "/endpoints/" + o.Endpoint}, {"reference", "/reference"},
	} {
		b.Run(page.name, func(b *testing.B) {
			for b.Loop() {
				visitor.get(page.path).shows(http.StatusOK)
			}
		})
	}
}
