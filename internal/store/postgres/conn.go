package postgres

import (
	"context"
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/bide-dev/bide/internal/store"
)

// conn implements store.Conn. Each call is one statement, however many rows it
// has, and statements wait in a pipeline until a read or the commit sends them.
type conn struct {
	ctx     context.Context
	pg      *pgx.Conn
	engine  *Engine
	pending pgx.Batch
	node    int64
	err     error
	// pressing is set if it announced work that other nodes should hear of before their next sweep.
	pressing bool
}

// stripes is how many advisory locks stand for all the rows taken with Share or
// Sole. Row locks would let a stream of sharers starve the one that waits.
const stripes = 16

func (c *conn) Fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

func (c *conn) queue(sql string, args ...any) *pgx.QueuedQuery { return c.pending.Queue(sql, args...) }

func (c *conn) send() {
	if c.err == nil {
		err := c.pg.SendBatch(c.ctx, &c.pending).Close()
		c.Fail(c.engine.classify(err))
	}
	c.pending = pgx.Batch{}
}

// read queues a query whose rows go to each.
func (c *conn) read(each func([]store.Value), sql string, args ...any) {
	c.queue(sql, args...).Query(func(rows pgx.Rows) error {
		if err := rows.Err(); err != nil {
			return err
		}
		fields := rows.FieldDescriptions()
		row := make([]store.Value, len(fields))
		for c.err == nil && rows.Next() {
			for i, raw := range rows.RawValues() {
				if row[i] = (store.Value{Bytes: raw}); fields[i].DataTypeOID == pgtype.Int8OID && raw != nil {
					row[i] = store.Value{Int: int64(binary.BigEndian.Uint64(raw))}
				}
			}
			each(row)
		}
		return rows.Err()
	})
}

func plain(args []any) []any {
	args = slices.Clone(args)
	for i, arg := range args {
		if v := reflect.ValueOf(arg); v.CanInt() {
			args[i] = v.Int()
		}
	}
	return args
}

func (c *conn) Query(sql string, each func(int, []store.Value), lists ...[]any) {
	for n, args := range lists {
		c.read(func(row []store.Value) { each(n, row) }, sql, plain(args)...)
	}
	if len(lists) > 0 {
		c.send()
	}
}

func (c *conn) Exec(sql string, args ...any) { c.queue(sql, plain(args)...) }

func (c *conn) Fetch(t *store.Table, keys []store.Value, lock store.Lock, each func([]store.Value)) {
	args, verb := arrays(t.Columns[:t.Keys], keys), fetch
	switch lock {
	case store.Exclusive:
		verb = fetchForUpdate
	case store.Share:
		c.lockStripes("pg_advisory_xact_lock_shared", args[t.Keys-1].([]int64))
	case store.Sole:
		c.lockStripes("pg_advisory_xact_lock", args[t.Keys-1].([]int64))
	}
	c.read(each, c.engine.statement(verb, t), args...)
	c.send()
}

func (c *conn) lockStripes(function string, keys []int64) {
	taken := make([]int32, len(keys))
	for i, k := range keys {
		taken[i] = int32(k % stripes)
	}
	slices.Sort(taken)
	c.queue("SELECT count("+function+"($1, stripe)) FROM unnest($2::int[]) AS stripe", shareLock, slices.Compact(taken))
}

func (c *conn) Insert(t *store.Table, rows []store.Value) {
	c.queue(c.engine.statement(insert, t), arrays(t.Columns, rows)...)
}

func (c *conn) Update(t *store.Table, rows []store.Value) {
	c.queue(c.engine.statement(update, t), arrays(t.Columns, rows)...)
}

func (c *conn) Delete(t *store.Table, keys []store.Value) {
	c.queue(c.engine.statement(remove, t), arrays(t.Columns[:t.Keys], keys)...)
}

// arrays turns rows into an array for each column.
func arrays(columns []store.Column, values []store.Value) []any {
	width := len(columns)
	args := make([]any, width)
	for i, column := range columns {
		switch column.Type {
		case store.Integer:
			args[i] = pluck(values, width, i, func(v store.Value) int64 { return v.Int })
		case store.Text:
			args[i] = pluck(values, width, i, func(v store.Value) string { return string(v.Bytes) })
		default:
			args[i] = pluck(values, width, i, func(v store.Value) []byte {
				if v.Bytes == nil {
					return []byte{}
				}
				return v.Bytes
			})
		}
	}
	return args
}

func pluck[T any](values []store.Value, width, column int, get func(store.Value) T) []T {
	array := make([]T, len(values)/width)
	for row := range array {
		array[row] = get(values[row*width+column])
	}
	return array
}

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
