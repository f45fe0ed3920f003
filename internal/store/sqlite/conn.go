package sqlite

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/store"
)

// conn implements store.Conn row by row: in one process a statement costs no round trip.
type conn struct {
	*handle
	engine *Engine
	shaped map[shape]*statement
	err    error
	// writes counts the statements that changed something.
	writes int
}

// shape names a statement that is made from a table's description.
type shape struct {
	table *store.Table
	sql   *func(*store.Table) string
}

var (
	fetchSQL = func(t *store.Table) string {
		return "SELECT " + strings.Join(store.Names(t.Columns), ", ") + " FROM " + t.Name + " WHERE " + assign(t, 0, t.Keys, " AND ")
	}
	// OR FAIL spares SQLite a journal for each statement; a failure rolls back the whole transaction anyway.
	insertSQL = func(t *store.Table) string {
		return "INSERT OR FAIL INTO " + t.Name + " (" + strings.Join(store.Names(t.Columns), ", ") + ") VALUES (?" + strings.Repeat(", ?", len(t.Columns)-1) + ")"
	}
	updateSQL = func(t *store.Table) string {
		return "UPDATE OR FAIL " + t.Name + " SET " + assign(t, t.Keys, len(t.Columns), ", ") + " WHERE " + assign(t, 0, t.Keys, " AND ")
	}
	deleteSQL = func(t *store.Table) string {
		return "DELETE FROM " + t.Name + " WHERE " + assign(t, 0, t.Keys, " AND ")
	}
)

func assign(t *store.Table, from, to int, separator string) string {
	var parts []string
	for i := from; i < to; i++ {
		parts = append(parts, fmt.Sprintf("%s = ?%d", t.Columns[i].Name, i+1))
	}
	return strings.Join(parts, separator)
}

func (c *conn) Fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

func (c *conn) Query(sql string, each func(int, []store.Value), lists ...[]any) {
	if c.err != nil || len(lists) == 0 {
		return
	}
	s, err := c.prepare(sql)
	c.Fail(err)
	for n := 0; n < len(lists) && c.err == nil; n++ {
		for i, arg := range lists[n] {
			switch arg := arg.(type) {
			case string:
				c.Fail(s.bind(i, store.Text, store.Value{Bytes: []byte(arg)}))
			case []byte:
				c.Fail(s.bind(i, store.Blob, store.Value{Bytes: arg}))
			default:
				c.Fail(s.bind(i, store.Integer, store.Value{Int: reflect.ValueOf(arg).Int()}))
			}
		}
		c.step(s, func(row []store.Value) { each(n, row) })
	}
}

func (c *conn) step(s *statement, each func([]store.Value)) {
	if c.err == nil {
		c.Fail(s.run(func(row []store.Value) bool { each(row); return c.err == nil }))
	}
}

func (c *conn) Exec(sql string, args ...any) {
	c.writes++
	c.Query(sql, nil, args)
}

func (c *conn) Fetch(t *store.Table, keys []store.Value, _ store.Lock, each func([]store.Value)) {
	c.eachRow(shape{t, &fetchSQL}, t.Keys, keys, each)
}

func (c *conn) Insert(t *store.Table, rows []store.Value) {
	c.writes++
	c.eachRow(shape{t, &insertSQL}, len(t.Columns), rows, nil)
}

func (c *conn) Update(t *store.Table, rows []store.Value) {
	c.writes++
	c.eachRow(shape{t, &updateSQL}, len(t.Columns), rows, nil)
}

func (c *conn) Delete(t *store.Table, keys []store.Value) {
	c.writes++
	c.eachRow(shape{t, &deleteSQL}, t.Keys, keys, nil)
}

func (c *conn) eachRow(of shape, width int, values []store.Value, each func([]store.Value)) {
	s := c.shaped[of]
	if s == nil && c.err == nil {
		var err error
		s, err = c.prepare((*of.sql)(of.table))
		c.Fail(err)
		c.shaped[of] = s
	}
	var before []store.Value
	for ; len(values) > 0 && c.err == nil; before, values = values[:width], values[width:] {
		for i, v := range values[:width] {
			// A parameter keeps its value, and most of a row is as in the one before.
			if before == nil || v.Int != before[i].Int || len(v.Bytes)+len(before[i].Bytes) > 0 {
				c.Fail(s.bind(i, of.table.Columns[i].Type, v))
			}
		}
		c.step(s, each)
	}
}

// The one process is the whole cluster.

func (c *conn) Node() core.Key                      { return c.engine.node }
func (c *conn) Peers() []core.Key                   { return nil }
func (c *conn) Acquire(lanes []core.Key) []core.Key { return lanes }
func (c *conn) Release([]core.Key)                  {}
func (c *conn) Announce([]store.Wake)               {}
func (c *conn) Settled() core.Key                   { return core.MaxKey }
