package receiver

import (
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// insert stores the callbacks whose run key and delivery id are both new.
func (tx *transaction) insert(callbacks []Callback) error {
	// In one order everywhere, or two processes with the same keys could deadlock.
	sorted := make([]*Callback, len(callbacks))
	for i := range callbacks {
		sorted[i] = &callbacks[i]
	}
	slices.SortStableFunc(sorted, func(a, b *Callback) int { return strings.Compare(a.RunKey, b.RunKey) })

	args, now := make([]any, 0, 5*len(sorted)), any(tx.now)
	for _, c := range sorted {
		var deliveryID any
		if c.DeliveryID != "" {
			deliveryID = c.DeliveryID
		}
		args = append(args, c.RunKey, deliveryID, c.Body, now, now)
	}
	_, err := tx.exec(`INSERT INTO {runs} (run_key, delivery_id, body, received_at, state_at) VALUES `+
		repeat("(?,?,?,?,?)", len(sorted))+` ON CONFLICT DO NOTHING`, args...)
	return err
}

func (tx *transaction) claimDue(config Config, limit int) ([]run, error) {
	return tx.claim(config, tx.db.pick(fmt.Sprintf("state = 'pending' AND state_at <= ? ORDER BY state_at LIMIT %d", limit)), tx.now)
}

// claim starts an attempt at the runs that match. Its one argument fills the condition's placeholder.
func (tx *transaction) claim(config Config, condition string, arg any) ([]run, error) {
	token, repeatable := rand.Int64(), config.Idempotent || config.HandleTx != nil
	rows, err := tx.query(`
		UPDATE {runs} SET state = 'running', state_at = ?, claim = ?, repeatable = ?, attempts = attempts + 1
		WHERE `+condition+` RETURNING run_key, delivery_id, body, attempts`,
		tx.now+config.Lease.Milliseconds(), token, repeatable, arg)
	if err != nil {
		return nil, err
	}
	return collect(rows, func(rows *sql.Rows) (run, error) {
		r := run{claim: token, repeatable: repeatable}
		var key string
		var deliveryID sql.NullString
		var body []byte
		err := rows.Scan(&key, &deliveryID, &body, &r.attempts)
		r.callback = bare(key, body)
		if deliveryID.Valid {
			r.callback, _ = parseEnvelope(body) // it was validated before it was stored
		}
		r.callback.RunAttempt = r.attempts
		return r, err
	})
}

// settle records outcomes. A failure counts only while its claim is the run's
// latest; one that arrives after the run was given up as interrupted corrects that.
func (tx *transaction) settle(outcomes []outcome) error {
	var succeeded []any
	for _, o := range outcomes {
		if o.state == Succeeded {
			if !o.recorded {
				succeeded = append(succeeded, o.callback.RunKey)
			}
			continue
		}
		_, err := tx.exec(`
			UPDATE {runs} SET state = ?, state_at = ?, last_error = ?
			WHERE run_key = ? AND claim = ? AND state NOT IN ('pending', 'succeeded')`,
			string(o.state), tx.now+o.wait.Milliseconds(), o.errorText(), o.callback.RunKey, o.claim)
		if err != nil {
			return err
		}
	}
	_, err := tx.succeed(succeeded)
	return err
}

// succeed needs no claim: work that was done is done, whoever holds the run now.
func (tx *transaction) succeed(keys []any) (changed int64, err error) {
	if len(keys) == 0 {
		return 0, nil
	}
	return tx.exec(`
		UPDATE {runs} SET state = 'succeeded', state_at = ?, body = NULL, claim = NULL, last_error = NULL
		WHERE run_key IN (`+repeat("?", len(keys))+`) AND state <> 'succeeded'`, append([]any{tx.now}, keys...)...)
}

func (tx *transaction) renew(claims []any, lease time.Duration) error {
	if len(claims) == 0 {
		return nil
	}
	_, err := tx.exec(`UPDATE {runs} SET state_at = ? WHERE `+tx.db.pick(`state = 'running' AND claim IN (`+repeat("?", len(claims))+`)`),
		append([]any{tx.now + lease.Milliseconds()}, claims...)...)
	return err
}

// lapsed returns the running runs whose lease has ended, without their bodies.
func (tx *transaction) lapsed() ([]run, error) {
	rows, err := tx.query(`SELECT run_key, claim, attempts, repeatable FROM {runs} WHERE `+tx.sweep(Running), tx.now)
	if err != nil {
		return nil, err
	}
	return collect(rows, func(rows *sql.Rows) (r run, err error) {
		err = rows.Scan(&r.callback.RunKey, &r.claim, &r.attempts, &r.repeatable)
		return r, err
	})
}

func (tx *transaction) forget(retention time.Duration) (int64, error) {
	return tx.exec(`DELETE FROM {runs} WHERE `+tx.sweep(Succeeded), tx.now-retention.Milliseconds())
}

// sweep matches some of the runs in a state whose state_at is before its placeholder.
func (tx *transaction) sweep(state State) string {
	return tx.db.pick(fmt.Sprintf("state = '%s' AND state_at < ? ORDER BY state_at LIMIT %d", state, sweepLimit))
}

// state reads a run's state, which then cannot change until tx ends.
func (tx *transaction) state(key string) (state State, err error) {
	err = tx.sql.QueryRowContext(tx.ctx, tx.db.render(`SELECT state FROM {runs} WHERE run_key = ?`+tx.db.forUpdate), key).Scan(&state)
	if errors.Is(err, sql.ErrNoRows) {
		return "", ErrUnknownRun
	}
	return state, err
}

func repeat(item string, n int) string {
	return strings.Repeat(","+item, n)[1:]
}

func collect[T any](rows *sql.Rows, scan func(*sql.Rows) (T, error)) ([]T, error) {
	defer rows.Close()
	var items []T
	for rows.Next() {
		item, err := scan(rows)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, rows.Err()
}
