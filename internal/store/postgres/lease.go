package postgres

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/store"
)

const (
	lease     = "5 seconds"
	heartbeat = time.Second
	// calmBeats is how many heartbeats in a row a node has before it takes over
	// another. After the database has been away every lease has run out, and
	// the others need that long to renew theirs and keep their results.
	calmBeats = 3
)

func sessionName(node int64) string { return fmt.Sprint("bide ", node) }

// member is this process as a node of the cluster.
type member struct {
	*Engine
	name   string
	notify func(store.Notice)
	keys   core.Keys
	beats  int
	sweeper
}

// Join implements store.Engine.
func (e *Engine) Join(ctx context.Context, name string, notify func(store.Notice)) (func(), error) {
	m := &member{Engine: e, name: name, notify: notify}
	// It registers first, so that whoever takes its predecessor's lanes sees that a node has just joined.
	if err := m.register(ctx); err != nil {
		return nil, err
	}
	if err := m.evict(ctx, "id <> $1 AND name = (SELECT name FROM nodes WHERE id = $1)", e.node.Load()); err != nil {
		return nil, err
	}
	m.sweep(ctx)
	running, stop := context.WithCancel(context.Background())
	var loops sync.WaitGroup
	signal := make(chan struct{}, 1)
	loops.Go(func() { every(running, heartbeat, nil, m.beat) })
	loops.Go(func() { every(running, sweepInterval, signal, m.sweep) })
	loops.Go(func() { every(running, noticeLife/4, nil, m.dropOldNotices) })
	if e.direct {
		loops.Go(func() { m.listen(running, signal) })
	}
	return func() {
		stop()
		loops.Wait()
		ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
		defer cancel()
		_ = m.evict(ctx, "id = $1", e.node.Swap(0)) // If this fails, the lease runs out.
	}, nil
}

func (m *member) register(ctx context.Context) error {
	id := int64(m.keys.Next(m.Now().UnixMilli()))
	if _, err := m.urgent.Exec(ctx, "INSERT INTO nodes VALUES ($1, $2, now() + interval '"+lease+"')", id, m.name); err != nil {
		return m.classify(err)
	}
	m.node.Store(id)
	return nil
}

// beat renews the lease, or takes a new one if it is lost, and takes over from nodes whose leases have run out.
func (m *member) beat(ctx context.Context) {
	var renewed, nodes, expired int
	err := m.urgent.QueryRow(ctx, `WITH renewed AS (UPDATE nodes SET expires = now() + interval '`+lease+`' WHERE id = $1 RETURNING 1)
		SELECT (SELECT count(*) FROM renewed), count(*), count(*) FILTER (WHERE expires < now() AND id <> $1) FROM nodes`,
		m.node.Load()).Scan(&renewed, &nodes, &expired)
	m.alone.Store(err == nil && renewed == 1 && nodes == 1)
	switch m.beats++; {
	case m.classify(err) != nil:
		m.beats = 0
	case renewed == 0:
		if m.beats = 0; m.register(ctx) == nil {
			m.notify(store.Notice{Rescan: true})
		}
	case expired > 0 && m.beats >= calmBeats:
		_ = m.evict(ctx, "id <> $1 AND expires < now()", m.node.Load()) // The next beat tries again.
	}
}

// evict ends the leases that a condition selects. That frees their lanes, and
// the rescan has the other nodes take up their attempts.
func (m *member) evict(ctx context.Context, condition string, arg int64) error {
	rows, _ := m.urgent.Query(ctx, "SELECT id FROM nodes WHERE "+condition, arg)
	ids, err := pgx.CollectRows(rows, pgx.RowTo[int64])
	for _, id := range ids {
		// A frozen node may be in a transaction. Under another role this is refused, and its timeout ends it.
		_, _ = m.urgent.Exec(ctx, "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = $1 AND datname = current_database()", sessionName(id))
		var batch pgx.Batch
		batch.Queue("SELECT pg_advisory_xact_lock($1)", id)
		batch.Queue("DELETE FROM nodes WHERE "+condition+" AND id = $2", arg, id)
		batch.Queue("INSERT INTO notices (wakes) VALUES ('{}')")
		batch.Queue("NOTIFY " + channel)
		if err = m.urgent.SendBatch(ctx, &batch).Close(); err != nil {
			break
		}
	}
	return m.classify(err)
}

// Node holds the lock that evict needs, and then checks that the lease is still there.
func (c *conn) Node() core.Key {
	id := c.engine.node.Load()
	c.queue("SELECT pg_advisory_xact_lock($1)", id)
	c.read(func(row []store.Value) {
		if row[0].Int == 0 {
			c.Fail(fmt.Errorf("%w: this node's lease was taken over", store.ErrUnavailable))
		}
	}, "SELECT count(*) FROM nodes WHERE id = $1", id)
	c.node = id
	return core.Key(id)
}

func (c *conn) Peers() []core.Key {
	return c.keys("SELECT id FROM nodes WHERE id <> $1", c.node)
}

func (c *conn) Running() bool {
	return len(c.keys("SELECT id FROM nodes WHERE id <> $1 AND expires > now()", c.node)) > 0
}

func (c *conn) Acquire(lanes []core.Key) []core.Key {
	if len(lanes) == 0 {
		return nil
	}
	c.send() // A lost lease fails here, with its own error.
	c.queue("INSERT INTO lanes SELECT unnest($1::bigint[]), $2 ON CONFLICT DO NOTHING", lanes, c.node)
	return c.keys("SELECT endpoint FROM lanes WHERE endpoint = ANY ($1) AND node = $2", lanes, c.node)
}

func (c *conn) Release(lanes []core.Key) {
	if len(lanes) > 0 {
		c.queue("DELETE FROM lanes WHERE endpoint = ANY ($1) AND node = $2", lanes, c.node)
	}
}

func (c *conn) keys(sql string, args ...any) (keys []core.Key) {
	c.read(func(row []store.Value) { keys = append(keys, core.Key(row[0].Int)) }, sql, args...)
	c.send()
	return keys
}
