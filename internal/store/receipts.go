package store

import "github.com/bide-dev/bide/internal/core"

// ReceiptRows names the columns that receipts have in every engine.
var ReceiptRows = &Table{Name: "receipts", Columns: []Column{{"key", Blob}, {"request", Blob}, {"resource", Integer}, {"expires", Integer}}}

// ReceiptFrom reads such a row.
func ReceiptFrom(row []Value) core.Receipt {
	return core.Receipt{Key: core.Digest(row[0].Bytes), Request: core.Digest(row[1].Bytes), Resource: row[2].key(), Expires: row[3].Int}
}

// AppendReceipt writes such a row.
func AppendReceipt(rows []Value, r *core.Receipt) []Value {
	return append(rows, Value{Bytes: r.Key[:]}, Value{Bytes: r.Request[:]}, Value{Int: int64(r.Resource)}, Value{Int: r.Expires})
}

// FindReceipts returns the live receipts of those keys that have one.
func (tx *Tx) FindReceipts(keys []core.Digest) map[core.Digest]core.Receipt {
	found := make(map[core.Digest]core.Receipt, len(keys))
	if len(keys) > 0 {
		tx.conn.FindReceipts(keys, tx.Now, func(r core.Receipt) { found[r.Key] = r })
	}
	return found
}

// AddReceipts commits receipts with the resources that they stand for. Written
// afterwards, a crash in between would let a retry create a second one.
func (tx *Tx) AddReceipts(receipts ...core.Receipt) {
	if len(receipts) > 0 {
		tx.conn.AddReceipts(receipts)
	}
}
