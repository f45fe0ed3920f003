// Package postgres is the engine for several nodes. PostgreSQL does all the
// coordinating; nothing but LISTEN needs a session, so a pooler may stand in between.
package postgres

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/store"
)

const (
	// A transaction whose context has no deadline gets one, so that a dead link cannot hold it for ever.
	writeTimeout = 10 * time.Second
	readTimeout  = 30 * time.Second

	// Classes of advisory lock.
	migrationLock = 0x62696465
	shareLock     = migrationLock + 1
	nameLock      = migrationLock + 2
)

//go:embed migrations
var migrations embed.FS

// Engine implements store.Engine.
type Engine struct {
	// pool serves callers. urgent serves the dispatcher and the lease, which a flood of them must not hold up.
	pool, urgent *pgxpool.Pool
	// direct is set if no pooler stands in between.
	direct bool
	sql    sync.Map

	clock databaseClock
	node  atomic.Int64
	// alone is set while this is known to be the only node, which need notify nobody.
	alone atomic.Bool
	nudge chan struct{}
	// fullAt is when a write last failed for want of disk space.
	fullAt atomic.Pointer[time.Time]

	stop       context.CancelFunc
	background sync.WaitGroup
}

// Open connects to a database and brings its schema up to date.
func Open(ctx context.Context, url string) (*Engine, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		// The cause would quote the URL, password and all.
		return nil, errors.New("the database URL is not valid; write postgres://user:password@host:5432/name, with special characters percent-encoded")
	}
	e := &Engine{nudge: make(chan struct{}, 1)}
	if err := e.connect(ctx, config, strings.Contains(url, "pool_max_conns")); err != nil {
		return nil, fmt.Errorf("connecting to PostgreSQL: %w", err)
	}
	running, stop := context.WithCancel(context.Background())
	e.stop = stop
	if err := errors.Join(e.migrate(ctx), e.clock.sample(ctx, e.urgent)); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	e.background.Go(func() {
		every(running, time.Second, nil, func(ctx context.Context) { _ = e.clock.sample(ctx, e.urgent) })
	})
	e.background.Go(func() { e.notifyPeers(running) })
	return e, nil
}

func (e *Engine) connect(ctx context.Context, config *pgxpool.Config, sized bool) error {
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = 3 * time.Second
	}
	if config.ConnConfig.ValidateConnect == nil {
		config.ConnConfig.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
	}
	config.AfterConnect = registerArrays
	if !sized {
		config.MaxConns = 8
	}
	config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	probe, err := pgx.ConnectConfig(ctx, config.ConnConfig)
	if err != nil {
		return err
	}
	defer probe.Close(ctx)
	// A pooler makes up the process id that it tells its clients. Behind one, named statements would go astray.
	var version int
	if err := probe.QueryRow(ctx, "SELECT pg_backend_pid() = $1::bigint, current_setting('server_version_num')::int", int64(probe.PgConn().PID())).Scan(&e.direct, &version); err != nil {
		return err
	}
	if version < 150000 {
		return errors.New("the server is too old; Bide needs PostgreSQL 15 or later")
	}
	if e.direct {
		config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheStatement
	}
	if e.pool, err = pgxpool.NewWithConfig(ctx, config); err != nil {
		return err
	}
	config = config.Copy()
	config.MaxConns = 5
	e.urgent, err = pgxpool.NewWithConfig(ctx, config)
	return err
}

// migrate holds a lock in a transaction of its own, since a session's lock would not pass a pooler.
func (e *Engine) migrate(ctx context.Context) error {
	return pgx.BeginFunc(ctx, e.urgent, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, "SELECT pg_advisory_xact_lock($1, 0)", migrationLock); err != nil {
			return err
		}
		db := stdlib.OpenDBFromPool(e.pool)
		return errors.Join(store.Migrate(ctx, db, goose.DialectPostgres, migrations), db.Close())
	})
}

