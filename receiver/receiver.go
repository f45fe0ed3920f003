// Package receiver receives Bide's callbacks safely. An [Inbox] verifies each
// one, stores it in your database before answering, drops duplicates, and runs
// your handler once for each run.
//
//	inbox, err := receiver.New(ctx, receiver.Config{
//		DB:      db,
//		Secrets: []string{os.Getenv("BIDE_SIGNING_SECRET")},
//		Handle:  func(ctx context.Context, c receiver.Callback) error { return remind(ctx, c.Data) },
//	})
//	if err != nil {
//		return err
//	}
//	defer inbox.Close()
//	http.Handle("/callbacks", inbox)
//
// It works on SQLite and PostgreSQL, and imports no driver.
package receiver

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/bide-dev/bide/internal/batch"
)

const (
	// Intake is weighed in bytes. A small body counts as minWeight, which bounds the rows of one insert.
	minWeight   = 4 << 10
	batchWeight = 256 * minWeight
	queueWeight = 64 * batchWeight

	closeTimeout = 25 * time.Second
	// cancelGrace is how long cancelled handlers get to return and be recorded.
	cancelGrace = 2 * time.Second
)

// Inbox is an [http.Handler] that stores callbacks, and the worker that runs them.
type Inbox struct {
	*Store
	config   Config
	verifier *Verifier
	intake   *batch.Queue[Callback]
	leases   leases

	arrived  chan struct{}
	stopping chan struct{}
	stop     func()
	// working is the handlers' context. It ends when Shutdown has waited long enough.
	working       context.Context
	cancelWorking context.CancelFunc
	// alive outlasts working, so that cancelled handlers can be recorded.
	alive   context.Context
	abandon context.CancelFunc
	worker  sync.WaitGroup
	keeper  sync.WaitGroup
	// inline is held for reading by each inline attempt, and for good by Shutdown.
	inline  sync.RWMutex
	drained chan struct{}
}

// New creates the inbox's tables if they are missing, and starts its worker.
// Handlers see ctx's values, but only [Inbox.Close] or [Inbox.Shutdown] stops them.
func New(ctx context.Context, config Config) (*Inbox, error) {
	if err := config.validate(); err != nil {
		return nil, err
	}
	verifier, err := NewVerifier(config)
	if err != nil {
		return nil, err
	}
	store, err := OpenStore(ctx, config)
	if err != nil {
		return nil, err
	}
	in := &Inbox{Store: store, config: config.withDefaults(), verifier: verifier, arrived: make(chan struct{}, 1), stopping: make(chan struct{}), drained: make(chan struct{})}
	in.alive, in.abandon = context.WithCancel(context.WithoutCancel(ctx))
	in.working, in.cancelWorking = context.WithCancel(in.alive)
	in.stop = sync.OnceFunc(func() {
		close(in.stopping)
		go in.drain()
	})
	in.intake = batch.New(batch.Config[Callback]{
		Commit:   in.accept,
		Size:     batchWeight,
		Capacity: queueWeight,
		Weight:   func(c Callback) int { return max(len(c.Body), minWeight) },
		// Verify admits nothing that a database could refuse.
		Outage: func(error) bool { return true },
	})
	if !config.AcceptOnly {
		in.keeper.Go(in.keep)
	}
	if !config.AcceptOnly && !config.Inline {
		in.worker.Go(in.work)
	}
	return in, nil
}

// ServeHTTP answers 204 once the callback is on disk, or is known already.
func (in *Inbox) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	err := in.receive(r)
	if err == nil {
		w.WriteHeader(http.StatusNoContent)
	} else if refusal, ok := errors.AsType[*Refusal](err); ok {
		http.Error(w, refusal.Error(), refusal.Status)
	} else {
		http.Error(w, "the inbox cannot store the callback now: send it again", http.StatusServiceUnavailable)
	}
}

func (in *Inbox) receive(r *http.Request) error {
	callback, err := in.verifier.Verify(r)
	if errors.Is(err, errBodyRead) {
		in.config.Logger.Error("the inbox is set up wrongly, and answers 500", "error", err)
	}
	if err != nil || callback.Type == TypeTest {
		return err
	}
	if err := in.intake.Do(callback); err != nil || !in.config.Inline {
		return err
	}
	return in.runInline(r.Context(), callback.RunKey)
}

func (in *Inbox) accept(callbacks []Callback) error {
	if err := in.db.write(in.alive, func(tx *transaction) error { return tx.insert(callbacks) }); err != nil {
		in.config.Logger.Error("the inbox could not store callbacks, and answers 503", "callbacks", len(callbacks), "error", err)
		return err
	}
	in.wake()
	return nil
}

func (in *Inbox) wake() {
	select {
	case in.arrived <- struct{}{}:
	default:
	}
}

// Retry is [Store.Retry], and starts the run at once. An inline inbox has no
// worker, so there it does the work before it returns, for a pending run too.
func (in *Inbox) Retry(ctx context.Context, key string) error {
	was, err := in.unpark(ctx, key)
	if in.config.Inline && (err == nil || was == Pending) {
		_, err := in.attemptInline(ctx, key)
		return err
	}
	in.wake()
	return err
}

// Shutdown answers 503 from now on, starts no more runs, and waits for the
// handlers at work. If ctx ends first it cancels them and returns ctx's error,
// and those that do not then succeed count as cut off.
func (in *Inbox) Shutdown(ctx context.Context) error {
	defer in.keeper.Wait()
	defer in.abandon()
	in.stop()
	select {
	case <-in.drained:
		return nil
	case <-ctx.Done():
	}
	in.cancelWorking()
	select {
	case <-in.drained:
	case <-time.After(cancelGrace):
	}
	return ctx.Err()
}

func (in *Inbox) drain() {
	in.intake.Close()
	in.worker.Wait()
	in.inline.Lock()
	close(in.drained)
}

// Close is [Inbox.Shutdown] with 25 seconds to finish. It leaves the database open.
func (in *Inbox) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	return in.Shutdown(ctx)
}
