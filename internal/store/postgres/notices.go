package postgres

import (
	"context"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/store"
)

// A commit's wakes go into a table, in its own transaction, and every node
// sweeps up the new rows. NOTIFY only says "sweep now": inside a transaction it
// would make all commits take turns, and without it nothing is lost.
const (
	channel       = "bide"
	sweepInterval = 250 * time.Millisecond
	noticeLife    = time.Minute
	// notifySpacing coalesces the notifications of a busy node.
	notifySpacing = 2 * time.Millisecond
)

func (c *conn) Announce(wakes []store.Wake) {
	soon := c.engine.Now().Add(4 * sweepInterval).UnixMilli()
	triples := make([]int64, 0, 3*len(wakes))
	for _, w := range wakes {
		triples = append(triples, int64(w.Lane.Env), int64(w.Lane.Key), w.At)
		c.pressing = c.pressing || w.At < soon || w.At == core.Never
	}
	c.queue("INSERT INTO notices (wakes) VALUES ($1)", triples)
}

func (e *Engine) notifyPeers(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-e.nudge:
		}
		bounded, cancel := context.WithTimeout(ctx, time.Second)
		_, _ = e.urgent.Exec(bounded, "SELECT pg_notify($1, $2)", channel, strconv.FormatInt(e.node.Load(), 10))
		cancel()
		time.Sleep(notifySpacing)
	}
}

// listen signals each notification from another node, and connects again for as long as ctx lasts.
func (m *member) listen(ctx context.Context, signal chan<- struct{}) {
	session := func(context.Context) {
		pg, err := pgx.ConnectConfig(ctx, m.pool.Config().ConnConfig)
		if err != nil {
			return
		}
		defer pg.Close(ctx)
		if _, err := pg.Exec(ctx, "LISTEN "+channel); err != nil {
			return
		}
		for {
			n, err := pg.WaitForNotification(ctx)
			if err != nil {
				return
			}
			if n.Payload != strconv.FormatInt(m.node.Load(), 10) {
				select {
				case signal <- struct{}{}:
				default:
				}
			}
		}
	}
	session(ctx)
	every(ctx, time.Second, nil, session)
}

// sweeper remembers how far the notices have been read.
type sweeper struct {
	// snapshot is that of the last sweep, or empty if notices may have been missed.
	snapshot string
	sweptAt  time.Time
	// era tells one life of the table from the next.
	era int64
}

// A crash of the database empties the table and may reuse transaction ids, and
// a node that was frozen, or is behind a pooler, may see no error. It notices by
// a marker row, which no sweep reads as a notice and which never grows old.
const (
	markEra = `INSERT INTO notices (xid, at, wakes) SELECT '0', 'infinity', ARRAY[(1e6 * extract(epoch FROM now()))::bigint]
		WHERE NOT EXISTS (SELECT FROM notices WHERE xid = '0')`
	readEra = "SELECT min(wakes[1]) FROM notices WHERE xid = '0'"
)

// sweep reads the notices that the last sweep's snapshot could not see. Unlike
// a sequence, that leaves no gap for a transaction that commits late.
func (m *member) sweep(ctx context.Context) {
	notice := store.Notice{Rescan: m.snapshot == "" || time.Since(m.sweptAt) > noticeLife/2}
	var last *string
	if !notice.Rescan {
		last = &m.snapshot
	}
	var batch pgx.Batch
	var snapshot string
	var era int64
	batch.Queue("SELECT " + planning)
	batch.Queue(markEra)
	batch.Queue(readEra).QueryRow(func(row pgx.Row) error { return row.Scan(&era) })
	batch.Queue(`SELECT pg_current_snapshot()::text, NULL::bigint[]
		UNION ALL SELECT NULL, wakes FROM notices WHERE xid >= pg_snapshot_xmax($1::text::pg_snapshot) AND xid < pg_snapshot_xmax(pg_current_snapshot())
		UNION ALL SELECT NULL, wakes FROM notices WHERE xid = ANY (ARRAY (SELECT pg_snapshot_xip($1::text::pg_snapshot)))`, last,
	).Query(func(rows pgx.Rows) error {
		var current *string
		var triples []int64
		_, err := pgx.ForEachRow(rows, []any{&current, &triples}, func() error {
			if current != nil {
				snapshot = *current
				return nil
			}
			notice.Rescan = notice.Rescan || len(triples) == 0
			for t := triples; len(t) >= 3; t = t[3:] {
				notice.Wakes = append(notice.Wakes, store.Wake{Lane: core.Ref{Env: core.Key(t[0]), Key: core.Key(t[1])}, At: t[2]})
			}
			return nil
		})
		return err
	})
	if m.classify(m.urgent.SendBatch(ctx, &batch).Close()) != nil {
		m.snapshot = ""
		return
	}
	notice.Rescan = notice.Rescan || era != m.era
	m.snapshot, m.sweptAt, m.era = snapshot, time.Now(), era
	if notice.Rescan || len(notice.Wakes) > 0 {
		m.notify(notice)
	}
}

func (m *member) dropOldNotices(ctx context.Context) {
	_, _ = m.urgent.Exec(ctx, "DELETE FROM notices WHERE ctid = ANY (ARRAY (SELECT ctid FROM notices WHERE at < now() - $1::interval FOR UPDATE SKIP LOCKED))", noticeLife)
}
