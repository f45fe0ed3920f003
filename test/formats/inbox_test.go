package formats_test

import (
	"database/sql"
	"fmt"
	"net/http"
	"path/filepath"
	"sync"
	"testing"

	"github.com/bide-dev/bide/internal/pgtest"
	"github.com/bide-dev/bide/internal/proctest"
	"github.com/bide-dev/bide/receiver"
	"github.com/bide-dev/bide/receiver/receivertest"
)

const inboxSecret = "whsec_c3RvcmVkIGZvcm1hdCBvbmUgaW5ib3g="

// storedRuns has a run in each state, in the order in which they are received.
var storedRuns = []receiver.State{receiver.Succeeded, receiver.Failed, receiver.Interrupted, receiver.Running, receiver.Pending}

func runKey(state receiver.State) string { return "occ_" + string(state) }

func runData(state receiver.State) string { return fmt.Sprintf(`[%q,9007199254740993]`, state) }

// inboxDatabase is watched through the Go package, whichever program works on it: they share a layout.
type inboxDatabase struct {
	*sql.DB
	address string
	runs    *receiver.Store
}

func inSQLite(t *testing.T, dir string) inboxDatabase {
	file := filepath.Join(dir, "inbox.db")
	return inboxDatabase{DB: openSQL(t, "sqlite", file+"?_pragma=busy_timeout(30000)"), address: file}
}

func inPostgres(t *testing.T, url string) inboxDatabase {
	return inboxDatabase{DB: openSQL(t, "pgx", url), address: url}
}

func TestInboxes(t *testing.T) {
	t.Parallel()
	for name, program := range map[string]inboxProgram{"go": goInbox, "typescript": typeScriptInbox} {
		t.Run(name+" on SQLite", func(t *testing.T) {
			parallel(t)
			file := "inbox-" + name + ".zip"
			if *write {
				db, dir := inSQLite(t, t.TempDir()), t.TempDir()
				db.populate(t, program)
				_, err := db.Exec("VACUUM INTO ?", filepath.Join(dir, "inbox.db"))
				check(t, err)
				pack(t, dir, file)
			}
			db := inSQLite(t, unpack(t, file))
			db.finishesItsWork(t, program)
		})
		t.Run(name+" on PostgreSQL", func(t *testing.T) {
			parallel(t)
			file := "inbox-" + name + ".sql"
			if *write {
				db := inPostgres(t, pgtest.URL(t))
				db.populate(t, program)
				dump(t, db.address, file)
			}
			db := inPostgres(t, loadDump(t, file))
			db.finishesItsWork(t, program)
		})
	}
}

func (db *inboxDatabase) populate(t *testing.T, program inboxProgram) {
	url := program(t, *db, func(key, _ string) error {
		if key == runKey(receiver.Running) {
			<-t.Context().Done()
		}
		return map[string]error{runKey(receiver.Failed): receiver.ErrPermanent, runKey(receiver.Interrupted): receiver.ErrInterrupted}[key]
	})
	db.watch(t) // Only now, so that the tables are the program's own.
	for _, state := range storedRuns {
		deliver(t, url, state, runData(state))
		proctest.Eventually(t, "a run that is "+string(state), func() bool { return len(db.keys(t, state)) == 1 })
	}
}

func (db *inboxDatabase) finishesItsWork(t *testing.T, program inboxProgram) {
	db.watch(t)
	for _, state := range storedRuns {
		equal(t, "the runs that are "+string(state), db.keys(t, state), []string{runKey(state)})
	}
	var mu sync.Mutex
	ran, want := map[string]string{}, map[string]string{}
	url := program(t, *db, func(key, data string) error {
		mu.Lock()
		defer mu.Unlock()
		ran[key] += data
		return nil
	})
	proctest.Eventually(t, "the running one to be parked", func() bool { return len(db.keys(t, receiver.Interrupted)) == 2 })
	for _, state := range storedRuns {
		deliver(t, url, state, `"a duplicate"`)
		if state != receiver.Succeeded {
			want[runKey(state)] = runData(state)
		}
	}
	for _, key := range db.keys(t, receiver.Failed, receiver.Interrupted) {
		check(t, db.runs.Retry(t.Context(), key))
	}
	proctest.Eventually(t, "every run to succeed", func() bool { return len(db.keys(t, receiver.Succeeded)) == len(storedRuns) })
	mu.Lock()
	defer mu.Unlock()
	equal(t, "what ran", ran, want)
}

func deliver(t *testing.T, url string, state receiver.State, data string) {
	answer, err := http.DefaultClient.Do(receivertest.NewRequest(t, url, inboxSecret, receiver.Callback{OccurrenceID: runKey(state), Data: []byte(data)}))
	check(t, err)
	defer answer.Body.Close()
	equal(t, "the inbox's answer", answer.StatusCode, http.StatusNoContent)
}

func (db *inboxDatabase) watch(t *testing.T) {
	runs, err := receiver.OpenStore(t.Context(), receiver.Config{DB: db.DB})
	check(t, err)
	db.runs = runs
}

func (db *inboxDatabase) keys(t *testing.T, states ...receiver.State) (keys []string) {
	for run, err := range db.runs.List(t.Context(), states...) {
		check(t, err)
		keys = append(keys, run.RunKey)
	}
	return keys
}
