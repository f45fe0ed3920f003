package formats_test

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync"
	"testing"
	"time"

	_ "modernc.org/sqlite"

	"github.com/bide-dev/bide/internal/proctest"
	"github.com/bide-dev/bide/receiver"
	"github.com/bide-dev/bide/receiver/receivertest"
)

const inboxSecret = "whsec_c3RvcmVkIGZvcm1hdCBvbmUgaW5ib3g="

// storedRuns has a run in each state, in the order in which they are received.
var storedRuns = []receiver.State{receiver.Succeeded, receiver.Failed, receiver.Interrupted, receiver.Running, receiver.Pending}

func runKey(state receiver.State) string { return "occ_" + string(state) }

func runData(state receiver.State) string { return fmt.Sprintf(`[%q,9007199254740993]`, state) }

func TestInbox(t *testing.T) {
	t.Parallel()
	if *write {
		writeInbox(t)
	}
	db := openSQLite(t, unpack(t, "inbox.zip"))
	store, err := receiver.OpenStore(t.Context(), receiver.Config{DB: db})
	check(t, err)
	for _, state := range storedRuns {
		equal(t, "the runs that are "+string(state), keysIn(t, store, state), []string{runKey(state)})
	}

	var mu sync.Mutex
	ran := map[string]string{}
	inbox := openInbox(t, db, func(_ context.Context, c receiver.Callback) error {
		mu.Lock()
		defer mu.Unlock()
		ran[c.RunKey] += string(c.Data)
		return nil
	})
	proctest.Eventually(t, "the running one to be parked", func() bool { return len(keysIn(t, store, receiver.Interrupted)) == 2 })
	want := map[string]string{}
	for _, state := range storedRuns {
		deliver(t, inbox, state, `"a duplicate"`)
		if state != receiver.Succeeded {
			want[runKey(state)] = runData(state)
		}
	}
	for _, key := range keysIn(t, store, receiver.Failed, receiver.Interrupted) {
		check(t, inbox.Retry(t.Context(), key))
	}
	proctest.Eventually(t, "every run to succeed", func() bool { return len(keysIn(t, store, receiver.Succeeded)) == len(storedRuns) })
	check(t, inbox.Close())
	equal(t, "what ran", ran, want)
}

func writeInbox(t *testing.T) {
	db, frozen := openSQLite(t, t.TempDir()), make(chan struct{})
	defer close(frozen)
	inbox := openInbox(t, db, func(_ context.Context, c receiver.Callback) error {
		switch c.RunKey {
		case runKey(receiver.Failed):
			return receiver.ErrPermanent
		case runKey(receiver.Interrupted):
			return receiver.ErrInterrupted
		case runKey(receiver.Running):
			<-frozen
		}
		return nil
	})
	for _, state := range storedRuns {
		deliver(t, inbox, state, runData(state))
		proctest.Eventually(t, "a run that is "+string(state), func() bool { return len(keysIn(t, inbox.Store, state)) == 1 })
	}
	dir := t.TempDir()
	_, err := db.Exec("VACUUM INTO ?", filepath.Join(dir, "inbox.db"))
	check(t, err)
	pack(t, dir, "inbox.zip")
}

func openSQLite(t *testing.T, dir string) *sql.DB {
	db, err := sql.Open("sqlite", filepath.Join(dir, "inbox.db"))
	check(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}

func openInbox(t *testing.T, db *sql.DB, handle func(context.Context, receiver.Callback) error) *receiver.Inbox {
	inbox, err := receiver.New(t.Context(), receiver.Config{
		DB: db, Secrets: []string{inboxSecret}, Handle: handle,
		Concurrency: 1, Lease: 2 * time.Second, Retention: forever, Logger: slog.New(slog.DiscardHandler),
	})
	check(t, err)
	t.Cleanup(func() { inbox.Close() })
	return inbox
}

func deliver(t *testing.T, inbox *receiver.Inbox, state receiver.State, data string) {
	answer := httptest.NewRecorder()
	inbox.ServeHTTP(answer, receivertest.NewRequest(t, "/", inboxSecret, receiver.Callback{OccurrenceID: runKey(state), Data: []byte(data)}))
	equal(t, "the inbox's answer", answer.Code, http.StatusNoContent)
}

func keysIn(t *testing.T, store *receiver.Store, states ...receiver.State) (keys []string) {
	for run, err := range store.List(t.Context(), states...) {
		check(t, err)
		keys = append(keys, run.RunKey)
	}
	return keys
}
