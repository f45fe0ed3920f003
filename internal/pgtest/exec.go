package pgtest

import (
	"testing"

	"github.com/jackc/pgx/v5"
)

// Exec runs a statement in a database, and returns how many rows it concerned.
func Exec(t testing.TB, database, statement string) int64 {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), database)
	check(t, err)
	defer conn.Close(t.Context())
	tag, err := conn.Exec(t.Context(), statement)
	if err != nil {
		t.Fatalf("%s: %v", statement, err)
	}
	return tag.RowsAffected()
}
