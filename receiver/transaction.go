package receiver

import (
	"context"
	"database/sql"
	"slices"
)

// transaction is a write whose commit survives power loss.
type transaction struct {
	ctx context.Context
	db  *database
	sql *sql.Tx
	// now is the database's clock in Unix milliseconds: processes that share an inbox may disagree on the time.
	now        int64
	forHandler bool
	undo       []func()
}

// write commits what change does, unless it fails.
func (db *database) write(ctx context.Context, change func(*transaction) error) error {
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	tx, err := db.begin(ctx, ctx, db.writer)
	if err != nil {
		return err
	}
	defer tx.release()
	if tx.now, err = db.start(tx); err != nil {
		return err
	}
	if err := change(tx); err != nil {
		return err
	}
	return tx.sql.Commit()
}

// beginForHandler outlives ctx, so that a handler that finishes is committed
// even during a shutdown, and a transaction found ended was ended by the handler.
func (db *database) beginForHandler(ctx context.Context) (*transaction, error) {
	tx, err := db.begin(ctx, context.WithoutCancel(ctx), db.handler, db.writer)
	if err != nil {
		return nil, err
	}
	tx.forHandler = true
	if tx.now, err = db.start(tx); err != nil {
		tx.release()
		return nil, err
	}
	return tx, nil
}

// begin gives up when waiting ends. The transaction is rolled back when life does.
func (db *database) begin(waiting, life context.Context, turns ...turn) (_ *transaction, err error) {
	tx := &transaction{ctx: life, db: db}
	defer func() {
		if err != nil {
			tx.release()
		}
	}()
	for _, t := range turns {
		if err := t.take(waiting); err != nil {
			return nil, err
		}
		tx.undo = append(tx.undo, t.pass)
	}
	conn, err := db.connect(waiting)
	if err != nil {
		return nil, err
	}
	tx.undo = append(tx.undo, func() { conn.Close() })
	if tx.sql, err = conn.BeginTx(life, &sql.TxOptions{Isolation: db.isolation}); err != nil {
		return nil, err
	}
	tx.undo = append(tx.undo, func() { _ = tx.sql.Rollback() }) // fails after a commit, harmlessly
	return tx, nil
}

func (tx *transaction) release() {
	for _, undo := range slices.Backward(tx.undo) {
		undo()
	}
}

func (tx *transaction) exec(query string, args ...any) (changed int64, err error) {
	result, err := tx.sql.ExecContext(tx.ctx, tx.db.render(query), args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

func (tx *transaction) query(query string, args ...any) (*sql.Rows, error) {
	return tx.sql.QueryContext(tx.ctx, tx.db.render(query), args...)
}
