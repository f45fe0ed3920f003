package sqlite

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/store"
)

// Receipts are appended to a log: random keys in a B-tree would touch another
// page for every create. Each stretch of the log is indexed by a run, which is
// a Bloom filter in memory and blocks of entries on disk. A run is written
// once, when it is full, and dropped whole when its receipts have expired. A
// new key, which is the usual case, costs one cache line for each run and no read.
const (
	runBits     = 17
	runSize     = 1 << runBits
	blockBits   = 9
	blocks      = 1 << blockBits
	filterBytes = 2 * runSize // 16 bits a key: about one false hit in a thousand.
	lineBytes   = 64
)

var (
	receiptLog    = &store.Table{Name: "receipts", Keys: 1, Columns: append([]store.Column{{Name: "seq"}}, store.ReceiptRows.Columns...)}
	receiptBlocks = &store.Table{Name: "receipt_blocks", Keys: 1, Columns: []store.Column{{Name: "id"}, {Name: "entries", Type: store.Blob}}}
)

// run indexes the receipts whose seq is in [id*runSize, (id+1)*runSize).
type run struct {
	id     int64
	filter []byte
	// open holds the blocks until they are on disk. An entry is 8 bytes: 47 bits of a key, then a place in the run.
	open *[blocks][]byte
}

// receiptIndex belongs to the writer. It may hold entries for receipts that were
// rolled back or have expired, since every hit is checked against the log.
type receiptIndex struct {
	runs []run
	next int64
	// rows is reused from one insert to the next.
	rows []store.Value
	// sealing is how many runs, from the first, are on disk once this transaction commits; expiring, how many are gone.
	sealing, expiring int
}

// probe is where a key lies in any filter: eight bits of one cache line, one in each of its words.
type probe struct {
	line  int
	masks [lineBytes / 8]uint64
}

func probeOf(key *core.Digest) probe {
	bits := binary.LittleEndian.Uint64(key[8:])
	p := probe{line: int(bits>>48) % (filterBytes / lineBytes) * lineBytes}
	for i := range p.masks {
		p.masks[i] = 1 << (bits >> (6 * i) & 63)
	}
	return p
}

func (r *run) mayHold(p *probe) bool {
	line := r.filter[p.line:][:lineBytes]
	var missing uint64
	for i, mask := range p.masks {
		missing |= mask &^ binary.LittleEndian.Uint64(line[8*i:])
	}
	return missing == 0
}

func entryOf(key *core.Digest) (block int64, entry uint64) {
	bits := binary.LittleEndian.Uint64(key[:])
	return int64(bits % blocks), bits &^ (runSize - 1)
}

func (x *receiptIndex) add(key *core.Digest, seq int64) {
	if n := len(x.runs); n == 0 || x.runs[n-1].id != seq>>runBits {
		x.runs = append(x.runs, run{id: seq >> runBits, filter: make([]byte, filterBytes), open: new([blocks][]byte)})
	}
	r, p := &x.runs[len(x.runs)-1], probeOf(key)
	for i, mask := range p.masks {
		word := r.filter[p.line+8*i:]
		binary.LittleEndian.PutUint64(word, binary.LittleEndian.Uint64(word)|mask)
	}
	block, entry := entryOf(key)
	r.open[block] = binary.LittleEndian.AppendUint64(r.open[block], entry|uint64(seq%runSize))
	x.next = seq + 1
}

// load reads the filters, and indexes again the part of the log that no run on disk covers.
func (x *receiptIndex) load(c *conn) {
	c.Query("SELECT id, filter FROM receipt_runs ORDER BY id", func(_ int, row []store.Value) {
		x.runs = append(x.runs, run{id: row[0].Int, filter: bytes.Clone(row[1].Bytes)})
		x.next = (row[0].Int + 1) << runBits
	}, nil)
	c.Query("SELECT seq, key FROM receipts WHERE seq >= $1 ORDER BY seq", func(_ int, row []store.Value) {
		x.add((*core.Digest)(row[1].Bytes), row[0].Int)
	}, []any{x.next})
}

