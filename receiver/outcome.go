package receiver

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"strings"
	"time"
)

// A handler wraps one of these to say more than "it is safe to try again".
var (
	// ErrPermanent parks the run as [Failed] without further attempts.
	ErrPermanent = errors.New("trying again will not help")
	// ErrInterrupted says that the work may have happened, as after a timeout.
	// The run is treated as if a crash had cut it off.
	ErrInterrupted = errors.New("the work was cut off and may have happened")
)

const (
	maxBackoff    = time.Hour
	maxErrorBytes = 2 << 10
)

// run is one claimed attempt at a stored callback.
type run struct {
	callback Callback
	claim    int64
	attempts int
	// repeatable is stored with the claim: whoever finds the run cut off may have another kind of handler.
	repeatable bool
}

// outcome is what becomes of a run after an attempt.
type outcome struct {
	run
	err   error
	state State
	wait  time.Duration
	// recorded is set if the handler's own transaction has written the outcome.
	recorded bool
}

func (c Config) judge(r run, err error) outcome {
	o := outcome{run: r, err: err}
	switch {
	case err == nil:
		o.state = Succeeded
	case errors.Is(err, ErrInterrupted) && !r.repeatable:
		o.state = Interrupted
	case errors.Is(err, ErrPermanent), r.attempts >= c.MaxAttempts && !c.Inline:
		o.state = Failed
	default:
		o.state, o.wait = Pending, min(c.Backoff, maxBackoff)
		for n := 1; n < r.attempts && o.wait < maxBackoff; n++ {
			o.wait = min(2*o.wait, maxBackoff)
		}
		o.wait += rand.N(o.wait / 5)
	}
	return o
}

// errorText is storable whatever the handler returned: PostgreSQL refuses NUL and invalid UTF-8.
func (o outcome) errorText() string {
	text := strings.ReplaceAll(o.err.Error(), "\x00", "")
	return strings.ToValidUTF8(text[:min(len(text), maxErrorBytes)], "\uFFFD")
}

func (in *Inbox) log(o outcome) {
	switch o.state {
	case Pending:
		in.config.Logger.Warn("a run failed and will be tried again", "run", o.callback.RunKey, "attempts", o.attempts, "error", o.err)
	case Failed, Interrupted:
		in.config.Logger.Error("a run is parked until it is retried", "run", o.callback.RunKey, "state", o.state, "attempts", o.attempts, "error", o.err)
	}
}

// attempt calls the handler once.
func (in *Inbox) attempt(ctx context.Context, r run) outcome {
	var err error
	if in.config.HandleTx != nil {
		err = in.attemptTx(ctx, r.callback)
	} else {
		err = contain(func() error { return in.config.Handle(ctx, r.callback) })
	}
	if err != nil && ctx.Err() != nil && !errors.Is(err, ErrInterrupted) {
		// A handler that fails because it was cancelled has not said that it is safe to call again.
		err = fmt.Errorf("%w: %w", ErrInterrupted, err)
	}
	o := in.config.judge(r, err)
	o.recorded = err == nil && in.config.HandleTx != nil
	in.log(o)
	return o
}

func (in *Inbox) attemptTx(ctx context.Context, callback Callback) error {
	tx, err := in.db.beginForHandler(ctx)
	if err != nil {
		return err
	}
	defer tx.release()
	err = contain(func() error { return in.config.HandleTx(ctx, tx.sql, callback) })
	if err == nil {
		// Marked last, so that no lock on the run is held while the handler works.
		// If a lapsed lease let two attempts overlap, the second changes no row and rolls back.
		var changed int64
		if changed, err = tx.succeed([]any{callback.RunKey}); changed == 1 {
			return tx.sql.Commit()
		}
	}
	if errors.Is(tx.sql.Rollback(), sql.ErrTxDone) {
		return fmt.Errorf("the handler committed or rolled back the inbox's transaction, which it must leave open: %w", ErrPermanent)
	}
	return err
}

// contain turns a panic into an error, and runtime.Goexit too, which is what a test's Fatal calls.
func contain(handler func() error) error {
	result := make(chan error, 1)
	go func() {
		err := ErrInterrupted
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("%w: panic: %v\n%s", err, cause, debug.Stack())
			}
			result <- err
		}()
		err = handler()
	}()
	return <-result
}
