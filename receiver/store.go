package receiver

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"
)

// State is where a run stands.
type State string

// The states of a run. Failed and interrupted runs are parked: they keep their
// body, and nothing happens to them until they are retried.
const (
	Pending     State = "pending"
	Running     State = "running"
	Succeeded   State = "succeeded"
	Failed      State = "failed"
	Interrupted State = "interrupted"
)

func (s State) parked() bool { return s == Failed || s == Interrupted }

var allStates = []State{Succeeded, Running, Pending, Failed, Interrupted}

// The reasons for which a run cannot be retried.
var (
	ErrUnknownRun = errors.New("the inbox has no run with that key")
	ErrNotParked  = errors.New("only a failed or interrupted run can be retried")
)

const pageSize = 500

// Run is a stored callback's progress.
type Run struct {
	RunKey     string    `json:"runKey"`
	State      State     `json:"state"`
	Attempts   int       `json:"attempts"`
	ReceivedAt time.Time `json:"receivedAt"`
	// LastError is empty once the run has succeeded.
	LastError string `json:"lastError"`
}

// Store lists and retries an inbox's runs. It needs no secret and no handler.
type Store struct{ db *database }

// OpenStore creates the inbox's tables if they are missing. It reads only DB,
// Table and Concurrency from config.
func OpenStore(ctx context.Context, config Config) (*Store, error) {
	db, err := openDatabase(ctx, config.withDefaults())
	if err != nil {
		return nil, fmt.Errorf("receiver: %w", err)
	}
	return &Store{db}, nil
}

// List yields the runs in the given states, or in all: state by state, and
// oldest first within each. The loop may call Retry: runs that are parked
// after the list starts are left out, so none is yielded as parked twice.
func (s *Store) List(ctx context.Context, states ...State) iter.Seq2[Run, error] {
	if len(states) == 0 {
		states = allStates
	}
	return func(yield func(Run, error) bool) {
		started, err := s.db.now(ctx, s.db.pool)
		if err != nil {
			yield(Run{}, err)
			return
		}
		time.Sleep(time.Millisecond) // so that whatever the loop parks has a later time
		for _, state := range states {
			if !slices.Contains(allStates, state) {
				yield(Run{}, fmt.Errorf("%q is not a state: use one of %v", state, allStates))
				return
			}
			for after, more := (listed{}), true; more; {
				page, err := s.page(ctx, state, after, started)
				if err != nil {
					yield(Run{}, err)
					return
				}
				for _, after = range page {
					if !yield(after.Run, nil) {
						return
					}
				}
				more = len(page) == pageSize
			}
		}
	}
}

// listed is a run and its place in the list.
type listed struct {
	Run
	stateAt int64
}

func (s *Store) page(ctx context.Context, state State, after listed, started int64) ([]listed, error) {
	until := started
	if state.parked() {
		now, err := s.db.now(ctx, s.db.pool)
		if err != nil {
			return nil, err
		}
		// The margin is for the time until the query. A run beyond it was parked before the clock was set back.
		until = now + time.Minute.Milliseconds()
	}
	conn, err := s.db.connect(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	rows, err := conn.QueryContext(ctx, s.db.render(`
		SELECT run_key, attempts, received_at, coalesce(last_error, ''), state_at FROM {runs}
		WHERE state = ? AND state_at >= ? AND (state_at <= ? OR state_at > ?) AND (state_at > ? OR run_key > ?)
		ORDER BY state_at, run_key LIMIT ?`),
		string(state), after.stateAt, started, until, after.stateAt, after.RunKey, pageSize)
	if err != nil {
		return nil, err
	}
	return collect(rows, func(rows *sql.Rows) (listed, error) {
		l, receivedAt := listed{Run: Run{State: state}}, int64(0)
		err := rows.Scan(&l.RunKey, &l.Attempts, &receivedAt, &l.LastError, &l.stateAt)
		l.ReceivedAt = time.UnixMilli(receivedAt).UTC()
		return l, err
	})
}

// Retry makes a parked run pending again, with a fresh count of attempts.
func (s *Store) Retry(ctx context.Context, key string) error {
	_, err := s.unpark(ctx, key)
	return err
}

func (s *Store) unpark(ctx context.Context, key string) (was State, err error) {
	err = s.db.write(ctx, func(tx *transaction) error {
		if was, err = tx.state(key); err != nil {
			return err
		}
		if !was.parked() {
			return fmt.Errorf("%w, and this one's state is %s", ErrNotParked, was)
		}
		_, err := tx.exec(`UPDATE {runs} SET state = 'pending', state_at = ?, attempts = 0, claim = NULL WHERE run_key = ?`, tx.now, key)
		return err
	})
	return was, err
}
