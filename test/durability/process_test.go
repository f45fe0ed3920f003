//go:build linux

package durability

import (
	"crypto/x509"
	"database/sql"
	"encoding/pem"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/bide-dev/bide/internal/pgtest"
	"github.com/bide-dev/bide/internal/proctest"
	"github.com/bide-dev/bide/internal/server"
	"github.com/bide-dev/bide/internal/servertest"
	"github.com/bide-dev/bide/internal/store/sqlite"
	"github.com/bide-dev/bide/internal/vault"
	"github.com/bide-dev/bide/model"
	"github.com/bide-dev/bide/test/rig"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAStartThatWouldDoHarmIsRefusedClearly(t *testing.T) {
	t.Parallel()
	const newerSchema = "INSERT INTO bide_schema (version_id, is_applied) VALUES (999, true)"
	wrongKey := func(_ *testing.T, n *rig.Node, _ string) { n.Env = append(n.Env, "BIDE_MASTER_KEY="+vault.NewKey()) }
	for _, tc := range []struct {
		name     string
		postgres bool
		spoil    func(t *testing.T, n *rig.Node, database string)
		want     string
	}{
		{"a wrong master key", false, wrongKey, "not the master key"},
		{"a wrong master key on PostgreSQL", true, wrongKey, "not the master key"},
		{"a missing master key", false, func(t *testing.T, n *rig.Node, _ string) {
			check(t, os.Remove(filepath.Join(n.Data, server.MasterKeyFile)))
		}, "master key is missing"},
		{"a missing master key on PostgreSQL", true, func(_ *testing.T, n *rig.Node, _ string) {
			n.Env = append(n.Env, "BIDE_MASTER_KEY=")
		}, "BIDE_MASTER_KEY"},
		{"a second process", false, func(_ *testing.T, n *rig.Node, _ string) { n.Start() }, "another Bide process"},
		{"a newer schema", false, func(t *testing.T, n *rig.Node, _ string) {
			db, err := sql.Open("sqlite", filepath.Join(n.Data, sqlite.File))
			check(t, err)
			_, err = db.Exec(newerSchema)
			check(t, errors.Join(err, db.Close()))
		}, "run a newer Bide"},
		{"a newer schema on PostgreSQL", true, func(t *testing.T, _ *rig.Node, database string) { pgtest.Exec(t, database, newerSchema) }, "run a newer Bide"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			var database string
			if tc.postgres {
				database = pgtest.URL(t)
			}
			node := rig.Start(t, database, 1).Nodes[0]
			node.Quit()
			tc.spoil(t, node, database)
			if said := node.Refusal(); !strings.Contains(said, tc.want) {
				t.Errorf("it said %q, want %q in that", said, tc.want)
			}
		})
	}
}

func TestSIGTERMLetsAnAttemptFinishAndRecordsIt(t *testing.T) {
	rig.OnEachStore(t, func(t *testing.T, database string) {
		node := rig.Start(t, database, 1).Nodes[0]
		sink := node.NewSink(model.EndpointInput{})
		release := sink.Hold()
		id := node.Soon(sink.ID, 0).Occurrence.ID
		sink.Await(1)
		node.Signal(syscall.SIGTERM)
		node.AwaitClosed()
		release()
		if status := node.Wait(); status != 0 {
			t.Errorf("the exit status is %d", status)
		}
		node.Flags = []string{"--no-dispatch"}
		node.Start()
		if attempts := node.Attempts(id); len(attempts) != 1 || attempts[0].Outcome != model.Succeeded {
			t.Errorf("the attempts are %+v, want one success", attempts)
		}
	})
}

func TestSIGTERMAsSoonAsThePortIsOpenExitsCleanly(t *testing.T) {
	rig.OnEachStore(t, func(t *testing.T, database string) {
		node := rig.NewNode(t, database)
		for range 5 {
			node.Start()
			node.Quit()
		}
	})
}

func TestAStopRecordsAnAttemptThatOutlastsItAsAmbiguous(t *testing.T) {
	servertest.OnEachEngine(t, func(t *testing.T, s *servertest.Server) {
		client := rig.NewClient(t, s.URL)
		client.Token = s.Token
		sink := client.NewSink(model.EndpointInput{Retry: &model.Retry{MaxAttempts: new(1)}})
		sink.Hold()
		id := client.Soon(sink.ID, 0).Occurrence.ID
		sink.Await(1)
		s.Config.NoDispatch = true
		s.Restart()
		if o := servertest.Must[model.OccurrenceResult](s, "GET /v1/occurrences/"+id, nil).Occurrence; o.State != model.Ambiguous {
			t.Errorf("it is %s, want ambiguous, with its one attempt still to spend", o.State)
		}
	})
}

func TestNoDispatchSendsNothing(t *testing.T) {
	rig.OnEachStore(t, func(t *testing.T, database string) {
		node := rig.NewNode(t, database)
		node.Flags = []string{"--no-dispatch"}
		node.Start()
		sink := node.NewSink(model.EndpointInput{})
		id, later := node.Soon(sink.ID, 0).Occurrence.ID, node.Soon(sink.ID, 2).Occurrence.ID
		proctest.Eventually(t, "the later callback's time", func() bool {
			return rig.Must[model.OccurrenceResult](node.Client, "GET /v1/occurrences/"+later, nil).Occurrence.State != model.Planned
		})
		if _, err := server.Copy(t.Context(), server.Location{Data: node.Data, Database: database}, server.Location{Data: t.TempDir()}, func(_, _ int64) {}); err == nil || !strings.Contains(err.Error(), "running") {
			t.Errorf("copying from under a node that takes writes: %v", err)
		}
		if node.Quit(); len(sink.Arrivals()) != 0 {
			t.Errorf("%d callbacks were sent", len(sink.Arrivals()))
		}
		node.Flags = nil
		node.Start()
		node.Finished(id)
	})
}

func TestServesTLS(t *testing.T) {
	t.Parallel()
	// Only its certificate, which is good for 127.0.0.1, and the client that trusts that are used.
	donor := httptest.NewTLSServer(http.NotFoundHandler())
	defer donor.Close()
	key, err := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	check(t, err)
	file := filepath.Join(t.TempDir(), "both.pem")
	both := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	check(t, os.WriteFile(file, both, 0o600))

	node := rig.NewNode(t, "")
	node.Addr, node.Flags = proctest.FreeAddr(t), []string{"--tls-cert", file}
	if said := node.Refusal(); !strings.Contains(said, "give both") {
		t.Errorf("without its key it said %q", said)
	}
	node.Flags = append(node.Flags, "--tls-key", file)
	node.Start()
	secure := rig.NewClient(t, "https://"+node.Addr)
	secure.HTTP = donor.Client()
	secure.Finished(secure.Soon(secure.NewSink(model.EndpointInput{}).ID, 0).Occurrence.ID)
	if answer, err := rig.NewClient(t, "http://"+node.Addr).Try(time.Minute, "GET /v1/schedules", nil); err == nil && answer.Status == http.StatusOK {
		t.Error("it serves plain HTTP too")
	}
}
