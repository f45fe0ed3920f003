// Package dispatch decides what is due and when it may go: a lane for each
// endpoint, fair shares, rate limits and the breaker. One goroutine owns all of
// that state. It wakes on a timer, a commit or a result, and never polls the store.
package dispatch

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/store"
)

// Config is what a Dispatcher works with.
type Config struct {
	Store   *store.Store
	Courier *Courier
	Log     *slog.Logger
	// Name tells this node from the others, and is the same after a restart.
	Name string
	// Capacity bounds the requests in flight.
	Capacity int
	// Patience is how long a stop waits for them.
	Patience time.Duration
}

// Dispatcher sends the callbacks that are due.
type Dispatcher struct {
	Config
	signal  chan struct{}
	stopped chan struct{}
	// stopping ends claims; cutting says that the requests still in flight are being cut off.
	stopping, cutting atomic.Bool

	mu    sync.Mutex
	inbox inbox

	board   *board
	senders crew[errand]
	// unsettled holds the attempts that this process has started and not yet recorded.
	unsettled map[attemptRef]struct{}
	lastSeen  core.Millis
	// forgone is set once a stopping node has told the others of the lanes that it does not hold.
	forgone bool
	next    round
	rescan  bool
	idlers  []chan core.Millis
	// pacedUntil is when the last rate window that this node has sent into closes.
	pacedUntil core.Millis
}

type inbox struct {
	results []result
	wakes   []store.Wake
	rescan  bool
	idlers  []chan core.Millis
}

type attemptRef struct{ schedule, attempt core.Key }

// Start joins the cluster and dispatches until Stop.
func Start(ctx context.Context, config Config) (*Dispatcher, error) {
	d := &Dispatcher{
		Config: config, signal: make(chan struct{}, 1), stopped: make(chan struct{}),
		board: newBoard(config.Capacity), unsettled: map[attemptRef]struct{}{}, rescan: true,
		next: round{startedAt: config.Store.Clock.Millis()},
	}
	leave, err := d.Store.Join(ctx, d.Name, func(n store.Notice) {
		d.post(func(in *inbox) { in.wakes, in.rescan = append(in.wakes, n.Wakes...), in.rescan || n.Rescan })
	})
	if err != nil {
		return nil, err
	}
	d.senders = newCrew(d.send)
	go func() {
		defer close(d.stopped)
		defer d.senders.dismiss()
		defer leave()
		d.loop()
		// The node that takes over knows nothing of this one's last second.
		time.Sleep(min(d.Store.Clock.Until(d.pacedUntil), time.Second))
	}()
	return d, nil
}

// Stop starts no more attempts, gives those in flight their time, and records them all.
func (d *Dispatcher) Stop() {
	d.stopping.Store(true)
	d.post(func(*inbox) {})
	select {
	case <-d.stopped:
	case <-time.After(d.Patience):
		d.cutting.Store(true)
		d.Courier.Sender.Close()
		<-d.stopped
	}
}

// Idle waits until nothing is in flight and nothing more can start, and returns when that next changes.
func (d *Dispatcher) Idle(ctx context.Context) (core.Millis, error) {
	answer := make(chan core.Millis, 1)
	d.post(func(in *inbox) { in.idlers = append(in.idlers, answer) })
	select {
	case next := <-answer:
		return next, nil
	case <-d.stopped:
		return 0, errors.Join(store.ErrUnavailable, errors.New("the dispatcher has stopped"))
	case <-ctx.Done():
		return 0, errors.Join(store.ErrUnavailable, ctx.Err())
	}
}

func (d *Dispatcher) post(change func(*inbox)) {
	d.mu.Lock()
	change(&d.inbox)
	d.mu.Unlock()
	select {
	case d.signal <- struct{}{}:
	default:
	}
}

func (d *Dispatcher) loop() {
	timer := time.NewTimer(0)
	defer timer.Stop()
	var backoff time.Duration
	for {
		d.collect()
		stopping := d.stopping.Load()
		if stopping && len(d.unsettled) == 0 && backoff != 0 {
			return // There is nothing to record, so a store that is away need not be waited for.
		}
		worked, err := d.step(stopping)
		switch {
		case err != nil:
			if backoff == 0 {
				d.Log.Error("dispatching is held up; results are kept until the store is back", "error", err)
			}
			if d.cutting.Load() {
				return // The next start records these attempts as cut off.
			}
			// Whether the transaction committed may be unknown.
			d.rescan, backoff = true, min(max(2*backoff, 20*time.Millisecond), 500*time.Millisecond)
			time.Sleep(backoff)
		case backoff != 0:
			backoff = 0
			d.Log.Info("dispatching goes on")
		case worked:
		case stopping && len(d.unsettled) == 0:
			return
		default:
			d.wait(timer, stopping)
		}
	}
}

func (d *Dispatcher) wait(timer *time.Timer, stopping bool) {
	next := d.board.nextTimer()
	if len(d.unsettled) == 0 {
		for _, idler := range d.idlers {
			idler <- next
		}
		d.idlers = nil
	}
	timer.Stop()
	if stopping {
		timer.Reset(time.Second) // A lane can be handed over once its rate window has closed.
	} else if next != core.Never {
		// Timers do not follow the wall clock, which may step or sleep: look at it again each second.
		timer.Reset(min(d.Store.Clock.Until(next), time.Second))
	}
	select {
	case <-d.signal:
	case <-timer.C:
	}
}

// collect takes in what has been posted.
func (d *Dispatcher) collect() {
	d.mu.Lock()
	in := d.inbox
	d.inbox = inbox{results: make([]result, 0, len(in.results))}
	d.mu.Unlock()
	now := d.Store.Clock.Millis()
	// After the clock has stepped back, a survey has every lane work out its wait again.
	d.rescan, d.lastSeen = d.rescan || now < d.lastSeen-core.Second, now
	for i := range in.results {
		res, l := &in.results[i].Result, in.results[i].lane
		d.board.occupy(l, -1)
		if l.hold != nil {
			l.breaker.observe(res, now)
			if l.usedAt = now; res.Duration < quickTime {
				l.quickAt = now
			}
			if l.inFlight == 0 && l.head > now+restAfter {
				l.route = nil // It is most of a lane's memory, and a crowd of lanes may rest at once.
			}
		}
		d.board.place(l, now)
	}
	for _, w := range in.wakes {
		d.board.wake(w, now)
	}
	d.next.results = append(d.next.results, in.results...)
	d.rescan, d.idlers = d.rescan || in.rescan, append(d.idlers, in.idlers...)
}
