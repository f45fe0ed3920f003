// Package batch is group commit: items that arrive while one commit is under
// way share the next one, and with it the cost of the fsync.
package batch

import (
	"errors"
	"runtime"
	"sync"
)

var (
	// ErrFull reports that the queue is at capacity and the item was not taken.
	ErrFull = errors.New("the write queue is full")
	// ErrClosed reports that the queue has been closed and the item was not taken.
	ErrClosed = errors.New("the write queue is closed")
)

// Config describes a queue. Only Commit and Size are required.
type Config[T any] struct {
	// Commit writes the items atomically. After it fails it may be given some of them again.
	Commit func(items []T) error
	// Size bounds the weight of one batch. A heavier item goes alone.
	Size int
	// Capacity bounds the weight that may wait. Zero means no bound.
	Capacity int
	// Weight is 1 for every item if nil.
	Weight func(T) int
	// Outage recognises errors that no item caused. They fail the whole batch
	// at once; any other is narrowed down, so that one bad item fails alone.
	Outage func(error) bool
}

// Queue gathers concurrent calls to Do into batches.
type Queue[T any] struct {
	config Config[T]
	worker sync.WaitGroup

	mu      sync.Mutex
	arrival sync.Cond
	waiting []*group[T]
	weight  int
	closed  bool
}

type group[T any] struct {
	items  []T
	weight int
	errs   []error
	done   chan struct{}
}

// New starts a queue. Close stops it.
func New[T any](config Config[T]) *Queue[T] {
	q := &Queue[T]{config: config}
	q.arrival.L = &q.mu
	q.worker.Go(q.work)
	return q
}

// Do returns once the item is committed or has failed. It takes no context: a
// caller that left early could not know whether its item was written.
func (q *Queue[T]) Do(item T) error {
	g, index, err := q.join(item)
	if err != nil {
		return err
	}
	<-g.done
	return g.errs[index]
}

// Close commits what is waiting and refuses anything later.
func (q *Queue[T]) Close() {
	q.mu.Lock()
	q.closed = true
	q.mu.Unlock()
	q.arrival.Broadcast()
	q.worker.Wait()
}

func (q *Queue[T]) join(item T) (*group[T], int, error) {
	weight := 1
	if q.config.Weight != nil {
		weight = q.config.Weight(item)
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closed {
		return nil, 0, ErrClosed
	}
	if q.config.Capacity > 0 && q.weight > 0 && q.weight+weight > q.config.Capacity {
		return nil, 0, ErrFull
	}
	if n := len(q.waiting); n == 0 || q.waiting[n-1].weight+weight > q.config.Size {
		q.waiting = append(q.waiting, &group[T]{done: make(chan struct{})})
		q.arrival.Signal()
	}
	g := q.waiting[len(q.waiting)-1]
	g.items = append(g.items, item)
	g.weight += weight
	q.weight += weight
	return g, len(g.items) - 1, nil
}

func (q *Queue[T]) work() {
	for g := q.take(); g != nil; g = q.take() {
		g.errs = make([]error, len(g.items))
		q.commit(g.items, g.errs)
		close(g.done)
	}
}

// take waits for a batch. It returns nil once the queue is closed and empty.
func (q *Queue[T]) take() *group[T] {
	runtime.Gosched() // Callers that are ready to run join this batch, and save one of their own.
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.waiting) == 0 {
		if q.closed {
			return nil
		}
		q.arrival.Wait()
	}
	g := q.waiting[0]
	q.waiting[0] = nil
	q.waiting = q.waiting[1:]
	q.weight -= g.weight
	return g
}

func (q *Queue[T]) commit(items []T, errs []error) {
	err := q.config.Commit(items)
	if err == nil {
		return
	}
	if len(items) == 1 || (q.config.Outage != nil && q.config.Outage(err)) {
		for i := range errs {
			errs[i] = err
		}
		return
	}
	half := len(items) / 2
	q.commit(items[:half], errs[:half])
	q.commit(items[half:], errs[half:])
}
