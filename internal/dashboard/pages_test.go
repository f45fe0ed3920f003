package dashboard_test

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/bide-dev/bide/internal/dashboard"
	"github.com/bide-dev/bide/internal/server"
	"github.com/bide-dev/bide/internal/servertest"
	"github.com/bide-dev/bide/model"
)

// batch creates n one-shots, named by a prefix and their number.
func batch(s *servertest.Server, n int, prefix string, like model.ScheduleInput) {
	items := make([]model.BatchItem, n)
	for i := range items {
		like.Name = fmt.Sprint(prefix, i)
		items[i].ScheduleInput = like
	}
	servertest.Must[model.BatchResults](s, "POST /v1/schedules/batch", model.Batch{Items: items})
}

func after(seconds int) model.Trigger { return model.Trigger{DelaySeconds: &seconds} }

func TestEveryLinkLeadsToAPage(t *testing.T) {
	t.Parallel()
	s, sink := servertest.Start(t), servertest.NewSink(t).Answer(servertest.Status(http.StatusGone))
	batch(s, 1, "failed-", model.ScheduleInput{Trigger: after(0), URL: sink.URL, Labels: map[string]string{"a b": "c&d"}})
	schedule(s, `{"cron":"@yearly","maxRuns":3,"jitterSeconds":60,"expiresAfterSeconds":90,"retry":{"maxAttempts":2}}`)
	s.Advance(time.Second)
	b := signedIn(t, s, s.Token)
	links := regexp.MustCompile(`(?:href|src|data-live)="(/[^"]*)"`)
	seen := map[string]bool{}
	for queue := []string{"/"}; len(queue) > 0; queue = queue[1:] {
		for _, match := range links.FindAllStringSubmatch(b.get(queue[0]).shows(http.StatusOK).source, -1) {
			if link := strings.NewReplacer("&amp;", "&", "&#43;", "+").Replace(match[1]); !seen[link] {
				seen[link], queue = true, append(queue, link)
			}
		}
	}
	if !seen["/failures/redeliver"] || !seen["/reference/keys"] || !seen["/latest"] {
		t.Errorf("only these were reached: %v", seen)
	}
}

func TestSearch(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t)
	wanted := schedule(s, `{"delaySeconds":3600,"name":"order:17","labels":{"team":"billing","city":"New York"}}`)
	schedule(s, `{"delaySeconds":3600,"name":"unwanted","labels":{"team":"billing","order":"17"}}`)
	schedule(s, `{"delaySeconds":3600,"name":"third"}`)
	b := signedIn(t, s, s.Token)
	for _, text := range []string{
		" " + wanted.Schedule.ID + " ", `"` + wanted.Occurrence.ID + `-r2"`, strings.ToUpper(wanted.Schedule.ID), "order:17", "city: New York",
	} {
		if b.get("/search?q="+url.QueryEscape(text)).shows(http.StatusOK, wanted.Schedule.ID).has("unwanted") {
			t.Errorf("%q finds another schedule too", text)
		}
	}
	if b.get("/search?q=team:billing+order:17").shows(http.StatusOK, "unwanted").has(wanted.Schedule.ID) {
		t.Error("of two labels, one is enough to match")
	}
	b.get("/search?q=nothing").shows(http.StatusOK, "Nothing matches")
}

func TestAListGoesOnPastEmptyPages(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t)
	wanted := schedule(s, `{"delaySeconds":3600}`).Schedule.ID
	s.Call("POST /v1/schedules/"+wanted+"/cancel", nil)
	for i := 0; len(servertest.Must[model.Page[model.Schedule]](s, "GET /v1/schedules?status=cancelled", nil).Items) > 0; i++ {
		if i == 20 {
			t.Fatal("the API's first page still has the match")
		}
		batch(s, 1000, fmt.Sprint(i, "-"), model.ScheduleInput{Trigger: after(3600), URL: "http://127.0.0.1:9/never"})
	}
	signedIn(t, s, s.Token).get("/schedules?status=cancelled").shows(http.StatusOK, wanted)
}

func TestTheOverviewGoesByTheServersClock(t *testing.T) {
	t.Parallel()
	s, sink := servertest.Start(t), servertest.NewSink(t)
	s.Advance(90 * 24 * time.Hour)
	batch(s, 1, "last-", model.ScheduleInput{Trigger: after(62), URL: sink.URL})
	batch(s, 150, "burst-", model.ScheduleInput{Trigger: after(60), URL: sink.URL})
	batch(s, 7, "ahead-", model.ScheduleInput{Trigger: after(9 * 3600), URL: sink.URL})
	s.Advance(5 * time.Hour)
	b := signedIn(t, s, s.Token)
	b.setCookie("bide_zone", "Asia/Kathmandu")
	b.get("/timeline").shows(http.StatusOK, "151 attempts succeeded and 0 failed in the last 24 hours. 7 runs are planned in the next 12 hours.", ">06:00<")
	b.get("/timeline?span=1h").shows(http.StatusOK, `"0 attempts succeeded`, " 0 runs are planned")
	if first, _, _ := strings.Cut(b.get("/latest").shows(http.StatusOK, "5 hours ago").source, "</li>"); !strings.Contains(first, "last-0") {
		t.Errorf("the latest attempt is not first: %s", first)
	}
}

