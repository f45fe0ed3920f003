package receiver

import "time"

// pollInterval is how soon the worker notices a retry that has come due, or a
// run that another process stored. What this process stores wakes it at once.
const pollInterval = 250 * time.Millisecond

// work runs handlers until the inbox stops and their outcomes are recorded.
// Each round records what has finished and refills the slots in one commit.
func (in *Inbox) work() {
	poll := time.NewTicker(pollInterval)
	defer poll.Stop()
	done := make(chan outcome, in.config.Concurrency)
	var finished []outcome
	running, stopping, failing := 0, in.stopping, false

	for {
		free := in.config.Concurrency - running
		select {
		case <-in.stopping:
			stopping, free = nil, 0
		default:
		}
		claimed, err := in.exchange(finished, free)
		if err == nil {
			finished = finished[:0]
		} else if !failing {
			in.config.Logger.Error("the inbox's worker cannot reach its store, and keeps trying", "error", err)
		}
		failing = err != nil
		running += len(claimed)
		for _, r := range claimed {
			go func() { done <- in.attempt(in.working, r) }()
		}
		if stopping == nil && running == 0 && len(finished) == 0 {
			return
		}

		select {
		case o := <-done:
			running, finished = running-1, append(finished, o)
		case <-in.arrived:
		case <-poll.C:
		case <-stopping:
		case <-in.alive.Done():
			return
		}
		for len(done) > 0 {
			running, finished = running-1, append(finished, <-done)
		}
	}
}

// exchange records the finished runs and claims up to free more. It takes no
// more than can start, since a crash parks every run that is claimed.
func (in *Inbox) exchange(finished []outcome, free int) (claimed []run, err error) {
	if len(finished) == 0 && free == 0 {
		return nil, nil
	}
	err = in.db.write(in.alive, func(tx *transaction) error {
		if err := tx.settle(finished); err != nil || free == 0 {
			return err
		}
		claimed, err = tx.claimDue(in.config, free)
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, o := range finished {
		in.leases.drop(o.run)
	}
	in.leases.hold(claimed...)
	return claimed, nil
}
