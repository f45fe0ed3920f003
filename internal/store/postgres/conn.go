package postgres

import (
	"context"
	"encoding/binary"
	"reflect"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/bide-dev/bide/internal/core"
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
	// awaited is set while rows of a Fetch have yet to come.
	awaited bool
	// pressing is set if it announced work that other nodes should hear of before their next sweep.
	pressing bool
}

const (
	// rowStripes is how many advisory locks stand for all the rows taken with Share or
	// Sole. Row locks would let a stream of sharers starve the one that waits.
	rowStripes = 16
	// nameStripes bounds what a batch takes of the server's table of locks.
	nameStripes = 256
)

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
	c.pending, c.awaited = pgx.Batch{}, false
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
	verb := fetch
	switch lock {
	case store.Exclusive:
		verb = fetchForUpdate
	case store.Share:
		c.lockRows("pg_advisory_xact_lock_shared", t, keys)
	case store.Sole:
		c.lockRows("pg_advisory_xact_lock", t, keys)
	}
	c.read(each, c.engine.statement(verb, t), arrays(t.Columns[:t.Keys], keys)...)
	c.awaited = true
}

func (c *conn) Wait() {
	if c.awaited {
		c.send()
	}
}

func (c *conn) lockRows(function string, t *store.Table, keys []store.Value) {
	var taken []int32
	for key := range slices.Chunk(keys, t.Keys) {
		taken = append(taken, int32(key[t.Keys-1].Int%rowStripes))
	}
	c.lockStripes(function, shareLock, taken)
}

func (c *conn) LockNames(tags []core.Key) {
	var taken []int32
	for _, tag := range tags {
		taken = append(taken, int32(tag%nameStripes))
	}
	c.lockStripes("pg_advisory_xact_lock", nameLock, taken)
}

func (c *conn) lockStripes(function string, class int, stripes []int32) {
	if slices.Sort(stripes); len(stripes) > 0 {
		c.queue("SELECT count("+function+"($1, stripe)) FROM unnest($2::int[]) AS stripe", class, slices.Compact(stripes))
	}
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
