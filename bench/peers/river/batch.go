package main

import (
	"context"

	"github.com/riverqueue/river"

	"github.com/bide-dev/bide/bench/peers/hook"
)

// batchInserts is a hand-written group commit: creates that arrive during one
// InsertMany share the next. Each still returns only after its commit.
func batchInserts[Tx any](client *river.Client[Tx]) func(context.Context, hook.Job) error {
	type request struct {
		job  hook.Job
		done chan error
	}
	queue := make(chan request, 1024)
	go func() {
		for first := range queue {
			requests := []request{first}
			for range len(queue) {
				requests = append(requests, <-queue)
			}
			var params []river.InsertManyParams
			seen := map[string]bool{} // one statement may not hold a unique key twice
			for _, r := range requests {
				if !seen[r.job.ID] {
					seen[r.job.ID] = true
					params = append(params, river.InsertManyParams{Args: callback(r.job), InsertOpts: insertOpts(r.job)})
				}
			}
			_, err := client.InsertMany(context.Background(), params)
			for _, r := range requests {
				r.done <- err
			}
		}
	}()
	return func(_ context.Context, job hook.Job) error {
		done := make(chan error, 1)
		queue <- request{job, done}
		return <-done
	}
}
