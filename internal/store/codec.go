package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
)

// fields walks a row's columns in order. One function per table does the walk,
// whether to name the columns, to write them or to read them.
type fields struct {
	mode    mode
	columns []Column
	values  []Value
	err     error

	// Within a pack, values go to or come from bytes. In writing, bytes holds the packs of all rows so far.
	packing bool
	bytes   []byte
}

type mode int

const (
	naming mode = iota
	writing
	reading
)

// visit writes v, or reads the next value and reports true.
func (f *fields) visit(name string, t Type, v Value) (Value, bool) {
	switch {
	case f.packing:
		return f.visitPacked(t, v)
	case f.mode == reading:
		v, f.values = f.values[0], f.values[1:]
		return v, true
	case f.mode == writing:
		f.values = append(f.values, v)
	default:
		f.columns = append(f.columns, Column{name, t})
	}
	return v, false
}

// pack keeps in one column the fields that no query looks into: both engines
// pay for every column of every row that they touch. Each is a varint, which for
// text and bytes is the length of what follows. New fields go at the end, and read as zero in old rows.
func pack(f *fields, name string, walk func()) {
	start := len(f.bytes)
	if f.mode == reading {
		v, _ := f.visit(name, Blob, Value{})
		f.bytes = v.Bytes
	}
	f.packing = true
	walk()
	if f.packing = false; f.mode != reading {
		f.visit(name, Blob, Value{Bytes: f.bytes[start:]})
	}
}

func (f *fields) visitPacked(t Type, v Value) (Value, bool) {
	if f.mode != reading {
		f.bytes = append(binary.AppendVarint(f.bytes, v.Int+int64(len(v.Bytes))), v.Bytes...)
		return v, false
	}
	n, size := binary.Varint(f.bytes)
	if size < 0 || (size == 0 && len(f.bytes) > 0) || (t != Integer && uint64(n) > uint64(len(f.bytes)-size)) {
		f.err = errors.New("a packed column is damaged")
		return Value{}, true
	}
	if f.bytes = f.bytes[size:]; t == Integer {
		return Value{Int: n}, true
	}
	v, f.bytes = Value{Bytes: f.bytes[:n]}, f.bytes[n:]
	return v, true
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
