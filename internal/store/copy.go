package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/bide-dev/bide/internal/core"
)

// Tables lists all that an installation consists of. The settings go last: until they are there, no server takes the copy for whole.
var Tables = []*Table{
	environments.Table, apiKeys.Table, endpoints.Table, schedules.Table, payloads.Table,
	occurrences.Table, attempts.Table, tags.Table, ReceiptRows, settings.Table,
}

// Count is the number of rows in a table.
type Count struct {
	Table string
	Rows  int64
}

// Copy moves a stopped installation into an empty store, and checks the counts.
// progress hears how many rows are done, and of how many.
func Copy(ctx context.Context, from, to *Store, progress func(done, total int64)) (counts []Count, err error) {
	now := from.Clock.Millis()
	// With a deadline of its own, the one long read escapes the engine's usual one.
	ctx, cancel := context.WithTimeout(ctx, 7*24*time.Hour)
	defer cancel()
	if err := to.Read(ctx, func(tx *Tx) error {
		if tx.OldestEnvironment() != nil {
			return errors.New("the destination is not empty; copy into a new folder or database")
		}
		return nil
	}); err != nil {
		return nil, err
	}
	err = from.Read(ctx, func(tx *Tx) error {
		if tx.Setting(MasterKeyCheck) == nil {
			return errors.New("the source holds no Bide installation")
		}
		if tx.conn.Running() {
			return errors.New("the source has running nodes; stop them first, and give any that was killed five seconds")
		}
		var done, total int64
		for _, t := range Tables {
			counts = append(counts, Count{t.Name, tx.number("SELECT count(*) " + liveRows(t, now))})
			total += counts[len(counts)-1].Rows
		}
		for i, t := range Tables {
			if err := tx.copyTable(ctx, from, to, t, now, counts[i].Rows, func(rows int) { done += int64(rows); progress(done, total) }); err != nil {
				return fmt.Errorf("copying %s: %w", t.Name, err)
			}
		}
		return nil
	})
	return counts, err
}

func liveRows(t *Table, now core.Millis) string {
	if t == ReceiptRows {
		return fmt.Sprintf("FROM receipts WHERE expires > %d", now)
	}
	return "FROM " + t.Name
}

func (tx *Tx) copyTable(ctx context.Context, from, to *Store, t *Table, now core.Millis, want int64, progress func(rows int)) error {
	const chunkRows, chunkBytes = 5000, 8 << 20
	var chunk []Value
	size := 0
	write := func() {
		if err := to.Engine.Write(ctx, func(c Conn) error { insertCopies(c, t, chunk); return nil }); err != nil {
			tx.conn.Fail(err)
		}
		progress(len(chunk) / len(t.Columns))
		chunk, size = nil, 0
	}
	sql := "SELECT " + strings.Join(Names(t.Columns), ", ") + " " + liveRows(t, now)
	if t == ReceiptRows && from.Engine.Concurrent() { // One writer's are in order already, and it would sort them in memory.
		sql += " ORDER BY expires"
	}
	tx.query(func(row []Value) {
		for _, v := range row {
			chunk, size = append(chunk, Value{v.Int, bytes.Clone(v.Bytes)}), size+len(v.Bytes)
		}
		if len(chunk) >= chunkRows*len(row) || size >= chunkBytes {
			write()
		}
	}, sql)
	if len(chunk) > 0 {
		write()
	}
	return to.Read(ctx, func(tx *Tx) error {
		if got := tx.number("SELECT count(*) " + liveRows(t, now)); got != want {
			return fmt.Errorf("the source has %d rows and the destination %d", want, got)
		}
		return nil
	})
}

func insertCopies(c Conn, t *Table, rows []Value) {
	if t != ReceiptRows {
		c.Insert(t, rows)
		return
	}
	var receipts []core.Receipt
	for ; len(rows) > 0; rows = rows[len(t.Columns):] {
		receipts = append(receipts, ReceiptFrom(rows))
	}
	c.AddReceipts(receipts)
}
