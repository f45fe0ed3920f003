package main

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// repeatedKeys is how many schedules of each plan are sent twice.
const repeatedKeys = 20

var errTooSlow = errors.New("the target did not accept the schedules in time")

// A plan is n schedules, due at first, first+gap, ...
type plan struct {
	endpoints []string // taken in turn
	n         int
	first     time.Time
	gap       time.Duration
	ahead     time.Duration // create each this long before it is due; 0 for at once
	slack     time.Duration // more time for loading, where a short warm-up says little about its pace
	undelayed bool          // create each only when it is due, with no delay
	order     []int         // the order of creation, if not that of the due times

	accepted           []bool
	count, createdLate atomic.Int64
}

func (p *plan) due(i int) time.Time {
	return p.first.Add(time.Duration(i) * p.gap).Truncate(time.Millisecond)
}

// flood creates schedules due in a day, flat out, and returns their latencies.
func (b *bench) flood(endpoint string, callers int, length time.Duration) (latencies []time.Duration, perSec float64, err error) {
	var wg sync.WaitGroup
	took, start := make([][]time.Duration, callers), time.Now()
	for w := range took {
		wg.Go(func() {
			for i := w; time.Since(start) < length && b.ctx.Err() == nil; i += callers {
				sent := time.Now()
				if due := sent.Add(day); b.client.createSchedule(endpoint, at(due), i, due, false) {
					took[w] = append(took[w], time.Since(sent))
				}
			}
		})
	}
	wg.Wait()
	if latencies = slices.Concat(took...); len(latencies) == 0 {
		return nil, 0, errors.New("no schedule was accepted")
	}
	return latencies, float64(len(latencies)) / time.Since(start).Seconds(), nil
}

// load creates a plan's schedules. It fails if the target is too slow to take
// them all by the deadline.
func (b *bench) load(p *plan, deadline time.Time) error {
	ctx, cancel := context.WithDeadline(b.ctx, deadline)
	defer cancel()
	p.accepted = make([]bool, p.n)
	var wg sync.WaitGroup
	next := make(chan int, connections)
	for range connections {
		wg.Go(func() {
			for i := range next {
				trigger := at(p.due(i))
				if p.undelayed {
					trigger = atOnce
				}
				p.accepted[i] = b.client.createSchedule(p.endpoints[i%len(p.endpoints)], trigger, i, p.due(i), i < repeatedKeys)
				if !p.accepted[i] {
					continue
				}
				p.count.Add(1)
				if !p.undelayed && time.Now().After(p.due(i)) {
					p.createdLate.Add(1)
				}
			}
		})
	}
	for i := 0; i < p.n && ctx.Err() == nil; i++ {
		if p.ahead > 0 || p.undelayed {
			time.Sleep(time.Until(p.due(i).Add(-p.ahead)))
		}
		if p.order != nil {
			next <- p.order[i]
		} else {
			next <- i
		}
	}
	close(next)
	wg.Wait()
	if ctx.Err() != nil {
		return errTooSlow
	}
	if p.count.Load() == 0 {
		return errors.New("no schedule was accepted")
	}
	return nil
}

// collect waits for a plan's callbacks until patience after the last is due,
// then reports on those numbered from skip on. One that has not come is lost,
// and counts as arriving at the cut-off: lateness is then a lower bound.
func (b *bench) collect(p *plan, skip int, patience time.Duration, r *result) {
	cutoff := p.due(p.n - 1).Add(patience)
	for b.sink.arrived.Load() < p.count.Load() && time.Now().Before(cutoff) && b.ctx.Err() == nil {
		time.Sleep(20 * time.Millisecond)
	}
	time.Sleep(500 * time.Millisecond) // for duplicates, and the target's last writes

	var lateness []time.Duration
	var last time.Time
	for i, accepted := range p.accepted {
		at, seen := b.sink.arrival(i)
		if accepted && !seen {
			at = time.Now()
			r.Lost++
		}
		if accepted && i >= skip {
			lateness = append(lateness, at.Sub(p.due(i)))
			if at.After(last) {
				last = at
			}
		}
	}
	r.N, r.spread, r.CreatedLate = len(lateness), spreadOf(lateness), p.createdLate.Load()
	r.PerSec = float64(max(0, int64(r.N)-r.Lost)) / last.Sub(p.due(skip)).Seconds()
}

// afterLoading warms the target up, and returns a time by which it will have taken n schedules.
func (b *bench) afterLoading(endpoint string, n int, warmUp time.Duration) (time.Time, error) {
	_, perSec, err := b.flood(endpoint, connections, lasting(warmUp))
	if err != nil {
		return time.Time{}, err
	}
	loading := time.Duration(float64(n) / perSec * float64(time.Second))
	return wholeSecondAfter(loading*13/10 + time.Second), nil
}

// wholeSecondAfter suits targets that keep due times only to the second.
func wholeSecondAfter(d time.Duration) time.Time {
	return time.Now().Add(d + time.Second).Truncate(time.Second)
}
