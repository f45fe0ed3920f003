package formats_test

import (
	"bytes"
	"database/sql"
	"os"
	"os/exec"
	"regexp"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib"
	_ "modernc.org/sqlite"

	"github.com/bide-dev/bide/internal/pgtest"
)

func openSQL(t *testing.T, driver, address string) *sql.DB {
	db, err := sql.Open(driver, address)
	check(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}

// wantEveryTableUsed fails if a table is empty: then the scenario lacks a kind of record.
func wantEveryTableUsed(t *testing.T, db *sql.DB, listTables string) {
	rows, err := db.Query(listTables)
	check(t, err)
	defer rows.Close()
	for rows.Next() {
		var table string
		var used bool
		check(t, rows.Scan(&table))
		check(t, db.QueryRow("SELECT EXISTS (SELECT 1 FROM "+table+")").Scan(&used))
		equal(t, "whether the table "+table+" has a row", used, true)
	}
	check(t, rows.Err())
}

// dump stores a PostgreSQL database.
func dump(t *testing.T, url, name string) {
	text, err := exec.Command("pg_dump", "--inserts", "--no-owner", url).Output()
	check(t, err)
	// Without comments and psql's own commands, any client can load it.
	text = regexp.MustCompile(`(?m)^(--.*|\\.*|)\n`).ReplaceAll(text, nil)
	host, err := os.Hostname()
	check(t, err)
	check(t, os.WriteFile(fixture(name), bytes.ReplaceAll(text, []byte("'"+host+" "), []byte("'node ")), 0o644))
}

func loadDump(t *testing.T, name string) (url string) {
	text, err := os.ReadFile(fixture(name))
	check(t, err)
	url = pgtest.URL(t)
	pgtest.Exec(t, url, string(text))
	return url
}
