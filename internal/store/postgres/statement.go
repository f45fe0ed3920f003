package postgres

import (
	"fmt"
	"strings"

	"github.com/bide-dev/bide/internal/store"
)

type verb int

const (
	fetch verb = iota
	fetchForUpdate
	insert
	update
	remove
)

// statement writes, once, the SQL that applies a verb to arrays of rows. Each
// finds its rows one by one in a subquery, which no planner can turn into a scan.
func (e *Engine) statement(v verb, t *store.Table) string {
	type shape struct {
		verb
		*store.Table
	}
	if sql, ok := e.sql.Load(shape{v, t}); ok {
		return sql.(string)
	}
	var arrays, equal []string
	for i, column := range t.Columns {
		arrays = append(arrays, fmt.Sprintf("unnest($%d::%s[]) AS v%[1]d", i+1, [...]string{"bigint", "text", "bytea"}[column.Type]))
		equal = append(equal, fmt.Sprintf("%s = given.v%d", column.Name, i+1))
	}
	set := len(t.Columns) - t.Guards
	names := strings.Join(store.Names(t.Columns), ", ")
	rows, keys := "SELECT "+strings.Join(arrays, ", "), "SELECT "+strings.Join(arrays[:t.Keys], ", ")
	found := " FROM " + t.Name + " WHERE " + strings.Join(equal[:t.Keys], " AND ")
	skip := ""
	if t.Unlocked {
		skip = " FOR UPDATE SKIP LOCKED" // Waiting, out of the order in which others lock, could deadlock.
	}
	sql := [...]string{
		fetch:          "SELECT found.* FROM (" + keys + ") AS given, LATERAL (SELECT " + names + found + " OFFSET 0) AS found",
		fetchForUpdate: "SELECT found.* FROM (" + keys + ") AS given, LATERAL (SELECT " + names + found + " FOR UPDATE) AS found",
		insert:         "INSERT INTO " + t.Name + " (" + names + ") " + rows,
		update: "UPDATE " + t.Name + " AS target SET " + strings.Join(equal[t.Keys:set], ", ") +
			" FROM (" + rows + ") AS given WHERE target.ctid = (SELECT ctid" + found + skip + ")",
		remove: "DELETE FROM " + t.Name + " WHERE ctid = ANY (ARRAY (SELECT found.ctid FROM (" + keys +
			") AS given, LATERAL (SELECT ctid" + found + " OFFSET 0) AS found))",
	}[v]
	if t.Guards > 0 {
		// Dividing by zero is how a count that is short stops the COMMIT behind it in the pipeline.
		sql = "WITH done AS (" + sql + " AND " + strings.Join(equal[set:], " AND ") + " RETURNING 1) SELECT 1 / (count(*) = cardinality($1))::int FROM done"
	}
	e.sql.Store(shape{v, t}, sql)
	return sql
}
