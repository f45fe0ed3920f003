//go:build linux

package rig

import (
	"database/sql"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/bide-dev/bide/internal/proctest"
	"github.com/bide-dev/bide/model"
)

const (
	storytellers = 6
	largestBatch = 500
)

// Load writes to a site in every way that the API allows, and notes what each answer promised.
type Load struct {
	*Client
	// plain take the batches. The others are an endpoint that acknowledges and a transactional receiver.
	plain                    []*Sink
	acknowledging, transacts *Sink
	work                     *sql.DB

	serials, told  atomic.Int64
	allowed, drawn atomic.Int64
	batched        atomic.Int64
	stopping       atomic.Bool
	workers        sync.WaitGroup

	mu       sync.Mutex
	promises map[string]*promise
	// labelled holds the endpoint that each key made, unless it was deleted.
	labelled map[string]string
	// revoked are keys, and renamed are environments.
	revoked, renamed []string
}

// promise is what the answers so far say of one schedule.
type promise struct {
	Data
	schedule, occurrence string
	// notBefore is the earliest that it may fire, by the client's clock.
	notBefore  time.Time
	redelivery int
	// cancelled is set with the number of attempts that had started by then.
	cancelled bool
	attempts  int
	erased    bool
	// runs is how often a recurring schedule runs, each second from notBefore.
	runs int
}

// StartLoad creates the load's endpoints and starts it. The seed fixes each worker's choices, though not their timing.
func StartLoad(t *testing.T, site *Site, seed uint64) *Load {
	t.Helper()
	client := *site.Client
	client.t, client.Flaky = t, 0.03
	l := &Load{Client: &client, promises: map[string]*promise{}, labelled: map[string]string{}}
	settings := model.EndpointInput{TimeoutSeconds: new(2), MaxConcurrency: new(128), Retry: &model.Retry{InitialSeconds: new(1), MaxSeconds: new(1)}}
	for range 3 {
		sink := l.NewSink(settings)
		sink.Behave(misbehave(seed, 100, accept))
		l.plain = append(l.plain, sink)
	}
	l.transacts = l.NewSink(settings)
	var inbox Behaviour
	inbox, l.work = transact(t, l.transacts.Secret)
	l.transacts.Behave(misbehave(seed, 5, inbox))
	settings.AckTimeoutSeconds = new(1)
	l.acknowledging = l.NewSink(settings)
	l.acknowledging.Behave(misbehave(seed, 20, acknowledge))

	for i := range storytellers + 2 {
		w := &worker{Load: l, Rand: rand.New(rand.NewPCG(seed, uint64(i)))}
		l.workers.Go(func() {
			for turn := i * len(stories) / storytellers; !l.stopping.Load() && !t.Failed(); turn++ {
				if i < storytellers {
					stories[turn%len(stories)](w)
					l.told.Add(1)
				} else {
					w.batch()
				}
				time.Sleep(time.Duration(w.IntN(40)) * time.Millisecond)
			}
		})
	}
	t.Cleanup(l.stop)
	return l
}

func (l *Load) sinks() []*Sink { return append([]*Sink{l.acknowledging, l.transacts}, l.plain...) }

// Feed lets batches create n more one-shots, once they have created all that they were allowed before.
func (l *Load) Feed(n int) {
	l.t.Helper()
	proctest.Eventually(l.t, "the batches to be accepted", func() bool { return l.batched.Load() >= l.allowed.Load() || l.t.Failed() })
	if l.t.Failed() {
		l.t.FailNow()
	}
	l.allowed.Add(int64(n))
}

// Progress waits until every kind of write has had time to succeed once more.
func (l *Load) Progress() {
	l.t.Helper()
	goal := l.told.Load() + 2*int64(len(stories))
	proctest.Eventually(l.t, "the load to go on", func() bool { return l.told.Load() >= goal || l.t.Failed() })
}

func (l *Load) stop() {
	l.stopping.Store(true)
	l.workers.Wait()
}

// worker alone changes the schedules that it makes, so it knows what each must become.
type worker struct {
	*Load
	*rand.Rand
	// earlier are one-shots of its own that have probably finished.
	earlier []*promise
}

func (w *worker) sink() *Sink {
	sinks := w.sinks()
	return sinks[w.IntN(len(sinks))]
}

// draft makes the input of a schedule, and a promise for its answer to fill in.
func (w *worker) draft(sink *Sink, delay int) (model.ScheduleInput, *promise) {
	p := &promise{Data: Data{Serial: int(w.serials.Add(1))}, notBefore: time.Now().Add(time.Duration(delay) * time.Second)}
	return model.ScheduleInput{Trigger: model.Trigger{DelaySeconds: &delay}, Endpoint: sink.ID, Data: p.raw()}, p
}

func (w *worker) note(p *promise, schedule *model.Schedule, occurrence *model.Occurrence) *promise {
	w.mu.Lock()
	defer w.mu.Unlock()
	if other := w.promises[schedule.ID]; other != nil && other != p {
		w.t.Errorf("%s was the answer to two different creates", schedule.ID)
	}
	p.schedule, p.occurrence, w.promises[schedule.ID] = schedule.ID, occurrence.ID, p
	return p
}

func (w *worker) create(in model.ScheduleInput, p *promise) *promise {
	created := w.Create(in)
	return w.note(p, &created.Schedule, &created.Occurrence)
}

func (w *worker) createAll(items []model.BatchItem, promises []*promise) {
	results := Must[model.BatchResults](w.Client, "POST /v1/schedules/batch", model.Batch{Items: items}).Results
	for i, p := range promises {
		if results[i].Error != nil {
			w.t.Fatalf("an item of a batch was refused: %v", results[i].Error)
		}
		w.note(p, results[i].Schedule, results[i].Occurrence)
	}
}

func (w *worker) batch() {
	for {
		drawn := w.drawn.Load()
		n := min(w.allowed.Load()-drawn, largestBatch)
		if n == 0 || !w.drawn.CompareAndSwap(drawn, drawn+n) {
			return
		}
		items, promises := make([]model.BatchItem, n), make([]*promise, n)
		sink := w.plain[w.IntN(len(w.plain))]
		for i := range items {
			items[i].ScheduleInput, promises[i] = w.draft(sink, w.IntN(2))
			items[i].IdempotencyKey = NewKey()
		}
		w.createAll(items, promises)
		w.batched.Add(n)
	}
}
