package receiver

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// writeTimeout is short of a sender's usual 30 seconds, so that it hears the 503.
const writeTimeout = 15 * time.Second

var tableName = regexp.MustCompile(`^[a-z_][a-z0-9_]{0,47}$`)

// engine is what differs between SQLite and PostgreSQL.
type engine struct {
	blob      string
	forUpdate string
	numbered  bool // placeholders are $1, $2 …
	isolation sql.IsolationLevel
	// picking wraps a SELECT of run keys into a condition that skips locked rows.
	picking string
	// connecting prepares a connection, since a pool may have opened it a moment ago.
	connecting string
	// migrating goes before the schema, and keeps other processes from creating the tables at the same time.
	migrating string
	// hasTable tells whether the table named by its placeholder exists.
	hasTable string
	// now reads the clock that start does, without a lock.
	now func(ctx context.Context, pool *sql.DB) (int64, error)
	// start makes a transaction durable and ready to write, and returns the time in Unix milliseconds.
	start func(tx *transaction) (int64, error)
	// writer and handler take turns at a database that has one write lock.
	// Handlers queue for theirs first, so intake waits for one handler at most.
	writer, handler turn
}

// database is the user's pool, and the inbox's table in it.
type database struct {
	engine
	pool  *sql.DB
	table string
}

func openDatabase(ctx context.Context, config Config) (*database, error) {
	if config.DB == nil {
		return nil, errors.New("set DB to a SQLite or PostgreSQL database")
	}
	if !tableName.MatchString(config.Table) {
		return nil, fmt.Errorf("the table name %q must be up to 48 lower-case letters, digits and underscores", config.Table)
	}
	// Not Ping, which fails on a SQLite file that another process has locked.
	conn, err := config.DB.Conn(ctx)
	if err != nil {
		return nil, fmt.Errorf("reaching the database: %w", err)
	}
	conn.Close()
	db := &database{pool: config.DB, table: config.Table, engine: postgres}
	// PostgreSQL is asked first because it would log the other question as an error.
	if _, notPostgres := db.pool.ExecContext(ctx, "SELECT current_setting('server_version')"); notPostgres != nil {
		var busyTimeout int64
		if db.pool.QueryRowContext(ctx, "PRAGMA busy_timeout").Scan(&busyTimeout) != nil {
			return nil, fmt.Errorf("the database answers as neither SQLite nor PostgreSQL: %w", notPostgres)
		}
		if err := db.useSQLite(ctx, busyTimeout, config.Concurrency); err != nil {
			return nil, err
		}
	}
	return db, db.migrate(ctx)
}

// render fills in the table's name, and the engine's style of placeholder.
func (db *database) render(query string) string {
	query = strings.ReplaceAll(query, "{runs}", db.table)
	if !db.numbered {
		return query
	}
	var numbered strings.Builder
	for i, part := range strings.Split(query, "?") {
		if i > 0 {
			numbered.WriteString("$" + strconv.Itoa(i))
		}
		numbered.WriteString(part)
	}
	return numbered.String()
}

// pick matches, and locks, the runs that meet the condition and that no one else has locked.
func (db *database) pick(condition string) string {
	return fmt.Sprintf(db.picking, "SELECT run_key FROM {runs} WHERE "+condition)
}

func (db *database) connect(ctx context.Context) (*sql.Conn, error) {
	conn, err := db.pool.Conn(ctx)
	if err != nil || db.connecting == "" {
		return conn, err
	}
	if _, err := conn.ExecContext(ctx, db.connecting); err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

// turn is a lock that is granted in order of arrival. A nil one is always free.
type turn chan struct{}

func (t turn) take(ctx context.Context) error {
	if t == nil {
		return nil
	}
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return fmt.Errorf("waiting for SQLite's write lock: %w", ctx.Err())
	}
}

func (t turn) pass() {
	if t != nil {
		<-t
	}
}
