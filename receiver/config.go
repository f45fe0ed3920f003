package receiver

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"time"
)

// Config describes an inbox. It needs DB, Secrets, and one of Handle and HandleTx.
type Config struct {
	// DB is a SQLite file or a PostgreSQL database, opened with any driver.
	DB *sql.DB
	// Secrets are the endpoint's signing secrets: one, or several during a rotation.
	Secrets []string

	// Handle does a run's work. By returning an error it says that it is safe to
	// call again. If a crash or a panic cuts it off, the run is parked as [Interrupted].
	Handle func(ctx context.Context, callback Callback) error
	// HandleTx does a run's work in the transaction that records its success, so
	// what it writes through tx happens exactly once. It must not end tx. On
	// SQLite tx holds the only write lock: keep it short, and write only through tx.
	HandleTx func(ctx context.Context, tx *sql.Tx, callback Callback) error
	// Idempotent declares that Handle may be called again after it was cut off.
	Idempotent bool

	// Inline works before answering, for hosts where nothing runs after the
	// answer. A failure is answered 500, and the sender's retry runs it again.
	Inline bool
	// AcceptOnly stores callbacks for another process to run. It takes no handler.
	AcceptOnly bool

	// SignatureHeader defaults to Waiver-Signature.
	SignatureHeader string
	// IDPath receives another sender's events instead of Bide's. It is the dotted
	// path of the id in their JSON, such as "event.id", which becomes the run key.
	IDPath string

	// Table names the inbox; bide_inbox by default. Processes that use one table
	// share its runs, so inboxes with different handlers need different tables.
	Table string
	// Concurrency bounds the handlers that this process's worker runs at once; 8 by default.
	Concurrency int
	// MaxAttempts is how often the worker tries a run before parking it as [Failed]; 10 by default.
	MaxAttempts int
	// Backoff is the wait after a first failure; a second by default. It doubles, up to an hour.
	Backoff time.Duration
	// Lease is how long a process may be silent before its runs count as cut
	// off; 10 seconds by default. It does not limit how long a handler takes.
	Lease time.Duration
	// Retention is how long the key of a successful run is kept; 30 days by default.
	Retention time.Duration
	// Logger defaults to [slog.Default].
	Logger *slog.Logger
}

func (c Config) validate() error {
	handled := c.Handle != nil || c.HandleTx != nil
	switch {
	case c.Handle != nil && c.HandleTx != nil:
		return errors.New("receiver: set Handle or HandleTx, not both")
	case c.AcceptOnly && (handled || c.Inline):
		return errors.New("receiver: AcceptOnly runs nothing, so it cannot go with Handle, HandleTx or Inline")
	case !c.AcceptOnly && !handled:
		return errors.New("receiver: set Handle or HandleTx to the function that does the work")
	case c.Concurrency < 0 || c.MaxAttempts < 0:
		return errors.New("receiver: Concurrency and MaxAttempts must not be negative")
	}
	for _, d := range []time.Duration{c.Backoff, c.Lease, c.Retention} {
		if d != 0 && d < time.Millisecond {
			return errors.New("receiver: Backoff, Lease and Retention must be at least a millisecond: write 30 * time.Second, not 30")
		}
	}
	return nil
}

func (c Config) withDefaults() Config {
	c.Table = cmp.Or(c.Table, "bide_inbox")
	c.Concurrency = cmp.Or(c.Concurrency, 8)
	c.MaxAttempts = cmp.Or(c.MaxAttempts, 10)
	c.Backoff = cmp.Or(c.Backoff, time.Second)
	c.Lease = cmp.Or(c.Lease, 10*time.Second)
	c.Retention = cmp.Or(c.Retention, 30*24*time.Hour)
	c.Logger = cmp.Or(c.Logger, slog.Default())
	return c
}