// Read implements store.Engine.
func (e *Engine) Read(ctx context.Context, fn func(store.Conn) error) error {
	return e.transact(ctx, readTimeout, fn, func(c *conn) {
		c.queue("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
		c.queue("SELECT " + planning)
	})
}

// Write implements store.Engine.
func (e *Engine) Write(ctx context.Context, fn func(store.Conn) error) error {
	return e.transact(ctx, writeTimeout, fn, func(c *conn) {
		c.queue("BEGIN ISOLATION LEVEL READ COMMITTED")
		// A node that freezes must not keep its locks, and no setting may make a commit less than durable.
		c.queue("SELECT "+planning+`, set_config('application_name', $1, true),
			set_config('idle_in_transaction_session_timeout', '3s', true), set_config('lock_timeout', '8s', true),
			set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), true)`, sessionName(e.node.Load()))
	})
}

// planning keeps every statement on the index that it was written for. A
// queue's statistics are always stale, and a plan made for an empty table is kept.
const planning = `set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),
	set_config('enable_sort', 'off', true), set_config('enable_hashjoin', 'off', true), set_config('enable_mergejoin', 'off', true),
	set_config('enable_memoize', 'off', true), set_config('jit', 'off', true), set_config('max_parallel_workers_per_gather', '0', true),
	set_config('plan_cache_mode', 'force_generic_plan', true)`

func (e *Engine) transact(ctx context.Context, timeout time.Duration, fn func(store.Conn) error, begin func(*conn)) (err error) {
	if _, has := ctx.Deadline(); !has {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	pool := e.pool
	if store.IsUrgent(ctx) {
		pool = e.urgent
	}
	pooled, err := pool.Acquire(ctx)
	if err != nil {
		return e.classify(err)
	}
	c := &conn{ctx: ctx, pg: pooled.Conn(), engine: e}
	defer func() {
		if fault := recover(); fault != nil {
			err = store.Panicked(fault, c.err)
		}
		if pg := c.pg.PgConn(); !pg.IsClosed() && pg.TxStatus() != 'I' {
			_, _ = c.pg.Exec(ctx, "ROLLBACK") // If it fails, the pool drops the connection.
		}
		pooled.Release()
	}()
	begin(c)
	if err = fn(c); err == nil {
		c.queue("COMMIT")
		c.send()
	}
	if c.err != nil {
		return c.err
	}
	if err == nil && c.pressing && !e.alone.Load() {
		select {
		case e.nudge <- struct{}{}:
		default:
		}
	}
	return err
}

// classify marks the errors that pass by themselves.
func (e *Engine) classify(err error) error {
	if err == nil {
		return nil
	}
	if fault, ok := errors.AsType[*pgconn.PgError](err); ok {
		switch code := fault.Code; {
		case code == "23505" || code == "22012" || code == "40001" || code == "40P01":
			return fmt.Errorf("%w: %w", store.ErrRace, err)
		case code == "55P03" || code == "57014" || code[:2] == "53":
			if code == "53100" {
				e.fullAt.Store(new(time.Now()))
			}
			return fmt.Errorf("%w: %w", store.ErrUnavailable, err)
		case code != "25006" && code != "25P03" && !slices.Contains([]string{"08", "28", "3D", "57", "58"}, code[:2]):
			return err
		}
	}
	// The other connections are likely to lead to the same dead or demoted server.
	if !errors.Is(err, context.DeadlineExceeded) && !errors.Is(err, context.Canceled) {
		e.pool.Reset()
		e.urgent.Reset()
	}
	return fmt.Errorf("%w: %w", store.ErrUnavailable, err)
}

// Concurrent implements store.Engine.
func (e *Engine) Concurrent() bool { return true }

// Ping implements store.Engine. Only a primary gives out transaction ids. A full
// disk does too, and takes any small write, so only a write that failed tells of it.
func (e *Engine) Ping(ctx context.Context) error {
	if at := e.fullAt.Load(); at != nil && time.Since(*at) < 3*time.Second {
		return fmt.Errorf("%w: the database's disk is full", store.ErrUnavailable)
	}
	_, err := e.urgent.Exec(ctx, "SELECT pg_current_xact_id()")
	return e.classify(err)
}

// Now implements store.Engine.
func (e *Engine) Now() time.Time { return e.clock.now() }

// Close implements store.Engine.
func (e *Engine) Close() error {
	e.stop()
	e.background.Wait()
	e.pool.Close()
	e.urgent.Close()
	return nil
}

// every calls fn at an interval, and sooner on a signal, until ctx ends. Each call has a few seconds.
func every(ctx context.Context, interval time.Duration, signal <-chan struct{}, fn func(context.Context)) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		case <-signal:
		}
		bounded, cancel := context.WithTimeout(ctx, 3*time.Second)
		fn(bounded)
		cancel()
	}
}

// Settled implements store.Engine. It leaves a margin for a node's clock, and for the moment between its reading that and beginning.
func (e *Engine) Settled(ctx context.Context, now core.Millis) (core.Key, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	var oldest core.Millis
	err := e.pool.QueryRow(ctx, `SELECT (1000 * extract(epoch FROM now() - least(now(), min(xact_start))))::bigint
		FROM pg_stat_activity WHERE application_name LIKE 'bide %' AND datname = current_database()`).Scan(&oldest)
	return core.KeyAt(now - oldest - 250), e.classify(err)
}
