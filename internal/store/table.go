package store

import (
	"fmt"
	"strings"
	"sync"

	"github.com/bide-dev/bide/internal/core"
)

// table ties a Table to the type of its rows.
type table[T any] struct {
	*Table
	walk func(*fields, *T)
	// selectAll is "SELECT columns FROM table ".
	selectAll string
}

func newTable[T any](name string, keys int, walk func(*fields, *T)) table[T] {
	var f fields
	walk(&f, new(T))
	selectAll := "SELECT " + strings.Join(Names(f.columns), ", ") + " FROM " + name + " "
	return table[T]{&Table{Name: name, Columns: f.columns, Keys: keys}, walk, selectAll}
}

// encoders keep their memory from one write to the next.
var encoders = sync.Pool{New: func() any { return new(fields) }}

// write encodes rows, and hands them to one of a Conn's methods.
func (t table[T]) write(c Conn, verb func(Conn, *Table, []Value), rows []*T) {
	if len(rows) == 0 {
		return
	}
	f := encoders.Get().(*fields)
	defer encoders.Put(f)
	*f = fields{mode: writing, values: f.values[:0], bytes: f.bytes[:0]}
	for _, row := range rows {
		t.walk(f, row)
	}
	if f.err != nil {
		c.Fail(f.err)
	}
	verb(c, t.Table, f.values)
	clear(f.values)
}

func (t table[T]) decoder(c Conn, each func(*T)) func([]Value) {
	f := &fields{mode: reading}
	return func(values []Value) {
		row := new(T)
		f.values = values
		if t.walk(f, row); f.err != nil {
			c.Fail(fmt.Errorf("reading %s: %w", t.Name, f.err))
			return
		}
		each(row)
	}
}

func (t table[T]) insert(c Conn, rows ...*T) { t.write(c, Conn.Insert, rows) }

func (t table[T]) update(c Conn, rows ...*T) { t.write(c, Conn.Update, rows) }

func (t table[T]) remove(c Conn, keys []Value) {
	if len(keys) > 0 {
		c.Delete(t.Table, keys)
	}
}

func (t table[T]) fetch(c Conn, keys []Value, lock Lock, each func(*T)) {
	if t.request(c, keys, lock, each); len(keys) > 0 {
		c.Wait()
	}
}

// request is fetch without the wait.
func (t table[T]) request(c Conn, keys []Value, lock Lock, each func(*T)) {
	if len(keys) > 0 {
		c.Fetch(t.Table, keys, lock, t.decoder(c, each))
	}
}

// one fetches a single row, or nil.
func (t table[T]) one(c Conn, lock Lock, keys ...core.Key) (found *T) {
	t.fetch(c, appendKeys(nil, keys...), lock, func(row *T) { found = row })
	return found
}

// where streams the rows that a clause selects.
func (t table[T]) where(c Conn, each func(*T), clause string, args ...any) {
	decode := t.decoder(c, each)
	c.Query(t.selectAll+clause, func(_ int, row []Value) { decode(row) }, args)
}

// all collects the rows that a clause selects.
func (t table[T]) all(c Conn, clause string, args ...any) (rows []*T) {
	t.where(c, func(row *T) { rows = append(rows, row) }, clause, args...)
	return rows
}

func appendKeys(values []Value, keys ...core.Key) []Value {
	for _, k := range keys {
		values = append(values, Value{Int: int64(k)})
	}
	return values
}

func (v Value) key() core.Key { return core.Key(v.Int) }
