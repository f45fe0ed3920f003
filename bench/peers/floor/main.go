// Floor schedules in memory and stores nothing: the ceiling for net/http here.
package main

import (
	"container/heap"
	"context"
	"flag"
	"sync"
	"time"

	"github.com/bide-dev/bide/bench/peers/hook"
)

var workers = flag.Int("workers", 128, "deliveries at once, per endpoint")

type byDue []*hook.Job

func (h byDue) Len() int           { return len(h) }
func (h byDue) Less(i, j int) bool { return h[i].At.Before(h[j].At) }
func (h byDue) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *byDue) Push(job any)      { *h = append(*h, job.(*hook.Job)) }
func (h *byDue) Pop() any {
	job := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return job
}

// A lane is one endpoint's heap, timer and workers.
type lane struct {
	mu    sync.Mutex
	seen  map[string]bool
	jobs  byDue
	timer *time.Timer
}

func newLane() *lane {
	l, ready := &lane{seen: map[string]bool{}, timer: time.NewTimer(time.Hour)}, make(chan *hook.Job, *workers)
	go func() {
		for range l.timer.C {
			for job := l.popDue(); job != nil; job = l.popDue() {
				ready <- job
			}
		}
	}()
	for range *workers {
		go func() {
			for job := range ready {
				_ = hook.Deliver(context.Background(), *job) // The driver counts it as lost.
			}
		}()
	}
	return l
}

func (l *lane) add(job *hook.Job) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.seen[job.ID] {
		return
	}
	l.seen[job.ID] = true
	if heap.Push(&l.jobs, job); l.jobs[0] == job {
		l.timer.Reset(time.Until(job.At))
	}
}

// popDue returns a due job, or sets the timer for the next and returns nil.
func (l *lane) popDue() *hook.Job {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.jobs) == 0 {
		return nil
	}
	if wait := time.Until(l.jobs[0].At); wait > 0 {
		l.timer.Reset(wait)
		return nil
	}
	return heap.Pop(&l.jobs).(*hook.Job)
}

func main() {
	flag.Parse()
	var mu sync.Mutex
	lanes := map[string]*lane{}
	hook.Serve(func(_ context.Context, job hook.Job) error {
		mu.Lock()
		defer mu.Unlock()
		if lanes[job.Endpoint] == nil {
			lanes[job.Endpoint] = newLane()
		}
		lanes[job.Endpoint].add(&job)
		return nil
	})
}
