//go:build linux

package cluster

import (
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/bide-dev/bide/internal/pgtest"
	"github.com/bide-dev/bide/internal/proctest"
	"github.com/bide-dev/bide/internal/server"
	"github.com/bide-dev/bide/internal/servertest"
	"github.com/bide-dev/bide/model"
	"github.com/bide-dev/bide/test/rig"
)

func TestWhileTheDatabaseIsAwayWritesAreRefusedAndResultsKept(t *testing.T) {
	t.Parallel()
	postgres := pgtest.Start(t, "fsync=off")
	site := rig.Start(t, postgres.NewDatabase(t), 2)
	sink := site.NewSink(model.EndpointInput{})
	release := sink.Hold()
	inFlight := site.Soon(sink.ID, 0).Occurrence.ID
	sink.Await(1)

	postgres.Stop()
	release()
	for _, n := range site.Nodes {
		n.WantUnavailable(sink.ID)
	}
	time.Sleep(pastTheLease)
	postgres.Restart(t)

	if o := site.Finished(inFlight); o.State != model.Succeeded || len(sink.Arrivals()) != 1 {
		t.Errorf("the attempt in flight ended %s after %d requests, want its one result kept", o.State, len(sink.Arrivals()))
	}
	for _, n := range site.Nodes {
		n.AwaitReady(http.StatusOK)
		n.Finished(n.Soon(sink.ID, 0).Occurrence.ID)
	}
}

func TestANodeThatSleptThroughACrashOfTheDatabaseMissesNoWork(t *testing.T) {
	t.Parallel()
	postgres := pgtest.Start(t, "fsync=off")
	database := postgres.NewDatabase(t)
	// Its pooler hides the crash from it.
	sender, intake := rig.NewNode(t, pgtest.Pooled(t, database)), rig.NewNode(t, database)
	intake.Flags = []string{"--no-dispatch"}
	rig.StartNodes(t, sender, intake)
	sink := intake.NewSink(model.EndpointInput{})
	intake.Finished(intake.Soon(sink.ID, 0).Occurrence.ID)

	sender.Signal(syscall.SIGSTOP)
	unheard := intake.Soon(sink.ID, 0).Occurrence.ID
	postgres.Restart(t)
	sender.Signal(syscall.SIGCONT)
	intake.Finished(unheard)
}

func TestAnAttemptThatWasCutOffIsTakenUp(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		name string
		// strike is given the node that has the attempt in flight, and returns one that works.
		strike func(t *testing.T, holder *rig.Node, database string) *rig.Node
	}{
		{"by its node's restart, without waiting for the lease", func(t *testing.T, holder *rig.Node, database string) *rig.Node {
			holder.Kill()
			pgtest.Exec(t, database, "UPDATE nodes SET expires = now() + interval '1 hour'")
			holder.Start()
			return holder
		}},
		{"by another node after a kill", func(t *testing.T, holder *rig.Node, database string) *rig.Node {
			other := rig.Start(t, database, 1).Nodes[0]
			holder.Kill()
			return other
		}},
		{"by another node after a freeze", func(t *testing.T, holder *rig.Node, database string) *rig.Node {
			other := rig.Start(t, database, 1).Nodes[0]
			holder.Signal(syscall.SIGSTOP)
			return other
		}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			database := pgtest.URL(t)
			holder := rig.Start(t, database, 1).Nodes[0]
			sink := holder.NewSink(model.EndpointInput{TimeoutSeconds: new(900)})
			first, second := make(chan struct{}), make(chan struct{})
			sink.Behave(func(w http.ResponseWriter, _ *http.Request, a *rig.Arrival) {
				if a.Attempt == 1 {
					<-first
					w.WriteHeader(http.StatusGone)
					return
				}
				<-second
			})
			id := holder.Soon(sink.ID, 0).Occurrence.ID
			sink.Await(1)
			working := tc.strike(t, holder, database)
			sink.Await(2)

			// A frozen node wakes to an answer that would end the occurrence. Its clean stop shows that it has dealt with that.
			close(first)
			if holder != working {
				holder.Signal(syscall.SIGCONT)
				holder.Stop()
			}
			close(second)
			o, attempts := working.Finished(id), working.Attempts(id)
			if o.State != model.Succeeded || len(attempts) != 2 || attempts[1].Outcome != model.Ambiguous {
				t.Errorf("it ended %s with %+v, want an ambiguous attempt and then a success", o.State, attempts)
			}
		})
	}
}

func TestANodeStopsWithoutItsDatabaseIfItHasNothingToRecord(t *testing.T) {
	t.Parallel()
	relay := rig.NewRelay(t, pgtest.URL(t))
	log := filepath.Join(t.TempDir(), "log")
	file, err := os.Create(log)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	running := servertest.Start(t, func(c *server.Config) {
		c.Database, c.BootstrapKey, c.Patience, c.Log = relay.URL, rig.Token, 2*time.Minute, slog.New(slog.NewTextHandler(file, nil))
	})
	client := rig.NewClient(t, running.URL)
	client.Soon(client.NewSink(model.EndpointInput{}).ID, 2)
	relay.Block(true)
	proctest.Eventually(t, "the dispatcher to be held up", func() bool {
		text, _ := os.ReadFile(log)
		return strings.Contains(string(text), "held up")
	})
	var stopped atomic.Bool
	go func() { running.Stop(); stopped.Store(true) }()
	proctest.Eventually(t, "the stop, which need not use up its patience", stopped.Load)
}

func TestNodesThatStartTogetherInstallOnce(t *testing.T) {
	t.Parallel()
	database := pgtest.URL(t)
	site := rig.Start(t, database, 5)
	environments, keys := rig.List[model.Environment](site.Client, "/v1/environments"), rig.List[model.Key](site.Client, "/v1/keys")
	repeats := pgtest.Exec(t, database, "SELECT FROM bide_schema GROUP BY version_id HAVING count(*) > 1")
	if len(environments) != 1 || len(keys) != 1 || repeats != 0 {
		t.Errorf("there are %d environments and %d keys, and %d migrations ran twice", len(environments), len(keys), repeats)
	}
}
