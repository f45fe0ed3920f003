// Package sqlite is the embedded engine: one file, one process, one writer.
package sqlite

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	driver "modernc.org/sqlite"

	"github.com/bide-dev/bide/internal/batch"
	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/store"
)

// The store's files in its folder.
const (
	File     = "bide.db"
	LockFile = "bide.lock"
)

const readers = 4

// ErrInUse reports that another process has the folder.
var ErrInUse = errors.New("another Bide process is using this data folder; stop it, or choose another with --data")

//go:embed migrations
var migrations embed.FS

// Engine implements store.Engine.
type Engine struct {
	lock     *flock.Flock
	node     core.Key
	writer   *conn
	queue    *batch.Queue[*write]
	readers  chan *conn
	opened   int
	receipts receiptIndex
	gatherer *gatherer
	places   places
	log      checkpointer
}

type write struct {
	fn  func(store.Conn) error
	err error
}

// Lock takes a data folder for this process, and makes it if it is missing.
func Lock(dir string) (*flock.Flock, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, LockFile))
	locked, err := lock.TryLock()
	if err == nil && !locked {
		err = fmt.Errorf("%s: %w", dir, ErrInUse)
	}
	return lock, err
}

// Open opens or creates the store in a folder.
func Open(ctx context.Context, dir string) (*Engine, error) {
	lock, err := Lock(dir)
	if err != nil {
		return nil, err
	}
	e := newEngine()
	e.lock = lock
	if err := e.open(ctx, filepath.Join(dir, File)); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

// Visit opens the store of a running server, for writes that concern neither its receipts nor its dispatcher.
func Visit(dir string) (*Engine, error) {
	e := newEngine()
	var err error
	if e.writer, err = e.connect(filepath.Join(dir, File), writerCache); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

func newEngine() *Engine {
	e := &Engine{node: new(core.Keys).Next(time.Now().UnixMilli()), readers: make(chan *conn, readers)}
	e.queue = batch.New(batch.Config[*write]{
		Commit: e.commit, Size: 64,
		Outage: func(err error) bool { return errors.Is(err, store.ErrUnavailable) },
	})
	return e
}

func (e *Engine) open(ctx context.Context, path string) (err error) {
	// Where fdatasync exists it is as durable, and spares a journal write for the file's times.
	_, _ = driver.Fdatasync(true)
	if err := migrate(ctx, path); err != nil {
		return err
	}
	// The log's file keeps its usual length, since overwriting stalls less than appending.
	e.writer, err = e.connect(path, writerCache, "wal_autocheckpoint = 0", "journal_size_limit = 67108864")
	if err != nil {
		return err
	}
	copier, err := e.connect(path, spareCache)
	if err != nil {
		return err
	}
	e.log.start(copier)
	for range readers {
		reader, err := e.connect(path, readerCache, "query_only = ON")
		if err != nil {
			return err
		}
		e.readers <- reader
		e.opened++
	}
	e.receipts.load(e.writer)
	if e.writer.err == nil {
		e.gatherer = e.writer.gatherLogWrites()
	}
	return e.writer.err
}

func (e *Engine) connect(path string, cache int, pragmas ...string) (*conn, error) {
	// fullfsync is what makes a commit survive power loss on macOS.
	h, err := openHandle(path, append([]string{"synchronous = FULL", "fullfsync = ON", "temp_store = MEMORY", fmt.Sprint("cache_size = ", -cache)}, pragmas...)...)
	if err != nil {
		return nil, err
	}
	return &conn{handle: h, engine: e, cache: cache, shaped: map[shape]*statement{}}, nil
}

// using opens a database through database/sql, for work that is done once.
func using(path, query string, fn func(*sql.DB) error) error {
	db, err := sql.Open("sqlite", "file:"+(&url.URL{Path: filepath.ToSlash(path)}).EscapedPath()+"?"+query)
	if err != nil {
		return err
	}
	return errors.Join(fn(db), db.Close())
}

func migrate(ctx context.Context, path string) error {
	// SQLite gives its log files the mode of the database.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	return using(path, "_pragma=busy_timeout(5000)&_pragma=journal_mode(WAL)", func(db *sql.DB) error {
		return store.Migrate(ctx, db, goose.DialectSQLite3, migrations)
	})
}

// Read implements store.Engine.
func (e *Engine) Read(ctx context.Context, fn func(store.Conn) error) error {
	var c *conn
	select {
	case c = <-e.readers:
	case <-ctx.Done():
		return fmt.Errorf("%w: %w", store.ErrUnavailable, ctx.Err())
	}
	if c == nil {
		return fmt.Errorf("%w: it is closed", store.ErrUnavailable)
	}
	defer func() { e.readers <- c }()
	return c.transact("BEGIN", func() error { return fn(c) })
}

// Write implements store.Engine. Writes that wait together share one transaction.
func (e *Engine) Write(_ context.Context, fn func(store.Conn) error) error {
	w := &write{fn: fn}
	err := e.queue.Do(w)
	if errors.Is(err, batch.ErrClosed) {
		return fmt.Errorf("%w: it is closed", store.ErrUnavailable)
	}
	if err != nil {
		return err
	}
	return w.err
}

func (e *Engine) commit(writes []*write) error {
	c := e.writer
	e.log.between(c.handle)
	err := c.transact("BEGIN IMMEDIATE", func() error {
		e.receipts.seal(c)
		for _, w := range writes {
			before := c.writes
			// One that gave up before it wrote anything need not hold up the rest.
			if w.err = w.fn(c); c.err != nil || (w.err != nil && c.writes != before) {
				return w.err
			}
		}
		return nil
	})
	e.gatherer.forget()
	e.receipts.ended(err == nil)
	return err
}

func (c *conn) transact(begin string, fn func() error) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = store.Panicked(fault, c.err)
		}
		if c.inTransaction() {
			err = errors.Join(err, c.exec("ROLLBACK"))
		}
		c.trimCache()
	}()
	if c.err = c.exec(begin); c.err == nil {
		err = fn()
	}
	if c.err != nil {
		return c.err
	}
	if err != nil {
		return err
	}
	return c.exec("COMMIT")
}

// Concurrent implements store.Engine.
func (e *Engine) Concurrent() bool { return false }

// Ping implements store.Engine.
func (e *Engine) Ping(ctx context.Context) error {
	return e.Write(ctx, func(c store.Conn) error {
		c.Exec("INSERT OR REPLACE INTO settings VALUES ($1, randomblob(8))", store.Probe)
		return nil
	})
}

// Now implements store.Engine.
func (e *Engine) Now() time.Time { return time.Now() }

// Settled implements store.Engine. One writer commits keys in their order.
func (e *Engine) Settled(context.Context, core.Millis) (core.Key, error) { return core.MaxKey, nil }

// Join implements store.Engine. The folder's lock has made this the only node.
func (e *Engine) Join(context.Context, string, func(store.Notice)) (func(), error) {
	return func() {}, nil
}

// Close waits for the transactions under way.
func (e *Engine) Close() error {
	e.queue.Close()
	e.log.stop()
	if e.writer != nil {
		for range e.opened {
			(<-e.readers).close()
		}
		e.writer.close()
		e.gatherer.free()
	}
	close(e.readers)
	if e.lock == nil {
		return nil
	}
	return e.lock.Close()
}
