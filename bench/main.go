// Bench measures Bide, alone and beside other schedulers. See README.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"os/signal"
	"syscall"
	"time"
)

var (
	targetsFlag  = flag.String("targets", "bide", "comma-separated targets, each NAME[:setting=value...]")
	scenarioFlag = flag.String("scenario", "core", "comma-separated scenarios or groups, or all")
	runsFlag     = flag.Int("runs", 1, "repeat everything this often, the targets taking turns, and report medians")
	scaleFlag    = flag.Float64("scale", 1, "multiply every size and duration by this")
	nFlag        = flag.Int("n", 0, "schedules in a burst (default 50000, fewer for slow targets)")
	rateFlag     = flag.Int("rate", 1000, "callbacks per second in the steady scenario")
	jsonFlag     = flag.Bool("json", false, "print one JSON object per line instead of tables")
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
	if *runsFlag < 1 || *scaleFlag <= 0 || *rateFlag < 1 || *nFlag < 0 || flag.NArg() > 0 {
		return errors.New("bench takes only flags, and -runs, -scale, -rate and -n must be above 0")
	}
	chosen, err := chooseScenarios(*scenarioFlag)
	if err != nil {
		return err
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
	var results []result
	failed := 0
	report := func(r result) {
		if ctx.Err() != nil {
			return
		}
		if r.Failure != "" {
			failed++
		}
		results = append(results, r)
		printResult(r)
	}
	for range *runsFlag {
		for _, s := range chosen {
			for _, t := range targets {
				if ctx.Err() != nil || !s.suits(t) {
					continue
				}
				if err := measure(ctx, t, s, report); err != nil {
					report(result{Target: t.label, Scenario: s.name, Failure: err.Error()})
				}
			}
		}
	}
	printSummary(mediansOf(results))
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case len(results) == 0:
		return errors.New("none of these scenarios runs on these targets; see README.md")
	case failed > 0:
		return fmt.Errorf("%d measurements failed", failed)
	}
	return nil
}

// scaled is a size at -scale.
func scaled(n int) int { return max(1, int(math.Round(float64(n)**scaleFlag))) }

// lasting is a duration at -scale, but long enough to see something.
func lasting(d time.Duration) time.Duration {
	return max(time.Duration(float64(d)**scaleFlag), 200*time.Millisecond)
}
