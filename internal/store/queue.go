package store

import (
	"slices"

	"github.com/bide-dev/bide/internal/core"
)

// Mark is a place in a lane's queue. Reading on from one skips the dead index
// entries before it, which PostgreSQL keeps for as long as vacuum is held back.
type Mark struct {
	At             core.Millis
	Slot, Schedule core.Key
}

// Peek asks for the front of a lane's queue, and gets the answer.
type Peek struct {
	Lane  core.Ref
	After Mark
	Limit int

	// Due is up to Limit occurrences whose time has come, and Last is the place of the last of them.
	Due  []core.RunRef
	Last Mark
	// Next is the time of the first one left, or core.Never.
	Next core.Millis
}

const (
	peekQueue = `SELECT * FROM (
			SELECT due, slot, schedule, env FROM occurrences
			WHERE due <> 0 AND endpoint = $6 AND (due, slot, schedule) > ($1, $2, $3) AND due <= $4
			ORDER BY due, slot, schedule LIMIT $5) AS ripe
		UNION ALL SELECT * FROM (
			SELECT due, slot, schedule, env FROM occurrences
			WHERE due <> 0 AND endpoint = $6 AND due > $4 ORDER BY due LIMIT 1) AS later`
	peekDeadlines = `SELECT * FROM (
			SELECT deadline, slot, schedule, env FROM occurrences
			WHERE deadline <> 0 AND (deadline, slot, schedule) > ($1, $2, $3) AND deadline <= $4
			ORDER BY deadline, slot, schedule LIMIT $5) AS ripe
		UNION ALL SELECT * FROM (
			SELECT deadline, slot, schedule, env FROM occurrences
			WHERE deadline <> 0 AND deadline > $4 ORDER BY deadline LIMIT 1) AS later`
)

// Peek answers each of the peeks. It locks nothing, so what it finds must be checked once loaded.
func (tx *Tx) Peek(peeks []*Peek) {
	var lanes []*Peek
	var lists [][]any
	for _, p := range peeks {
		p.Due, p.Last, p.Next = nil, p.After, core.Never
		args := []any{p.After.At, p.After.Slot, p.After.Schedule, tx.Now, p.Limit + 1}
		if p.Lane == DeadlineLane {
			tx.query(func(row []Value) { p.take(row, tx.Now) }, peekDeadlines, args...)
		} else {
			lanes, lists = append(lanes, p), append(lists, append(args, p.Lane.Key))
		}
	}
	tx.conn.Query(peekQueue, func(i int, row []Value) { lanes[i].take(row, tx.Now) }, lists...)
}

func (p *Peek) take(row []Value, now core.Millis) {
	mark := Mark{row[0].Int, row[1].key(), row[2].key()}
	if mark.At > now || len(p.Due) == p.Limit {
		p.Next = min(p.Next, mark.At)
		return
	}
	p.Due, p.Last = append(p.Due, core.RunRef{Env: row[3].key(), Slot: mark.Slot, Schedule: mark.Schedule}), mark
}

// Heads gives the first due time of each lane that has one. It takes one step for each, whatever its backlog.
func (tx *Tx) Heads() (heads []Wake) {
	tx.query(func(row []Value) {
		if row[2].Int < core.Never {
			heads = append(heads, Wake{core.Ref{Env: row[1].key(), Key: row[0].key()}, row[2].Int})
		}
	}, `WITH RECURSIVE busy(id) AS (
			SELECT CAST(0 AS bigint)
			UNION ALL
			SELECT (SELECT endpoint FROM occurrences WHERE due <> 0 AND endpoint > busy.id ORDER BY endpoint, due LIMIT 1)
			FROM busy WHERE id IS NOT NULL)
		SELECT id,
			(SELECT env FROM occurrences WHERE due <> 0 AND endpoint = busy.id ORDER BY due LIMIT 1),
			(SELECT due FROM occurrences WHERE due <> 0 AND endpoint = busy.id ORDER BY due LIMIT 1)
		FROM busy WHERE id > 0`)
	return heads
}

// Awaited counts an endpoint's attempts that wait for an acknowledgement.
func (tx *Tx) Awaited(endpoint core.Key) int {
	return int(tx.number("SELECT count(*) FROM occurrences WHERE holder <> 0 AND endpoint = $1 AND holder = $2", endpoint, core.HeldByReceiver))
}

// Unattended lists the attempts in flight that no other node holds: this node's own, and those of nodes that are gone.
func (tx *Tx) Unattended() []*core.Occurrence {
	held := occurrences.all(tx.conn, "WHERE holder <> 0 AND holder <> $1", core.HeldByReceiver)
	peers := tx.conn.Peers() // Read second, or a node that had just joined would look gone.
	return slices.DeleteFunc(held, func(o *core.Occurrence) bool { return slices.Contains(peers, o.Holder) })
}
