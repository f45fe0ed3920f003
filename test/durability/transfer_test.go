//go:build linux

package durability

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/bide-dev/bide/internal/pgtest"
	"github.com/bide-dev/bide/internal/server"
	"github.com/bide-dev/bide/model"
	"github.com/bide-dev/bide/test/rig"
)

func TestABackupTakenUnderLoadRestoresWithTheSameIDsAndSecrets(t *testing.T) {
	t.Parallel()
	original := rig.Start(t, "", 1).Nodes[0]
	busy, held := original.NewSink(model.EndpointInput{}), original.NewSink(model.EndpointInput{})
	rig.Must[model.EndpointResult](original.Client, "POST /v1/endpoints/"+held.ID+"/pause", nil)
	var accepted sync.Map
	var load sync.WaitGroup
	done := make(chan struct{})
	for range 4 {
		load.Go(func() {
			for {
				select {
				case <-done:
					return
				default:
					original.Soon(busy.ID, 0)
					accepted.Store(original.Soon(held.ID, 0).Occurrence.ID, true)
				}
			}
		})
	}
	busy.Await(200)
	var before []string
	accepted.Range(func(id, _ any) bool { before = append(before, id.(string)); return true })
	file := filepath.Join(t.TempDir(), "backup")
	hasKey, err := server.Backup(t.Context(), original.Data, file)
	close(done)
	if load.Wait(); err != nil || !hasKey {
		t.Fatalf("the backup gave %v; it has the generated key: %t", err, hasKey)
	}
	if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the backup is %v, %v; want mode 0600", info, err)
	}
	if _, err := server.Restore(t.Context(), original.Data, file); err == nil || !strings.Contains(err.Error(), "another Bide process") {
		t.Errorf("restoring into a folder in use gave %v", err)
	}
	original.Kill()
	if _, err := server.Restore(t.Context(), original.Data, file); err == nil || !strings.Contains(err.Error(), "not empty") {
		t.Errorf("restoring over a store gave %v", err)
	}

	restored := rig.NewNode(t, "")
	if _, err := server.Restore(t.Context(), restored.Data, file); err != nil {
		t.Fatal(err)
	}
	restored.Start()
	rig.Must[model.EndpointResult](restored.Client, "POST /v1/endpoints/"+held.ID+"/resume", nil)
	for _, id := range before {
		restored.Finished(id)
	}
	arrived := map[string]int{}
	for _, a := range held.Arrivals() {
		arrived[a.Occurrence]++
	}
	for _, id := range before {
		if arrived[id] != 1 {
			t.Errorf("%s arrived %d times, want once", id, arrived[id])
		}
	}
}

func TestCopyKeepsPendingWorkIDsSecretsAndReceipts(t *testing.T) {
	t.Parallel()
	nodeAt := func(database string) (*rig.Node, server.Location) {
		n := rig.NewNode(t, database)
		n.Env = append(n.Env, "BIDE_MASTER_KEY="+rig.MasterKey)
		return n, server.Location{Data: n.Data, Database: database}
	}
	node, from := nodeAt("")
	node.Start()
	sink := node.NewSink(model.EndpointInput{})
	in := model.ScheduleInput{Trigger: model.Trigger{Cron: "0 9 1 1 *"}, Endpoint: sink.ID, Data: []byte(`{"serial":7}`), Labels: map[string]string{"a": "b"}}
	receipts := map[string]string{}

	for _, database := range []string{pgtest.URL(t), ""} {
		key := rig.NewKey()
		receipts[key] = rig.Must[model.ScheduleResult](node.Client, "POST /v1/schedules", in, "Idempotency-Key", key).Schedule.ID
		finished := node.Finished(node.Soon(sink.ID, 0).Occurrence.ID)
		history := node.Attempts(finished.ID)
		schedules := rig.List[model.Schedule](node.Client, "/v1/schedules?label=a:b")
		release := sink.Hold()
		sent := len(sink.Arrivals())
		cutOff := node.Soon(sink.ID, 0).Occurrence.ID
		sink.Await(sent + 1)
		pending := node.Soon(sink.ID, 1).Occurrence.ID
		if from.Database == "" {
			node.Kill()
			release()
		} else { // A killed node cannot be told from a running one, and either stops a copy.
			release()
			node.Quit()
		}

		next, to := nodeAt(database)
		if _, err := server.Copy(t.Context(), from, to, func(int64, int64) {}); err != nil {
			t.Fatal(err)
		}
		if _, err := server.Copy(t.Context(), from, to, func(int64, int64) {}); err == nil {
			t.Error("a second copy into the same store was not refused")
		}
		node, from = next, to
		node.Start()

		for _, id := range []string{cutOff, pending} {
			if o := node.Finished(id); o.State != model.Succeeded {
				t.Errorf("%s ended %s after the copy", id, o.State)
			}
		}
		if diff := cmp.Diff(schedules, rig.List[model.Schedule](node.Client, "/v1/schedules?label=a:b")) + cmp.Diff(history, node.Attempts(finished.ID)); diff != "" {
			t.Errorf("the copy differs:\n%s", diff)
		}
		for key, id := range receipts {
			if again := rig.Must[model.ScheduleResult](node.Client, "POST /v1/schedules", in, "Idempotency-Key", key).Schedule.ID; again != id {
				t.Errorf("a key that made %s made %s after the copy", id, again)
			}
		}
	}
}
