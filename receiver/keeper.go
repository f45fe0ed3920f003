package receiver

import (
	"fmt"
	"sync"
	"time"
)

// sweepLimit bounds the rows that one round of upkeep touches, so that intake never waits long for it.
const sweepLimit = 1000

var errLapsed = fmt.Errorf("%w: its process stopped, or lost the database", ErrInterrupted)

// leases counts, by claim, the runs whose outcome this process has yet to record.
type leases struct {
	mu   sync.Mutex
	runs map[int64]int
}

func (l *leases) hold(runs ...run) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.runs == nil {
		l.runs = map[int64]int{}
	}
	for _, r := range runs {
		l.runs[r.claim]++
	}
}

func (l *leases) drop(r run) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.runs[r.claim]--; l.runs[r.claim] == 0 {
		delete(l.runs, r.claim)
	}
}

func (l *leases) claims() (claims []any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for claim := range l.runs {
		claims = append(claims, claim)
	}
	return claims
}

// keep does the upkeep until the inbox is shut down.
func (in *Inbox) keep() {
	tick := time.NewTicker(in.config.Lease / 4)
	defer tick.Stop()
	for {
		more, err := in.upkeep()
		if err != nil && in.alive.Err() == nil {
			in.config.Logger.Warn("the inbox could not renew its leases", "error", err)
		}
		if more {
			continue
		}
		select {
		case <-tick.C:
		case <-in.alive.Done():
			return
		}
	}
}

// upkeep renews this process's leases, settles the runs of processes that went
// silent, and forgets old keys. It renews first, so that after an outage a
// process does not take its own runs for dead.
func (in *Inbox) upkeep() (more bool, err error) {
	var outcomes []outcome
	err = in.db.write(in.alive, func(tx *transaction) error {
		if err := tx.renew(in.leases.claims(), in.config.Lease); err != nil {
			return err
		}
		lapsed, err := tx.lapsed()
		if err != nil {
			return err
		}
		for _, r := range lapsed {
			outcomes = append(outcomes, in.config.judge(r, errLapsed))
		}
		if err := tx.settle(outcomes); err != nil {
			return err
		}
		forgotten, err := tx.forget(in.config.Retention)
		more = forgotten == sweepLimit
		return err
	})
	if err != nil {
		return false, err
	}
	for _, o := range outcomes {
		in.log(o)
	}
	return more, nil
}
