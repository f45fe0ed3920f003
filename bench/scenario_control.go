package main

import "time"

// calm measures a new, healthy endpoint's lateness.
func calm(b *bench, r *result) error {
	p, err := b.loadTrickle()
	if err == nil {
		b.collect(p, 0, 15*time.Second, r)
	}
	return err
}

func (b *bench) loadTrickle() (*plan, error) {
	p, err := b.trickle()
	if err != nil {
		return nil, err
	}
	p.first = time.Now().Add(1500 * time.Millisecond)
	return p, b.load(p, p.first)
}

// hanging is calm while other endpoints hang on their share of some callbacks.
func hanging(name string, endpoints, callbacks int) func(*bench) error {
	return func(b *bench) error {
		ids, _, err := b.endpoints(hangingPath, scaled(endpoints))
		if err != nil {
			return err
		}
		if err := b.fill(0, scaled(callbacks), b.client.dueNow(ids...)); err != nil {
			return err
		}
		b.row(name, "calm", func(b *bench, r *result) error {
			err := calm(b, r)
			r.Figures["requestsHung"] = float64(b.sink.hung.Load())
			return err
		})
		return nil
	}
}

// underFlood is calm while 64 connections create flat out.
func underFlood(b *bench, r *result) error {
	other, _, err := b.client.createEndpoint(b.sink.url(quietPath))
	if err != nil {
		return err
	}
	p, err := b.loadTrickle()
	if err != nil {
		return err
	}
	if _, r.Figures["createsPerSec"], err = b.flood(other, connections, time.Until(p.due(p.n))); err != nil {
		return err
	}
	b.collect(p, 0, 15*time.Second, r)
	return nil
}

// idleEndpoints measures the cost of 100,000 endpoints that have each had one callback.
func idleEndpoints(b *bench) error {
	ids, _, err := b.endpoints(quietPath, scaled(100_000))
	if err != nil {
		return err
	}
	if err := b.fill(0, len(ids), b.client.dueNow(ids...)); err != nil {
		return err
	}
	if err := b.awaitCount(&b.sink.counted, len(ids)); err != nil {
		return err
	}
	b.row("idle-endpoints", "", idle)
	return nil
}

// shortRetention runs 2,000 callbacks a second under a retention of 5 s, and
// reports each third of the time against the one before. They have no
// idempotency keys, whose receipts take a day to level off.
func shortRetention(b *bench) error {
	const perTick, tick = 200, 100 * time.Millisecond
	third := 15 * time.Second
	if b.target.postgres {
		third = 2 * time.Minute // Autovacuum comes by once a minute.
	}
	if err := b.node.restart("serve", "--retention", lasting(5*time.Second).String()); err != nil {
		return err
	}
	endpoint, err := b.receiver(quietPath, 0)
	if err != nil {
		return err
	}
	sent := 0
	load := func(b *bench, r *result) error {
		cpu, start := b.cpuPerItem(), time.Now()
		for i := range lasting(third) / tick {
			if err := b.client.createBatch(0, perTick, b.client.dueNow(endpoint)); err != nil {
				return err
			}
			r.N, sent = r.N+perTick, sent+perTick
			b.sleep(time.Until(start.Add((i + 1) * tick)))
		}
		r.PerSec, r.CPUMicros, r.Figures["diskMB"] = float64(r.N)/time.Since(start).Seconds(), cpu(r.N), b.diskMB()
		return b.awaitCount(&b.sink.counted, sent)
	}
	b.row("retention/early", "", load)
	b.row("retention/middle", "retention/early", load)
	b.row("retention/late", "retention/middle", load)
	return nil
}
