package pgtest_test

import (
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/bide-dev/bide/internal/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func run(t *testing.T, url, statement string) (rows int64) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	tag, err := conn.Exec(t.Context(), statement)
	if err != nil {
		t.Fatal(err)
	}
	return tag.RowsAffected()
}

func TestEachDatabaseIsFresh(t *testing.T) {
	run(t, pgtest.URL(t), "CREATE TABLE notes (n int)")
	if n := run(t, pgtest.URL(t), "SELECT FROM pg_tables WHERE tablename = 'notes'"); n != 0 {
		t.Error("the second database has the first one's table")
	}
}

func TestCommitsSurviveARestartAndAFailover(t *testing.T) {
	primary := pgtest.Start(t, "fsync=off")
	url := primary.NewDatabase(t)
	run(t, url, "CREATE TABLE notes AS SELECT 1 AS n")
	primary.Restart(t)
	standby := primary.Standby(t)
	run(t, url, "INSERT INTO notes VALUES (2)")
	primary.Stop()
	standby.Promote(t)
	if n := run(t, strings.Replace(url, primary.Addr(), standby.Addr(), 1), "DELETE FROM notes"); n != 2 {
		t.Errorf("the promoted standby has %d rows, want 2", n)
	}
}
