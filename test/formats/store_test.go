package formats_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bide-dev/bide/internal/proctest"
	"github.com/bide-dev/bide/internal/server"
	"github.com/bide-dev/bide/internal/servertest"
	"github.com/bide-dev/bide/model"
	"github.com/bide-dev/bide/receiver"
)

func TestStores(t *testing.T) {
	parallel(t)
	if *write {
		writeEmbedded(t)
		writePostgres(t)
	}
	for _, row := range []struct {
		name, manifest string
		open           func(*testing.T) server.Location
	}{
		{"the embedded store as a crash left it", "embedded.json", openEmbedded},
		{"a backup", "embedded.json", restoreBackup},
		{"a PostgreSQL dump", "postgres.json", restoreDump},
	} {
		t.Run(row.name, func(t *testing.T) {
			t.Parallel()
			m, location := loadManifest(t, row.manifest), row.open(t)
			// The store remembers how far its clock was moved, so this is a moment after it was frozen.
			s, sink := startAt(t, epoch.Add(time.Minute), func(c *server.Config) {
				c.Location, c.MasterKey, c.NoDispatch = location, m.MasterKey, true
			})
			s.Token = m.Tokens[0]
			m.readsBackWhole(t, s)
			m.finishesItsWork(t, s, sink)
		})
	}
}

func (m *manifest) readsBackWhole(t *testing.T, s *servertest.Server) {
	for i, answers := range m.Answers {
		for path, answer := range answers {
			got, want := decode(t, s.As(t, m.Tokens[i]).Call("GET "+path, nil).Body), decode(t, answer)
			dropNewFields(got, want)
			equal(t, path, got, want)
		}
	}
	for _, r := range m.Receipts {
		replay := s.Call(r.Route, r.Body, "Idempotency-Key", r.Key)
		if r.ID == "" {
			equal(t, r.Key+", since erased", replay.Problem().Code, model.NotFound)
		} else if replay.Header.Get("Idempotency-Replayed") != "true" || !bytes.Contains(replay.Body, []byte(r.ID)) {
			t.Errorf("%s was not replayed: %d %s", r.Key, replay.Status, replay.Body)
		}
		equal(t, r.Key+" with another body", s.Call(r.Route, strings.Replace(r.Body, `"name":"`, `"name":"x`, 1), "Idempotency-Key", r.Key).Problem().Code, model.IdempotencyMismatch)
	}
	equal(t, "the revoked key", s.As(t, m.RevokedToken).Call("GET /v1/schedules", nil).Problem().Code, model.Unauthenticated)
}

func (m *manifest) finishesItsWork(t *testing.T, s *servertest.Server, sink *servertest.Sink) {
	sink.Answer(m.verifying(t))
	s.Config.NoDispatch = false
	s.Restart()
	equal(t, "the acknowledgement", s.Call("POST "+m.AckPath, `{"outcome":"succeeded"}`).Status, http.StatusNoContent)
	proctest.Eventually(t, "the attempt in flight to be taken up", func() bool {
		return len(servertest.List[model.Occurrence](s, "/v1/occurrences?state=dispatching")) == 0
	})
	for _, e := range servertest.List[model.Endpoint](s, "/v1/endpoints?status=paused") {
		servertest.Must[any](s, "POST /v1/endpoints/"+e.ID+"/resume", nil)
	}
	servertest.Must[any](s, "POST /v1/schedules/bulk", `{"action":"resume","filter":{"status":"paused"}}`)
	s.Advance(40 * day)

	var made []owed
	for _, c := range sink.Calls() {
		made = append(made, owed{c.Type, c.Attempt, string(c.Data)})
	}
	byText := func(a, b owed) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) }
	equal(t, "the callbacks", slices.SortedFunc(slices.Values(made), byText), slices.SortedFunc(slices.Values(m.Owed), byText))
	for _, token := range m.Tokens {
		equal(t, "the schedules still active", servertest.List[model.Schedule](s.As(t, token), "/v1/schedules?status=active"), nil)
	}
}

// verifying checks each callback's secret header and signatures. A rotation's overlap outlasts the work owed.
func (m *manifest) verifying(t *testing.T) servertest.Answer {
	return func(w http.ResponseWriter, r *http.Request, c servertest.Callback) {
		equal(t, "the secret header", r.Header.Get("X-Secret"), secretHeader)
		if bytes.Contains(c.Data, []byte(`"plan":"planned"`)) {
			equal(t, "whether the trace goes on", strings.Contains(r.Header.Get("Traceparent"), traceID), true)
		}
		secrets, known := m.Secrets[r.URL.Path]
		equal(t, "whether "+r.URL.Path+" is an endpoint", known, true)
		for _, secret := range secrets {
			verifier, err := receiver.NewVerifier(receiver.Config{Secrets: []string{secret}})
			if err == nil {
				r.Body = io.NopCloser(bytes.NewReader(c.Body))
				_, err = verifier.Verify(r)
			}
			if err != nil {
				t.Errorf("verifying %s: %v", c.Body, err)
			}
		}
		w.WriteHeader(http.StatusNoContent)
	}
}

func writeEmbedded(t *testing.T) {
	dir, token := nearlySealed(t)
	s, sink := startAt(t, epoch, func(c *server.Config) { c.Data, c.MasterKey = dir, "" })
	s.Token = token
	populate(t, s, sink).save(t, "embedded.json")
	backups := t.TempDir()
	_, err := server.Backup(t.Context(), s.Data, filepath.Join(backups, "backup"))
	check(t, err)
	pack(t, backups, "backup.zip")
	wantEveryTableUsed(t, openSQL(t, "sqlite", filepath.Join(backups, "backup")), "SELECT name FROM sqlite_schema WHERE type = 'table'")
	pack(t, s.Data, "embedded.zip")
}

func openEmbedded(t *testing.T) server.Location {
	return server.Location{Data: unpack(t, "embedded.zip")}
}

func restoreBackup(t *testing.T) server.Location {
	dir := t.TempDir()
	_, err := server.Restore(t.Context(), dir, filepath.Join(unpack(t, "backup.zip"), "backup"))
	check(t, err)
	return server.Location{Data: dir}
}

func writePostgres(t *testing.T) {
	s, sink := startAt(t, epoch, servertest.OnPostgres(t))
	populate(t, s, sink).save(t, "postgres.json")
	wantEveryTableUsed(t, openSQL(t, "pgx", s.Config.Database),
		"SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind = 'r' AND relpersistence = 'p'")
	dump(t, s.Config.Database, "postgres.sql")
}

func restoreDump(t *testing.T) server.Location {
	return server.Location{Data: t.TempDir(), Database: loadDump(t, "postgres.sql")}
}
