package receiver_test

import (
	"context"
	"database/sql"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib"
	_ "modernc.org/sqlite"

	"github.com/bide-dev/bide/internal/pgtest"
	"github.com/bide-dev/bide/receiver"
	"github.com/bide-dev/bide/receiver/receivertest"
)

const secret = "whsec_dGVzdC1vbmx5LXNlY3JldC0wMTIzNDU2Nzg5"

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// site is one database, which each pool reaches as another process would.
type site struct {
	*testing.T
	driver, source string
	db             *sql.DB
}

func newSite(t *testing.T, driver string) *site {
	s := &site{T: t, driver: driver, source: filepath.Join(t.TempDir(), "app.db")}
	if driver == "pgx" {
		s.source = pgtest.URL(t)
	}
	s.db = s.pool()
	return s
}

func onBoth(t *testing.T, test func(s *site)) {
	t.Parallel()
	for _, driver := range []string{"sqlite", "pgx"} {
		t.Run(driver, func(t *testing.T) {
			t.Parallel()
			test(newSite(t, driver))
		})
	}
}

// pool is opened with no options at all.
func (s *site) pool() *sql.DB {
	db := must(sql.Open(s.driver, s.source))
	s.Cleanup(func() { db.Close() })
	return db
}

func (s *site) start(config receiver.Config) *receiver.Inbox {
	s.Helper()
	if config.DB == nil {
		config.DB = s.db
	}
	if config.Backoff == 0 {
		config.Backoff = time.Millisecond
	}
	if config.Logger == nil {
		config.Logger = slog.New(slog.DiscardHandler)
	}
	config.Secrets = []string{secret}
	inbox, err := receiver.New(s.Context(), config)
	if err != nil {
		s.Fatal(err)
	}
	s.Cleanup(func() { inbox.Close() })
	return inbox
}

func (s *site) exec(query string, args ...any) {
	s.Helper()
	if _, err := s.db.Exec(query, args...); err != nil {
		s.Fatal(err)
	}
}

func (s *site) count(from string) (n int) {
	s.Helper()
	if err := s.db.QueryRow("SELECT count(*) FROM " + from).Scan(&n); err != nil {
		s.Fatal(err)
	}
	return n
}

func (s *site) wantCount(from string, want int) {
	s.Helper()
	if got := s.count(from); got != want {
		s.Errorf("%s: %d rows, want %d", from, got, want)
	}
}

func (s *site) awaitCount(from string, want int) {
	s.Helper()
	for deadline := time.Now().Add(30 * time.Second); s.count(from) != want; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("%s: %d rows, want %d", from, s.count(from), want)
		}
	}
}

func (s *site) await(state receiver.State, want int) {
	s.Helper()
	s.awaitCount("bide_inbox WHERE state = '"+string(state)+"'", want)
}

func serve(handler http.Handler, r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	handler.ServeHTTP(w, r)
	return w
}

func (s *site) send(inbox http.Handler, key string, want int) {
	s.Helper()
	if w := serve(inbox, receivertest.NewRequest(s, "/", secret, receiver.Callback{OccurrenceID: key})); w.Code != want {
		s.Errorf("%s was answered %d %q, want %d", key, w.Code, w.Body, want)
	}
}

func (s *site) list(inbox *receiver.Inbox, states ...receiver.State) (runs []receiver.Run) {
	for run, err := range inbox.List(s.Context(), states...) {
		runs = append(runs, must(run, err))
	}
	return runs
}

// calls is a handler that records what it is given.
type calls struct {
	mu  sync.Mutex
	got []receiver.Callback
}

func (c *calls) handle(_ context.Context, callback receiver.Callback) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.got = append(c.got, callback)
	return nil
}

func (c *calls) want(t testing.TB, keys ...string) {
	t.Helper()
	c.mu.Lock()
	defer c.mu.Unlock()
	var got []string
	for _, callback := range c.got {
		got = append(got, callback.RunKey)
	}
	slices.Sort(got)
	if !slices.Equal(got, slices.Sorted(slices.Values(keys))) {
		t.Errorf("ran %q, want %q", got, keys)
	}
}

func nothing(context.Context, receiver.Callback) error { return nil }

const createEffects = "CREATE TABLE effects (run_key text)"

func effect(ctx context.Context, tx *sql.Tx, c receiver.Callback) error {
	_, err := tx.ExecContext(ctx, "INSERT INTO effects VALUES ($1)", c.RunKey)
	return err
}
