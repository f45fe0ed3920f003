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
	// cache is its share of the page cache.
	cache  int
	shaped map[shape]*statement
	err    error
	// writes counts the statements that changed something.
	writes int
}

// shape names a statement that is made from a table's description.
type shape struct {
	verb  verb
	table *store.Table
	rows  int
}

type verb int

const (
	fetch verb = iota
	insert
	update
	remove
)

// OR FAIL spares SQLite a journal for each statement; a failure rolls back the whole transaction anyway.
func (s shape) sql() string {
	t := s.table
	names, found := strings.Join(store.Names(t.Columns), ", "), " WHERE "+assign(t, 0, t.Keys, " AND ")
	if t.Name == occurrences {
		found = foundByPlace
	}
	set, guard := len(t.Columns)-t.Guards, ""
	if t.Guards > 0 {
		guard = " AND " + assign(t, set, len(t.Columns), " AND ")
	}
	row := "(?" + strings.Repeat(", ?", len(t.Columns)-1) + ")"
	return [...]string{
		fetch:  "SELECT " + names + " FROM " + t.Name + found,
		insert: "INSERT OR FAIL INTO " + t.Name + " (" + names + ") VALUES " + row + strings.Repeat(", "+row, s.rows-1),
		update: "UPDATE OR FAIL " + t.Name + " SET " + assign(t, t.Keys, set, ", ") + found + guard,
		remove: "DELETE FROM " + t.Name + found,
	}[s.verb]
}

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
	c.eachRow(shape{fetch, t, 1}, t.Keys, keys, each)
}

func (c *conn) Wait() {}

func (c *conn) Insert(t *store.Table, rows []store.Value) {
	c.writes++
	if t.Name == occurrences {
		t, rows = c.place(t, rows)
	}
	// Within one statement SQLite's cursors stay where they are, so an append needs no search.
	for n := 32; len(rows) > 0; n /= 2 {
		whole := len(rows) - len(rows)%(n*len(t.Columns))
		c.eachRow(shape{insert, t, n}, n*len(t.Columns), rows[:whole], nil)
		rows = rows[whole:]
	}
}

func (c *conn) Update(t *store.Table, rows []store.Value) {
	c.writes++
	before := c.changes()
	c.eachRow(shape{update, t, 1}, len(t.Columns), rows, nil)
	if t.Guards > 0 && c.changes()-before != int64(len(rows)/len(t.Columns)) {
		c.Fail(store.ErrRace)
	}
}

func (c *conn) Delete(t *store.Table, keys []store.Value) {
	c.writes++
	c.eachRow(shape{remove, t, 1}, t.Keys, keys, nil)
}

func (c *conn) eachRow(of shape, width int, values []store.Value, each func([]store.Value)) {
	s := c.shaped[of]
	if s == nil && c.err == nil && len(values) > 0 {
		var err error
		s, err = c.prepare(of.sql())
		c.Fail(err)
		c.shaped[of] = s
	}
	var before []store.Value
	for ; len(values) > 0 && c.err == nil; before, values = values[:width], values[width:] {
		for i, v := range values[:width] {
			// A parameter keeps its value, and most of a row is as in the one before.
			if before == nil || v.Int != before[i].Int || len(v.Bytes)+len(before[i].Bytes) > 0 {
				c.Fail(s.bind(i, of.table.Columns[i%len(of.table.Columns)].Type, v))
			}
		}
		c.step(s, each)
	}
}

// The one process is the whole cluster.

func (c *conn) Node() core.Key                      { return c.engine.node }
func (c *conn) Peers() []core.Key                   { return nil }
func (c *conn) Running() bool                       { return false }
func (c *conn) Acquire(lanes []core.Key) []core.Key { return lanes }
func (c *conn) Release([]core.Key)                  {}
func (c *conn) LockNames([]core.Key)                {}
func (c *conn) Announce([]store.Wake)               {}
