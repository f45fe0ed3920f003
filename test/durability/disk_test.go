//go:build linux

package durability

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/bide-dev/bide/internal/pgtest"
	"github.com/bide-dev/bide/internal/proctest"
	"github.com/bide-dev/bide/model"
	"github.com/bide-dev/bide/test/rig"
)

var (
	logWrite = regexp.MustCompile(`pwrite64\(\d+<.*-wal>`)
	// The trace shows only calls that have returned with success, each on one line.
	logSync  = regexp.MustCompile(`f(data)?sync\(\d+<.*-wal>`)
	accepted = regexp.MustCompile(`"HTTP/1.1 2`)
)

// A kill leaves the page cache alone, so only the order of system calls shows that power loss is survived.
func TestEveryAcceptedWriteFollowsAnFsyncOfItsLog(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("strace"); err != nil {
		t.Skip("needs strace")
	}
	trace := filepath.Join(t.TempDir(), "trace")
	node := rig.NewNode(t, "")
	// With -D the server stays this test's child. Without a dispatcher, every write is a request's.
	node.Wrapper = []string{"strace", "-D", "-f", "-y", "-z", "--seccomp-bpf", "-e", "trace=pwrite64,fsync,fdatasync,write,writev", "-o", trace}
	node.Flags = []string{"--no-dispatch"}
	node.Start()

	sink := node.NewSink(model.EndpointInput{})
	id := node.Soon(sink.ID, 60).Schedule.ID
	in := model.ScheduleInput{Trigger: model.Trigger{DelaySeconds: new(60)}, Endpoint: sink.ID}
	writes := []struct {
		route string
		body  any
	}{
		{"POST /v1/schedules/batch", model.Batch{Items: []model.BatchItem{{ScheduleInput: in}}}},
		{"PUT /v1/schedules/by-name/nightly", in},
		{"PATCH /v1/schedules/" + id, model.ScheduleInput{Name: "renamed"}},
		{"POST /v1/schedules/" + id + "/pause", nil},
		{"POST /v1/schedules/" + id + "/cancel", nil},
		{"DELETE /v1/schedules/" + id, nil},
		{"POST /v1/endpoints/" + sink.ID + "/rotate-secret", nil},
		{"POST /v1/keys", model.KeyInput{Name: "reader", Scopes: []string{model.SchedulesRead}}},
	}
	for _, w := range writes {
		if answer := node.Insist(w.route, w.body); answer.Status/100 != 2 {
			t.Fatalf("%s: %d %s", w.route, answer.Status, answer.Body)
		}
	}
	var calls []byte
	proctest.Eventually(t, "the trace to show every answer", func() bool {
		calls, _ = os.ReadFile(trace)
		return len(accepted.FindAll(calls, -1)) == len(writes)+2
	})

	state := "idle"
	for line := range strings.Lines(string(calls)) {
		switch {
		case logWrite.MatchString(line):
			state = "written"
		case logSync.MatchString(line) && state == "written":
			state = "synced"
		case accepted.MatchString(line):
			if state != "synced" {
				t.Errorf("the log was %s, not synced, at %s", state, line)
			}
			state = "idle"
		}
	}
}

// PostgreSQL syncs before it confirms a commit, unless synchronous_commit is off.
func TestAcceptedWritesSurviveADatabaseThatIsSetToCommitLazily(t *testing.T) {
	t.Parallel()
	server := pgtest.Start(t, "fsync=off", "synchronous_commit=off", "wal_writer_delay=10s")
	site := rig.Start(t, server.NewDatabase(t), 1)
	sink := site.NewSink(model.EndpointInput{})
	for range 5 {
		site.Soon(sink.ID, 3600)
	}
	server.Restart(t)
	if n := len(rig.List[model.Schedule](site.Client, "/v1/schedules")); n != 5 {
		t.Errorf("%d of 5 schedules survived the crash", n)
	}
}

func TestAFullDiskRefusesWritesLosesNothingAndRecovers(t *testing.T) {
	t.Parallel()
	node := rig.Start(t, "", 1).Nodes[0]
	sink := node.NewSink(model.EndpointInput{})
	release := sink.Hold()
	inFlight := node.Soon(sink.ID, 0)
	sink.Await(1)
	waiting := node.Soon(sink.ID, 1)

	free := node.FillDisk(0)
	release()
	node.WantUnavailable(sink.ID)
	proctest.Eventually(t, "the second callback to be due or sent", func() bool {
		return rig.Must[model.OccurrenceResult](node.Client, "GET /v1/occurrences/"+waiting.Occurrence.ID, nil).Occurrence.State != model.Planned
	})
	free()

	node.AwaitReady(http.StatusOK)
	for _, created := range []model.ScheduleResult{inFlight, waiting, node.Soon(sink.ID, 0)} {
		if o := node.Finished(created.Occurrence.ID); o.State != model.Succeeded || o.Attempts != 1 {
			t.Errorf("%s ended %s after %d attempts, want one success", o.ID, o.State, o.Attempts)
		}
	}
	node.Crash()
	if n := len(rig.List[model.Schedule](node.Client, "/v1/schedules")); n != 3 {
		t.Errorf("there are %d schedules, want the 3 that were accepted", n)
	}
}
