// Bench measures webhook schedulers side by side. See README.md.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"strings"
	"syscall"
)

var (
	targetsFlag  = flag.String("targets", "floor", "comma-separated targets, each NAME[:setting=value...]")
	scenarioFlag = flag.String("scenario", "all", "accept, burst, steady, neighbour (comma-separated) or all")
	nFlag        = flag.Int("n", 0, "schedules in the burst (default 50000, fewer for slow targets)")
	rateFlag     = flag.Int("rate", 1000, "callbacks per second in the steady scenario")
	jsonFlag     = flag.Bool("json", false, "print one JSON object per result instead of a table")
	bideFlag     = flag.String("bide", "", "path of the bide binary (default: build it from the parent folder)")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	if *scenarioFlag == "all" {
		*scenarioFlag = "accept,burst,steady,neighbour"
	}
	names := strings.Split(*scenarioFlag, ",")
	for _, name := range names {
		if scenarios[name] == nil {
			return fmt.Errorf("unknown scenario %q", name)
		}
	}
	targets, err := prepareTargets(*targetsFlag)
	if err != nil {
		return err
	}
	disk, err := measureDisk()
	if err != nil {
		return err
	}
	printHeader(disk)
	failed := 0
	for _, t := range targets {
		for _, name := range names {
			r := result{Target: t.label, Scenario: name}
			if err := measure(ctx, t, scenarios[name], &r); err != nil {
				r.Failure = err.Error()
				failed++
			}
			if ctx.Err() != nil {
				return ctx.Err()
			}
			printResult(r)
		}
	}
	if failed > 0 {
		return fmt.Errorf("%d runs failed", failed)
	}
	return nil
}

// measure runs one scenario against a freshly started target.
func measure(ctx context.Context, t target, scenario func(*bench, *result) error, r *result) error {
	st, err := newStack(ctx)
	if err != nil {
		return err
	}
	defer st.close()
	c := newClient(freeAddr(), t.endpointExtra)
	if err := t.start(st, c.addr, c.key, t.settings); err != nil {
		return err
	}
	if err := st.await("the target", c.healthy); err != nil {
		return err
	}
	sk, err := newSink()
	if err != nil {
		return err
	}
	defer sk.close()
	syscall.Sync() // earlier writes must not slow this run's fsyncs

	b := &bench{ctx: ctx, stack: st, client: c, sink: sk, burstSize: t.burstSize}
	peak := st.watchMemory()
	err = scenario(b, r)
	r.PeakPSSMB = peak()
	r.Refused, r.FirstRefusal = c.refusals()
	r.Duplicated, r.Early, r.Invalid = sk.duplicated.Load(), sk.early.Load(), sk.invalid.Load()
	return err
}
