package pgtest_test

import (
	"os"
	"strings"
	"testing"

	"github.com/bide-dev/bide/internal/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func TestEachDatabaseIsFresh(t *testing.T) {
	pgtest.Exec(t, pgtest.URL(t), "CREATE TABLE notes (n int)")
	if n := pgtest.Exec(t, pgtest.URL(t), "SELECT FROM pg_tables WHERE tablename = 'notes'"); n != 0 {
		t.Error("the second database has the first one's table")
	}
}

func TestCommitsSurviveARestartAndAFailover(t *testing.T) {
	primary := pgtest.Start(t, "fsync=off")
	url := primary.NewDatabase(t)
	pgtest.Exec(t, url, "CREATE TABLE notes AS SELECT 1 AS n")
	primary.Restart(t)
	standby := primary.Standby(t)
	pgtest.Exec(t, url, "INSERT INTO notes VALUES (2)")
	primary.Stop()
	standby.Promote(t)
	if n := pgtest.Exec(t, strings.Replace(url, primary.Addr(), standby.Addr(), 1), "DELETE FROM notes"); n != 2 {
		t.Errorf("the promoted standby has %d rows, want 2", n)
	}
}
