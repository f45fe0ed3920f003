package store

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/bide-dev/bide/internal/core"
)

// fields walks a row's columns in order. One function per table does the walk,
// whether to name the columns, to write them or to read them.
type fields struct {
	mode    mode
	columns []Column
	values  []Value
	err     error
}

type mode int

const (
	naming mode = iota
	writing
	reading
)

// visit writes v, or reads the next value and reports true.
func (f *fields) visit(name string, t Type, v Value) (Value, bool) {
	switch f.mode {
	case reading:
		v, f.values = f.values[0], f.values[1:]
		return v, true
	case writing:
		f.values = append(f.values, v)
	default:
		f.columns = append(f.columns, Column{name, t})
	}
	return v, false
}

func number[T ~int | ~int64](f *fields, name string, p *T) {
	if v, read := f.visit(name, Integer, Value{Int: int64(*p)}); read {
		*p = T(v.Int)
	}
}

func text(f *fields, name string, p *string) {
	if v, read := f.visit(name, Text, Value{Bytes: []byte(*p)}); read {
		*p = string(v.Bytes)
	}
}

func blob(f *fields, name string, p *[]byte) {
	if v, read := f.visit(name, Blob, Value{Bytes: *p}); read && len(v.Bytes) > 0 {
		*p = bytes.Clone(v.Bytes)
	}
}

// flags keeps booleans as bits, the first lowest. New ones go at the end.
func flags(f *fields, name string, bits ...*bool) {
	var n int64
	for i, bit := range bits {
		if *bit {
			n |= 1 << i
		}
	}
	if v, read := f.visit(name, Integer, Value{Int: n}); read {
		for i, bit := range bits {
			*bit = v.Int>>i&1 == 1
		}
	}
}

// document keeps a value as JSON, or as no bytes if it is empty.
func document(f *fields, name string, p any, empty bool) {
	var encoded []byte
	var err error
	if f.mode == writing && !empty {
		encoded, err = json.Marshal(p)
	}
	if v, read := f.visit(name, Blob, Value{Bytes: encoded}); read && len(v.Bytes) > 0 {
		err = json.Unmarshal(v.Bytes, p)
	}
	if err != nil {
		f.err = fmt.Errorf("column %s: %w", name, err)
	}
}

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
	return table[T]{&Table{name, f.columns, keys}, walk, selectAll}
}

func (t table[T]) encode(c Conn, rows []*T) []Value {
	f := fields{mode: writing, values: make([]Value, 0, len(rows)*len(t.Columns))}
	for _, row := range rows {
		t.walk(&f, row)
	}
	if f.err != nil {
		c.Fail(f.err)
	}
	return f.values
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

func (t table[T]) insert(c Conn, rows ...*T) {
	if len(rows) > 0 {
		c.Insert(t.Table, t.encode(c, rows))
	}
}

func (t table[T]) update(c Conn, rows ...*T) {
	if len(rows) > 0 {
		c.Update(t.Table, t.encode(c, rows))
	}
}

func (t table[T]) remove(c Conn, keys []Value) {
	if len(keys) > 0 {
		c.Delete(t.Table, keys)
	}
}

func (t table[T]) fetch(c Conn, keys []Value, lock Lock, each func(*T)) {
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
