package main

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"syscall"
	"time"
)

// cronCrowd is a burst of 100,000 daily cron schedules. Their expression names
// a second, which saves waiting for the top of a minute.
func cronCrowd(b *bench, r *result) error {
	p := &plan{n: scaled(100_000)}
	endpoint, err := b.receiver(healthyPath, p.n)
	if err != nil {
		return err
	}
	daily := func(due time.Time) item {
		trigger := due.UTC().Format(`"cron":"5 4 15 * * *"`)
		return func(body []byte, i int) []byte { return b.client.appendSchedule(body, endpoint, trigger, i, due) }
	}
	start := time.Now()
	if err := b.fill(0, p.n/10, daily(start.Add(day/2))); err != nil {
		return err
	}
	p.first = wholeSecondAfter(15*time.Since(start) + time.Second)
	if err := b.fill(0, p.n, daily(p.first)); err != nil {
		return err
	}
	if time.Now().After(p.first) {
		return errTooSlow
	}
	p.accepted = slices.Repeat([]bool{true}, p.n)
	p.count.Store(int64(p.n))
	cpu := b.cpuPerItem()
	b.collect(p, 0, time.Minute, r)
	r.CPUMicros = cpu(p.n)
	return nil
}

// catchUp measures, from the start of the process, how soon two per-second
// schedules that were down for 30 days have skipped what they missed, and
// sent the runs that are still within their grace.
func catchUp(b *bench) error {
	const down, grace = int(30 * day / time.Second), 60
	triggers := []string{`"everySeconds":1`, `"cron":"* * * * * *","timeZone":"Europe/Berlin"`}
	if err := b.node.restart("dev", "--no-dispatch"); err != nil {
		return err
	}
	endpoint, err := b.receiver(healthyPath, len(triggers))
	if err != nil {
		return err
	}
	if err := b.fill(0, len(triggers), func(body []byte, i int) []byte {
		return b.client.appendSchedule(body, endpoint, triggers[i], i, time.Now())
	}); err != nil {
		return err
	}
	if err := b.client.call(http.MethodPost, "/v1/dev/clock", fmt.Sprintf(`{"advanceSeconds":%d}`, down), nil); err != nil {
		return err
	}
	if err := b.node.stop(syscall.SIGTERM); err != nil {
		return err
	}
	b.row("catch-up", "", func(b *bench, r *result) error {
		if err := timed(1, r, func(int) error {
			if err := b.node.start("dev"); err != nil {
				return err
			}
			return b.stack.await("the callbacks", func() bool {
				return b.sink.arrived.Load()+b.sink.duplicated.Load() >= int64(len(triggers)*grace)
			})
		}); err != nil {
			return err
		}
		var skips struct{ Items []struct{ SkippedCount int } }
		err := errors.Join(b.client.call(http.MethodGet, "/v1/occurrences?state=skipped_stale", "", &skips), b.node.stop(syscall.SIGTERM))
		r.Figures["sent"] = float64(b.sink.arrived.Load() + b.sink.duplicated.Swap(0)) // A schedule's runs all carry one number.
		for _, skip := range skips.Items {
			r.Figures["skipped"] += float64(skip.SkippedCount)
		}
		if err == nil && r.Figures["skipped"]+r.Figures["sent"] < float64(len(triggers)*down) {
			return fmt.Errorf("only %.0f runs were sent and %.0f recorded as skipped", r.Figures["sent"], r.Figures["skipped"])
		}
		return err
	})
	return nil
}

var zones = []string{
	"UTC", "Europe/London", "Europe/Berlin", "Europe/Kyiv", "Africa/Cairo", "Africa/Lagos", "Asia/Dubai", "Asia/Kolkata",
	"Asia/Kathmandu", "Asia/Shanghai", "Asia/Tokyo", "Australia/Sydney", "Australia/Lord_Howe", "Pacific/Auckland",
	"America/Sao_Paulo", "America/Santiago", "America/St_Johns", "America/New_York", "America/Chicago", "America/Los_Angeles",
}

// dayForecast measures a day's forecast over 100,000 cron schedules: 1,000
// expressions in each of 20 zones, one in seven with jitter.
func dayForecast(b *bench) error {
	shapes := []string{"%d %d * * *", "%d %d * * 1-5", "%d %d-23 * * *", "%d-59/5 %d-23 * * *"}
	endpoint, err := b.receiver(quietPath, 0)
	if err != nil {
		return err
	}
	if err := b.fill(0, scaled(100_000), func(body []byte, i int) []byte {
		e := i % 1000
		trigger := fmt.Sprintf(`"cron":"`+shapes[e%len(shapes)]+`","timeZone":%q`, e%50, e/50, zones[i/1000%len(zones)])
		if i%7 == 0 {
			trigger += `,"jitterSeconds":300`
		}
		return b.client.appendSchedule(body, endpoint, trigger, i, time.Now())
	}); err != nil {
		return err
	}
	b.row("forecast", "", func(b *bench, r *result) error {
		var forecast struct{ Buckets []struct{ Count int } }
		err := timed(3, r, func(int) error { return b.client.call(http.MethodGet, "/v1/forecast", "", &forecast) })
		for _, bucket := range forecast.Buckets {
			r.Figures["runs"] += float64(bucket.Count)
		}
		return err
	})
	return nil
}
