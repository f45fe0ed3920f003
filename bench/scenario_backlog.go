package main

import (
	"errors"
	"math/rand/v2"
	"syscall"
	"time"
)

// backlog fills one store with schedules due at random times in the month
// after tomorrow, each with a live receipt, and stops on the way to measure.
// The creates that it measures count towards the next size.
func backlog(b *bench) error {
	endpoint, secret, err := b.client.createEndpoint(b.sink.url(healthyPath))
	if err != nil {
		return err
	}
	pending := 0
	grow := func(name string, size int) (err error) {
		size = max(scaled(size), pending+1)
		b.row(name, "", func(b *bench, r *result) error {
			tomorrow := time.Now().Add(day)
			err = filling(pending, size, func(body []byte, i int) []byte {
				due := tomorrow.Add(rand.N(30 * day))
				return b.client.appendSchedule(body, endpoint, at(due), i, due)
			})(b, r)
			return err
		})
		pending = size
		return errors.Join(err, b.ctx.Err())
	}

	if err := grow("backlog-1m/fill", 1_000_000); err != nil {
		return err
	}
	b.row("backlog-1m/idle", "", idle)
	b.restartRow("backlog-1m/start", "", endpoint, syscall.SIGTERM)

	if err := grow("backlog-3m/fill", 3_000_000); err != nil {
		return err
	}
	b.row("backlog-3m/accept-60s", "accept", func(b *bench, r *result) error {
		err := accepting(connections, time.Minute)(b, r)
		pending += r.N
		return err
	})
	b.restartRow("backlog-3m/start", "backlog-1m/start", endpoint, syscall.SIGTERM)

	if err := grow("backlog-10m/fill", 10_000_000); err != nil {
		return err
	}
	b.row("backlog-10m/accept", "accept", accept)
	b.row("backlog-10m/burst", "burst", burstAgain(endpoint, secret))
	b.restartRow("backlog-10m/start", "backlog-1m/start", endpoint, syscall.SIGTERM)
	b.restartRow("backlog-10m/start-killed", "backlog-10m/start", endpoint, syscall.SIGKILL)
	return nil
}

// restartRow ends the node straight after a flood of creates. It measures from
// the next start until a create with an idempotency key has been accepted.
func (b *bench) restartRow(name, plain, endpoint string, sig syscall.Signal) {
	b.row(name, plain, func(b *bench, r *result) error {
		if _, _, err := b.flood(endpoint, connections, lasting(500*time.Millisecond)); err != nil {
			return err
		}
		if err := b.node.stop(sig); err != nil {
			return err
		}
		return timed(1, r, func(int) error {
			if err := b.node.start("serve"); err != nil {
				return err
			}
			if due := time.Now().Add(day); !b.client.createSchedule(endpoint, at(due), 0, due, false) {
				return errors.New("the first create was refused")
			}
			return nil
		})
	})
}
