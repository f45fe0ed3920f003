package receiver

import (
	"context"
	"errors"
	"net/http"
	"time"
)

var errStopping = errors.New("the inbox is stopping")

// runInline returns nil once the run has succeeded or is parked. A duplicate
// of a run under way waits for it: were it answered 2xx and the run then to
// fail, the sender would not come back.
func (in *Inbox) runInline(ctx context.Context, key string) error {
	for {
		state, err := in.attemptInline(ctx, key)
		switch state {
		case "":
			return err
		case Pending:
			return refuse(http.StatusInternalServerError, "the handler failed: send the callback again")
		case Succeeded, Failed, Interrupted:
			return nil
		}
		select {
		case <-time.After(pollInterval):
		case <-ctx.Done():
			return ctx.Err()
		case <-in.stopping:
			return errStopping
		}
	}
}

// attemptInline runs the key if it is pending. It returns the run's state and
// the handler's error, or no state if the store failed.
func (in *Inbox) attemptInline(ctx context.Context, key string) (State, error) {
	if !in.inline.TryRLock() {
		return "", errStopping
	}
	defer in.inline.RUnlock()
	// A sender that gives up must not cut the work, or its record, short. Only a shutdown does.
	ctx = context.WithoutCancel(ctx)
	working, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(in.working, cancel)()
	var claimed []run
	var state State
	err := in.db.write(ctx, func(tx *transaction) (err error) {
		// The key was not stored if its delivery id was known.
		if state, err = tx.state(key); errors.Is(err, ErrUnknownRun) {
			state = Succeeded
			return nil
		}
		if state == Pending {
			claimed, err = tx.claim(in.config, "run_key = ?", key)
		}
		return err
	})
	if err != nil {
		in.config.Logger.Error("the inbox could not claim a run, and answers 503", "run", key, "error", err)
		return "", err
	}
	if len(claimed) == 0 {
		return state, nil
	}
	in.leases.hold(claimed...)
	defer in.leases.drop(claimed[0])
	o := in.attempt(working, claimed[0])
	if !o.recorded {
		if err := in.db.write(ctx, func(tx *transaction) error { return tx.settle([]outcome{o}) }); err != nil {
			in.config.Logger.Error("the inbox could not record a run, which will count as cut off", "run", key, "state", o.state, "error", err)
			return "", err
		}
	}
	return o.state, o.err
}
