package postgres

import (
	"bytes"
	"slices"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/store"
)

func (c *conn) FindReceipts(keys []core.Digest, now core.Millis, each func(core.Receipt)) {
	wanted := make([][]byte, len(keys))
	for i := range keys {
		wanted[i] = keys[i][:]
	}
	var expired [][]byte
	c.read(func(row []store.Value) {
		if receipt := store.ReceiptFrom(row); receipt.Expires > now {
			each(receipt)
		} else {
			expired = append(expired, receipt.Key[:])
		}
	}, "SELECT key, request, resource, expires FROM receipts WHERE key = ANY ($1)", wanted)
	c.send()
	if expired != nil {
		c.queue("DELETE FROM receipts WHERE key = ANY ($1) AND expires <= $2", expired, now)
	}
}

// AddReceipts leaves a race to the primary key. It inserts in order, so that racers wait and do not deadlock.
func (c *conn) AddReceipts(receipts []core.Receipt) {
	receipts = slices.Clone(receipts)
	slices.SortFunc(receipts, func(a, b core.Receipt) int { return bytes.Compare(a.Key[:], b.Key[:]) })
	rows := make([]store.Value, 0, len(store.ReceiptRows.Columns)*len(receipts))
	for i := range receipts {
		rows = store.AppendReceipt(rows, &receipts[i])
	}
	c.Insert(store.ReceiptRows, rows)
}

func (c *conn) ExpireReceipts(now core.Millis, limit int) (n int) {
	c.read(func(row []store.Value) { n = int(row[0].Int) }, `WITH gone AS (DELETE FROM receipts WHERE ctid = ANY (ARRAY (
			SELECT ctid FROM receipts WHERE expires <> 0 AND expires <= $1 ORDER BY expires LIMIT $2 FOR UPDATE SKIP LOCKED)) RETURNING 1)
		SELECT count(*) FROM gone`, now, limit)
	c.send()
	return n
}
