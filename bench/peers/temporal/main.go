// Temporal serves the API with one delayed workflow and one activity per schedule.
package main

import (
	"context"
	"flag"
	"log/slog"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/bide-dev/bide/bench/peers/hook"
)

const queue = "callbacks"

var (
	workers = flag.Int("workers", 2500, "activities at once")
	pollers = flag.Int("pollers", 16, "pollers for each kind of task")
)

func callback(ctx workflow.Context, job hook.Job) error {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{StartToCloseTimeout: time.Minute})
	return workflow.ExecuteActivity(ctx, hook.Deliver, job).Get(ctx, nil)
}

func main() {
	flag.Parse()
	c := hook.Must(client.Dial(client.Options{HostPort: *hook.Store, Logger: slog.Default()}))
	w := worker.New(c, queue, worker.Options{
		MaxConcurrentActivityExecutionSize: *workers,
		MaxConcurrentActivityTaskPollers:   *pollers,
		MaxConcurrentWorkflowTaskPollers:   *pollers,
	})
	w.RegisterWorkflow(callback)
	w.RegisterActivity(hook.Deliver)
	hook.Check(w.Start())
	hook.Serve(func(ctx context.Context, job hook.Job) error {
		// For a repeated ID the SDK returns the existing run, not an error.
		_, err := c.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
			ID:                    job.ID,
			TaskQueue:             queue,
			StartDelay:            max(0, time.Until(job.At)),
			WorkflowIDReusePolicy: enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE,
		}, callback, job)
		return err
	})
}
