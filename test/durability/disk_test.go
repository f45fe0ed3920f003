//go:build linux

package durability

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/bide-dev/bide/internal/pgtest"
	"github.com/bide-dev/bide/internal/proctest"
	"github.com/bide-dev/bide/model"
	"github.com/bide-dev/bide/test/rig"
)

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

func TestAFailedSyncOfTheDatabaseStopsTheProcessAndLosesNothing(t *testing.T) {
	t.Parallel()
	needStrace(t)
	node := rig.Start(t, "", 1).Nodes[0]
	in := model.ScheduleInput{
		Trigger: model.Trigger{DelaySeconds: new(3600)}, Endpoint: node.NewSink(model.EndpointInput{}).ID, Data: []byte(`"` + strings.Repeat("x", 200<<10) + `"`),
	}
	node.Quit()
	node.Wrapper = []string{"strace", "-D", "-f", "--seccomp-bpf", "-o", os.DevNull, "-P", filepath.Join(node.Data, "bide.db"),
		"-e", "trace=fsync,fdatasync", "-e", "inject=fsync,fdatasync:error=EIO"}
	node.Start()
	var accepted []string
	proctest.Eventually(t, "the process to exit", func() bool {
		if answer, err := node.Try(time.Minute, "POST /v1/schedules", in); err == nil && answer.Status == http.StatusCreated {
			accepted = append(accepted, rig.Decode[model.ScheduleResult](t, answer).Occurrence.ID)
		}
		return node.Exited()
	})
	if len(accepted) == 0 || node.Wait() == 0 || !strings.Contains(node.Output(), "failed to sync") {
		t.Errorf("after %d creates it said %q", len(accepted), node.Output())
	}
	node.Wrapper = nil
	node.Start()
	for _, id := range accepted {
		rig.Must[any](node.Client, "GET /v1/occurrences/"+id, nil)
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

func TestAFullDiskUnderPostgreSQLRefusesWritesLosesNothingAndRecovers(t *testing.T) {
	t.Parallel()
	server, disk := pgtest.StartOnDisk(t)
	if disk.Err != nil {
		t.Skip(disk.Err)
	}
	node := rig.Start(t, server.NewDatabase(t), 1).Nodes[0]
	sink := node.NewSink(model.EndpointInput{})
	release := sink.Hold()
	accepted := []model.ScheduleResult{node.Soon(sink.ID, 0)}
	sink.Await(1)

	// Writes go on for as long as they fit into the pages that the tables have.
	disk.Fill(t, 0)
	proctest.Eventually(t, "a create to be refused", func() bool {
		noise := make([]byte, 500)
		rand.Read(noise)
		answer, err := node.Try(time.Minute, "POST /v1/schedules", model.ScheduleInput{
			Trigger: model.Trigger{DelaySeconds: new(0)}, Endpoint: sink.ID, Data: fmt.Appendf(nil, `{"noise":"%x"}`, noise),
		})
		if answer.Status == http.StatusCreated {
			accepted = append(accepted, rig.Decode[model.ScheduleResult](t, answer))
		} else if answer.Status != http.StatusServiceUnavailable {
			t.Fatalf("a create got %d %s, %v", answer.Status, answer.Body, err)
		}
		return answer.Status == http.StatusServiceUnavailable
	})
	node.AwaitReady(http.StatusServiceUnavailable)
	disk.ExhaustLog(t)
	release()
	node.WantUnavailable(sink.ID)
	disk.Free(t)

	node.AwaitReady(http.StatusOK)
	accepted = append(accepted, node.Soon(sink.ID, 0))
	for _, created := range accepted {
		if o := node.Finished(created.Occurrence.ID); o.State != model.Succeeded {
			t.Errorf("%s ended %s", o.ID, o.State)
		}
	}
	if n := len(rig.List[model.Schedule](node.Client, "/v1/schedules")); n != len(accepted) || len(sink.Arrivals()) != n {
		t.Errorf("there are %d schedules and %d requests, want one of each for the %d that were accepted", n, len(sink.Arrivals()), len(accepted))
	}
}