func TestTheOverviewFindsAFailureBehindManySuccesses(t *testing.T) {
	t.Parallel()
	s, good, gone := servertest.Start(t), servertest.NewSink(t), servertest.NewSink(t).Answer(servertest.Status(http.StatusGone))
	batch(s, 1, "failed-", model.ScheduleInput{Trigger: after(0), URL: gone.URL})
	for i := range 7 {
		batch(s, 1000, fmt.Sprint(i, "-"), model.ScheduleInput{Trigger: after(0), URL: good.URL})
	}
	s.Advance(time.Second)
	b := signedIn(t, s, s.Token)
	b.get("/").shows(http.StatusOK, "1 callback failed")
	b.get("/failures/redeliver").shows(http.StatusOK, "failed-0")
}

func TestABulkStepThatIsRepeatedSendsNothingTwice(t *testing.T) {
	t.Parallel()
	s, sink := servertest.Start(t), servertest.NewSink(t).Answer(servertest.Status(http.StatusGone))
	batch(s, 3, "failed-", model.ScheduleInput{Trigger: after(0), URL: sink.URL})
	s.Advance(time.Second)
	preview := signedIn(t, s, s.Token).get("/failures/redeliver?until=2100-01-01T00:00")
	preview.submit().shows(http.StatusOK, `"matched":3,"changed":0`)
	preview.submit("dryRun", "false").shows(http.StatusOK, `"changed":3`)
	s.Advance(time.Second)
	preview.submit("dryRun", "false").shows(http.StatusOK, `"matched":0`)
}

func TestTheTimelinesLabelsFollowDaylightSaving(t *testing.T) {
	t.Parallel()
	now := time.Date(2030, 3, 31, 12, 0, 0, 0, time.UTC)
	s := servertest.Start(t, func(c *server.Config) { c.Clock = func() time.Time { return now } })
	b := signedIn(t, s, s.Token)
	b.setCookie("bide_zone", "Europe/Berlin")
	// The first column is Saturday's 13:30 and each is half an hour, so 18:00 is 9 of 71 columns along.
	b.get("/timeline").shows(http.StatusOK, `x="12.68%"`)
}

func TestWhy(t *testing.T) {
	t.Parallel()
	now := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	soon, before := &model.Time{Time: now.Add(5 * time.Minute)}, &model.Time{Time: now.Add(-3 * time.Hour)}
	refused := new("The receiver answered 500.")
	for _, row := range []struct {
		occurrence   model.Occurrence
		status, want string
	}{
		{model.Occurrence{State: model.Planned, PlannedFor: *soon}, model.Paused,
			"Its time has not come: it is planned for Jan 1, 12:05:00 (in 5 minutes), but its schedule is paused."},
		{model.Occurrence{State: model.Due, NextAttemptAt: before, Reason: new("overlap")}, model.Active,
			"It fell due 3 hours ago, but the run before it has not finished."},
		{model.Occurrence{State: model.Dispatching, Reason: new("acknowledgement")}, model.Active,
			"The receiver has accepted it, and Bide is waiting for word that the work is done."},
		{model.Occurrence{State: model.RetryWait, Attempts: 2, NextAttemptAt: soon, LastError: refused}, model.Active,
			"Attempt 2 failed (the receiver answered 500), and the next is due in 5 minutes."},
		{model.Occurrence{State: model.Ambiguous, Attempts: 1, NextAttemptAt: before, Reason: new("endpoint_paused"), LastError: new("TLS: cut off.")}, model.Active,
			"Attempt 1 may have arrived but was not confirmed (TLS: cut off), and the next is held up because its endpoint is paused."},
		{model.Occurrence{State: model.TerminalFailed, Attempts: 4, FinishedAt: before, Reason: new("max_attempts"), LastError: refused}, model.Completed,
			"Attempt 4 was not confirmed (the receiver answered 500), and Bide gave up 3 hours ago because it had no attempts left."},
		{model.Occurrence{State: model.SkippedStale, SkippedCount: 4, Reason: new("paused")}, model.Active,
			"This run and the 3 after it were skipped because its schedule was paused."},
		{model.Occurrence{State: model.Succeeded, Attempts: 1, FinishedAt: before, SkippedCount: 3}, model.Active,
			"It has arrived: the receiver accepted attempt 1 3 hours ago. The redelivery is of this run alone, not of the 3 skipped after it."},
		{model.Occurrence{State: model.Cancelled, Reason: new("schedule_cancelled")}, model.Cancelled,
			"Nothing was sent because its schedule was cancelled."},
	} {
		t.Run(row.occurrence.State, func(t *testing.T) {
			if got := dashboard.Why(row.occurrence, model.Schedule{Status: row.status}, now); got != row.want {
				t.Errorf("got  %s\nwant %s", got, row.want)
			}
		})
	}
}
