package receiver

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"
)

const (
	lockTimeout = 10 * time.Second
	// spareConnections are readied for the rest of the application, besides one for each handler.
	spareConnections = 16
)

// useSQLite makes a pool that was opened with no options durable and patient.
func (db *database) useSQLite(ctx context.Context, busyTimeout int64, handlers int) error {
	db.engine = engine{
		blob:       "blob",
		picking:    "run_key IN (%s)",
		connecting: fmt.Sprintf("PRAGMA busy_timeout = %d; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON", max(busyTimeout, lockTimeout.Milliseconds())),
		hasTable:   "SELECT count(*) > 0 FROM sqlite_master WHERE name = ?",
		now:        func(context.Context, *sql.DB) (int64, error) { return time.Now().UnixMilli(), nil },
		start: func(tx *transaction) (int64, error) {
			// Takes the write lock now. A transaction that reads first cannot wait for it later.
			_, err := tx.exec("DELETE FROM {runs}_format WHERE 0")
			return time.Now().UnixMilli(), err
		},
		writer:  make(turn, 1),
		handler: make(turn, 1),
	}
	if err := db.useWAL(ctx); err != nil || busyTimeout > 0 {
		return err
	}
	return db.readyPool(ctx, handlers+spareConnections)
}

func (db *database) useWAL(ctx context.Context) error {
	conn, err := db.connect(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	var mode string
	// The switch ignores busy_timeout when two processes make it at once.
	for deadline := time.Now().Add(time.Second); ; time.Sleep(10 * time.Millisecond) {
		err = conn.QueryRowContext(ctx, "PRAGMA journal_mode = WAL").Scan(&mode)
		if err == nil || time.Now().After(deadline) {
			break
		}
	}
	if err != nil {
		return fmt.Errorf("switching SQLite to its write-ahead log: %w", err)
	}
	if mode != "wal" {
		return errors.New("the SQLite database must be a file on a local disk: one in memory would lose the callbacks that it answered (in tests, use t.TempDir)")
	}
	return nil
}

// readyPool gives the pool n connections that wait for the write lock. Without
// them, the application's own writes would fail whenever the inbox was writing.
func (db *database) readyPool(ctx context.Context, n int) error {
	if stats := db.pool.Stats(); stats.MaxOpenConnections > 0 {
		db.pool.SetMaxIdleConns(stats.MaxOpenConnections)
		n = min(n, stats.MaxOpenConnections-stats.InUse)
	} else {
		db.pool.SetMaxIdleConns(n)
	}
	// Two inboxes that start together on a bounded pool must not wait for each other.
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	for range n {
		conn, err := db.connect(ctx)
		if errors.Is(err, context.DeadlineExceeded) {
			break
		} else if err != nil {
			return err
		}
		defer conn.Close()
	}
	return nil
}
