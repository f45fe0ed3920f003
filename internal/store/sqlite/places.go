package sqlite

import (
	"slices"

	"github.com/bide-dev/bide/internal/store"
)

// An occurrence's place is its row's number. A one-shot's is its schedule's
// key, which is also its slot, so no index is needed to find it. Any other is
// counted up from 1, far below all keys, and found through the index on its id.
const (
	occurrences  = "occurrences"
	foundByPlace = ` WHERE place = CASE WHEN ?2 = ?3 THEN ?2 ELSE (SELECT place FROM occurrences WHERE env = ?1 AND slot = ?2 AND schedule = ?3) END
		AND +env = ?1 AND +slot = ?2 AND +schedule = ?3`
	lastCounted = "SELECT coalesce(max(place), 0) FROM occurrences WHERE place < 1 << 50"
)

// places belongs to the writer.
type places struct {
	// table is the store's with the place in front.
	table   *store.Table
	counted int64
	// rows is reused from one insert to the next.
	rows []store.Value
}

// place gives each of the rows to be inserted its place.
func (c *conn) place(t *store.Table, rows []store.Value) (*store.Table, []store.Value) {
	p := &c.engine.places
	if p.table == nil {
		c.Query(lastCounted, func(_ int, row []store.Value) {
			p.counted = row[0].Int
			p.table = &store.Table{Name: t.Name, Columns: append([]store.Column{{Name: "place"}}, t.Columns...)}
		}, nil)
	}
	if c.err != nil {
		return t, nil
	}
	p.rows = p.rows[:0]
	for row := range slices.Chunk(rows, len(t.Columns)) {
		place := row[1].Int
		if place != row[2].Int {
			p.counted++
			place = p.counted
		}
		p.rows = append(append(p.rows, store.Value{Int: place}), row...)
	}
	return p.table, p.rows
}