// seal writes out the runs that are full.
func (x *receiptIndex) seal(c *conn) {
	x.sealing, x.expiring = max(len(x.runs)-1, 0), 0
	for i := x.sealing - 1; i >= 0 && x.runs[i].open != nil; i-- {
		r := x.runs[i]
		rows := make([]store.Value, 0, 2*blocks)
		for block, entries := range r.open {
			rows = append(rows, store.Value{Int: r.id<<blockBits | int64(block)}, store.Value{Bytes: entries})
		}
		c.Insert(receiptBlocks, rows)
		c.Exec("INSERT INTO receipt_runs VALUES ($1, $2)", r.id, r.filter)
	}
}

// ended lets go of the memory that a commit has made needless.
func (x *receiptIndex) ended(committed bool) {
	if !committed {
		return
	}
	for i := x.sealing - 1; i >= 0 && x.runs[i].open != nil; i-- {
		x.runs[i].open = nil
	}
	x.runs = slices.Delete(x.runs, 0, x.expiring)
}

func (c *conn) FindReceipts(keys []core.Digest, now core.Millis, each func(core.Receipt)) {
	runs := c.engine.receipts.runs
	for i := range keys {
		key := &keys[i]
		p := probeOf(key)
		for r := range runs {
			if !runs[r].mayHold(&p) {
				continue
			}
			c.Fetch(receiptLog, c.candidates(&runs[r], key), store.NoLock, func(row []store.Value) {
				if receipt := store.ReceiptFrom(row[1:]); receipt.Key == *key && receipt.Expires > now {
					each(receipt)
				}
			})
		}
	}
}

// candidates lists the places in the log where a run may have a key.
func (c *conn) candidates(r *run, key *core.Digest) (seqs []store.Value) {
	block, wanted := entryOf(key)
	search := func(entries []byte) {
		for ; len(entries) > 0; entries = entries[8:] {
			if entry := binary.LittleEndian.Uint64(entries); entry&^(runSize-1) == wanted {
				seqs = append(seqs, store.Value{Int: r.id<<runBits | int64(entry%runSize)})
			}
		}
	}
	if r.open != nil {
		search(r.open[block])
	} else {
		c.Fetch(receiptBlocks, []store.Value{{Int: r.id<<blockBits | block}}, store.NoLock, func(row []store.Value) { search(row[1].Bytes) })
	}
	return seqs
}

func (c *conn) AddReceipts(receipts []core.Receipt) {
	x := &c.engine.receipts
	x.rows = x.rows[:0]
	for i := range receipts {
		r := &receipts[i]
		x.rows = store.AppendReceipt(append(x.rows, store.Value{Int: x.next}), r)
		x.add(&r.Key, x.next)
	}
	c.Insert(receiptLog, x.rows)
}

func (c *conn) ExpireReceipts(now core.Millis, limit int) int {
	x := &c.engine.receipts
	var removed []store.Value
	var moved []core.Receipt
	oldest := x.next // The first seq that stays.
	c.Query("SELECT seq, key, request, resource, expires FROM receipts ORDER BY seq LIMIT $1", func(_ int, row []store.Value) {
		receipt := store.ReceiptFrom(row[1:])
		// One from a clock that was far ahead would hold up all that came later, so it goes to the log's end.
		moves := receipt.Expires > now+2*core.ReceiptLife
		if len(removed) == limit || (receipt.Expires > now && !moves) {
			oldest = min(oldest, row[0].Int)
		} else if removed = append(removed, store.Value{Int: row[0].Int}); moves {
			moved = append(moved, receipt)
		}
	}, []any{limit + 1})
	c.Delete(receiptLog, removed)
	c.AddReceipts(moved)
	if x.expiring < x.sealing && x.runs[x.expiring].id < oldest>>runBits {
		id := x.runs[x.expiring].id
		c.Exec("DELETE FROM receipt_blocks WHERE id < $1", (id+1)<<blockBits)
		c.Exec("DELETE FROM receipt_runs WHERE id = $1", id)
		x.expiring++
	}
	return len(removed) - len(moved)
}
