// River serves the API from riverqueue/river, on PostgreSQL or SQLite.
package main

import (
	"context"
	"database/sql"
	"flag"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	_ "github.com/mattn/go-sqlite3"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
	"github.com/riverqueue/river/rivertype"

	"github.com/bide-dev/bide/bench/peers/hook"
)

var (
	workers = flag.Int("workers", 2500, "MaxWorkers")
	pool    = flag.Int("pool", 16, "PostgreSQL connections")
	poll    = flag.Duration("poll", 5*time.Millisecond, "FetchCooldown and FetchPollInterval")
	direct  = flag.Bool("direct", true, "insert jobs as available, so that none waits for the 5 s scheduler pass")
	batch   = flag.Bool("batch", false, "gather concurrent creates into one InsertMany")
)

type callback hook.Job

func (callback) Kind() string { return "callback" }

func main() {
	flag.Parse()
	if strings.HasPrefix(*hook.Store, "postgres://") {
		url := fmt.Sprintf("%s&pool_max_conns=%d", *hook.Store, *pool)
		serve(riverpgxv5.New(hook.Must(pgxpool.New(context.Background(), url))))
		return
	}
	db := hook.Must(sql.Open("sqlite3", *hook.Store+"?_journal_mode=WAL&_synchronous=FULL&_txlock=immediate&_cache_size=-65536&_stmt_cache_size=64"))
	db.SetMaxOpenConns(1) // as the driver's documentation advises
	serve(riversqlite.New(db))
}

func serve[Tx any](driver riverdriver.Driver[Tx]) {
	ctx := context.Background()
	hook.Must(hook.Must(rivermigrate.New(driver, nil)).Migrate(ctx, rivermigrate.DirectionUp, nil))
	config := &river.Config{
		FetchCooldown:     *poll,
		FetchPollInterval: *poll,
		Queues:            map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: *workers}},
		Workers:           river.NewWorkers(),
	}
	river.AddWorker(config.Workers, river.WorkFunc(func(ctx context.Context, job *river.Job[callback]) error {
		return hook.Deliver(ctx, hook.Job(job.Args))
	}))
	if *direct {
		// The fetch query still leaves an available job alone until scheduled_at.
		config.Hooks = []rivertype.Hook{river.HookInsertBeginFunc(func(_ context.Context, p *rivertype.JobInsertParams) error {
			p.State = rivertype.JobStateAvailable
			return nil
		})}
	}
	client := hook.Must(river.NewClient(driver, config))
	hook.Check(client.Start(ctx))

	insert := func(ctx context.Context, job hook.Job) error {
		_, err := client.Insert(ctx, callback(job), insertOpts(job))
		return err
	}
	if *batch {
		insert = batchInserts(client)
	}
	hook.Serve(insert)
}

func insertOpts(job hook.Job) *river.InsertOpts {
	return &river.InsertOpts{ScheduledAt: job.At, UniqueOpts: river.UniqueOpts{ByArgs: true}}
}
