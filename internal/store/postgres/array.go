package postgres

import (
	"context"
	"encoding/binary"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/bide-dev/bide/internal/store"
)

// array is a column of rows in PostgreSQL's binary form. pgx would box and plan each of its elements.
type array []byte

var elementTypes = [...]uint32{store.Integer: pgtype.Int8OID, store.Text: pgtype.TextOID, store.Blob: pgtype.ByteaOID}

// arrays turns rows into an array for each column.
func arrays(columns []store.Column, values []store.Value) []any {
	size := 20*len(columns) + 12*len(values)
	for _, v := range values {
		size += len(v.Bytes)
	}
	args, b := make([]any, len(columns)), make([]byte, 0, size)
	for i, column := range columns {
		start := len(b)
		// One dimension, no NULLs, the type, the length, the first index.
		for _, word := range [...]uint32{1, 0, elementTypes[column.Type], uint32(len(values) / len(columns)), 1} {
			b = binary.BigEndian.AppendUint32(b, word)
		}
		for at := i; at < len(values); at += len(columns) {
			if v := values[at]; column.Type == store.Integer {
				b = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint32(b, 8), uint64(v.Int))
			} else {
				b = append(binary.BigEndian.AppendUint32(b, uint32(len(v.Bytes))), v.Bytes...)
			}
		}
		args[i] = array(b[start:])
	}
	return args
}

// arrayCodec sends an array as it is, and leaves all else to pgx.
type arrayCodec struct{ pgtype.Codec }

func (c arrayCodec) PlanEncode(m *pgtype.Map, oid uint32, format int16, value any) pgtype.EncodePlan {
	if _, ok := value.(array); ok {
		return c
	}
	return c.Codec.PlanEncode(m, oid, format, value)
}

func (arrayCodec) Encode(value any, to []byte) ([]byte, error) {
	return append(to, value.(array)...), nil
}

func registerArrays(_ context.Context, c *pgx.Conn) error {
	for _, oid := range [...]uint32{pgtype.Int8ArrayOID, pgtype.TextArrayOID, pgtype.ByteaArrayOID} {
		t, _ := c.TypeMap().TypeForOID(oid)
		c.TypeMap().RegisterType(&pgtype.Type{Name: t.Name, OID: oid, Codec: arrayCodec{t.Codec}})
	}
	return nil
}
