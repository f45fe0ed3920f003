package main

import (
	"bytes"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	batchSize        = 1000
	batchConnections = 4
	day              = 24 * time.Hour
)

// An item appends the members of the create body numbered i.
type item func(body []byte, i int) []byte

// each calls do for 0 to n-1 from several goroutines, until one fails.
func (b *bench) each(n, workers int, do func(i int) error) error {
	group, ctx := errgroup.WithContext(b.ctx)
	var next atomic.Int64
	for range workers {
		group.Go(func() error {
			for i := int(next.Add(1)) - 1; i < n && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				if err := do(i); err != nil {
					return err
				}
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}

// fill creates the schedules numbered from up to to in batches, each with an idempotency key.
func (b *bench) fill(from, to int, members item) error {
	prefix := randomText(24)
	keyed := func(body []byte, i int) []byte {
		// Multiplying scatters the keys, as random ones are scattered.
		return members(fmt.Appendf(body, `"idempotencyKey":"%08x%s",`, uint32(i)*2654435761, prefix), i)
	}
	return b.each((to-from+batchSize-1)/batchSize, batchConnections, func(batch int) error {
		first := from + batch*batchSize
		return b.client.createBatch(first, min(first+batchSize, to), keyed)
	})
}

// filling is fill as a row.
func filling(from, to int, members item) measurement {
	return func(b *bench, r *result) error {
		cpu, start := b.cpuPerItem(), time.Now()
		if err := b.fill(from, to, members); err != nil {
			return err
		}
		r.N, r.PerSec, r.CPUMicros = to-from, float64(to-from)/time.Since(start).Seconds(), cpu(to-from)
		r.Figures["diskMB"] = b.diskMB()
		return nil
	}
}

// createBatch fails unless every item is created. It only scans the answer,
// since decoding it would take a good part of a core from the target.
func (c *client) createBatch(from, to int, members item) error {
	body := append(make([]byte, 0, 512*(to-from)), `{"items":[`...)
	for i := from; i < to; i++ {
		body = append(members(append(body, '{'), i), "},"...)
	}
	body = append(body[:len(body)-1], "]}"...)
	return c.do(http.MethodPost, "/v1/schedules/batch", body, nil, func(status int, answer []byte) error {
		if created := bytes.Count(answer, []byte(`"status":201`)); created != to-from {
			at := max(0, bytes.Index(answer, []byte(`"error"`)))
			return fmt.Errorf("a batch created %d of %d: %d %.300s", created, to-from, status, answer[at:])
		}
		return nil
	})
}

// dueNow makes items that fire at once, taking the endpoints in turn.
func (c *client) dueNow(endpoints ...string) item {
	return func(body []byte, i int) []byte {
		return c.appendSchedule(body, endpoints[i%len(endpoints)], atOnce, i, time.Now())
	}
}
