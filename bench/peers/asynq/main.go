// Asynq serves the API from hibiken/asynq on Redis.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"time"

	"github.com/hibiken/asynq"

	"github.com/bide-dev/bide/bench/peers/hook"
)

var (
	workers = flag.Int("workers", 4096, "Concurrency, shared between the servers")
	servers = flag.Int("servers", 16, "asynq servers in this process; each dequeues one task at a time")
	pool    = flag.Int("pool", 128, "Redis connections for creates")
	poll    = flag.Duration("poll", 20*time.Millisecond, "TaskCheckInterval and DelayedTaskCheckInterval")
	hold    = flag.Bool("hold", true, "wait in the handler for the exact time: asynq rounds due times down to the second")
)

func main() {
	flag.Parse()
	for range *servers {
		server := asynq.NewServer(asynq.RedisClientOpt{Addr: *hook.Store}, asynq.Config{
			Concurrency:              *workers / *servers,
			TaskCheckInterval:        *poll,
			DelayedTaskCheckInterval: *poll,
			LogLevel:                 asynq.WarnLevel,
		})
		hook.Check(server.Start(asynq.HandlerFunc(work)))
	}
	client := asynq.NewClient(asynq.RedisClientOpt{Addr: *hook.Store, PoolSize: *pool})
	hook.Serve(func(ctx context.Context, job hook.Job) error {
		payload, err := json.Marshal(job)
		if err != nil {
			return err
		}
		_, err = client.EnqueueContext(ctx, asynq.NewTask("callback", payload),
			asynq.TaskID(job.ID), asynq.ProcessAt(job.At), asynq.Retention(24*time.Hour))
		if errors.Is(err, asynq.ErrTaskIDConflict) {
			return nil
		}
		return err
	})
}

func work(ctx context.Context, task *asynq.Task) error {
	var job hook.Job
	if err := json.Unmarshal(task.Payload(), &job); err != nil {
		return err
	}
	if *hold {
		time.Sleep(time.Until(job.At))
	}
	return hook.Deliver(ctx, job)
}
