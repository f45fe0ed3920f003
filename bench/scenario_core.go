package main

import (
	"math/rand/v2"
	"time"
)

const slack = 3 * time.Second

// accept measures durable creates, after a second's warm-up.
var accept = accepting(connections, 8*time.Second)

// single measures one caller's requests, one at a time.
var single = accepting(1, 3*time.Second)

func accepting(callers int, length time.Duration) measurement {
	return func(b *bench, r *result) error {
		endpoint, err := b.receiver(healthyPath, 0)
		if err != nil {
			return err
		}
		if _, _, err := b.flood(endpoint, callers, lasting(time.Second)); err != nil {
			return err
		}
		cpu := b.cpuPerItem()
		latencies, perSec, err := b.flood(endpoint, callers, lasting(length))
		if err != nil {
			return err
		}
		r.N, r.PerSec, r.spread, r.CPUMicros = len(latencies), perSec, spreadOf(latencies), cpu(len(latencies))
		return nil
	}
}

// burst measures how fast schedules due at one instant are delivered.
func burst(b *bench, r *result) error {
	return b.burstTo(healthyPath, &plan{n: b.target.burstSize}, r)
}

// scattered measures the draining of a backlog that falls due within one
// second, and was created in random order of due time.
func scattered(b *bench, r *result) error {
	n := 4 * b.target.burstSize
	return b.burstTo(healthyPath, &plan{n: n, gap: lasting(time.Second) / time.Duration(n), order: rand.Perm(n), slack: slack}, r)
}

// burstAgain is a burst to an endpoint that has a past.
func burstAgain(endpoint, secret string) measurement {
	return func(b *bench, r *result) error {
		b.sink.expect(b.target.burstSize, b.client.pad, secret)
		return b.drain(&plan{endpoints: []string{endpoint}, n: b.target.burstSize, slack: slack}, r)
	}
}

// burstTo drains a plan into a new endpoint.
func (b *bench) burstTo(path string, p *plan, r *result) error {
	endpoint, err := b.receiver(path, p.n)
	if err != nil {
		return err
	}
	p.endpoints = []string{endpoint}
	return b.drain(p, r)
}

// drain loads a plan, due as soon as that can be done, and measures its
// delivery. The CPU figure leaves out the loading.
func (b *bench) drain(p *plan, r *result) (err error) {
	if p.first, err = b.afterLoading(p.endpoints[0], p.n, 1500*time.Millisecond); err != nil {
		return err
	}
	p.first = p.first.Add(p.slack)
	if err := b.load(p, p.first); err != nil {
		return err
	}
	cpu := b.cpuPerItem()
	b.collect(p, 0, time.Minute, r)
	r.CPUMicros = cpu(p.n)
	return nil
}

// steady measures lateness while schedules are both created and delivered. Its
// first second is a warm-up, and its CPU figure covers an item's whole life.
func steady(b *bench, r *result) error {
	const ahead = 2 * time.Second
	warmUp := scaled(*rateFlag)
	endpoint, err := b.receiver(healthyPath, 11*warmUp)
	if err != nil {
		return err
	}
	p := &plan{endpoints: []string{endpoint}, n: 11 * warmUp, first: time.Now().Add(ahead), gap: time.Second / time.Duration(*rateFlag), ahead: ahead}
	cpu := b.cpuPerItem()
	if err := b.load(p, p.due(p.n).Add(20*time.Second)); err != nil {
		return err
	}
	b.collect(p, warmUp, 30*time.Second, r)
	r.CPUMicros = cpu(p.n)
	return nil
}

// trickle registers a healthy endpoint, and plans 200 callbacks a second for 5 s to it.
func (b *bench) trickle() (*plan, error) {
	n := scaled(1000)
	endpoint, err := b.receiver(healthyPath, n)
	return &plan{endpoints: []string{endpoint}, n: n, gap: time.Second / 200}, err
}

// neighbour measures a healthy endpoint's lateness from half a second after a
// crowd of callbacks falls due for a slow one. CPU is per item of either kind.
func neighbour(b *bench, r *result) error {
	crowd := scaled(2000)
	p, err := b.trickle()
	if err != nil {
		return err
	}
	slow, _, err := b.client.createEndpoint(b.sink.url(slowPath))
	if err != nil {
		return err
	}
	first, err := b.afterLoading(p.endpoints[0], crowd+p.n, 500*time.Millisecond)
	if err != nil {
		return err
	}
	p.first = first.Add(500 * time.Millisecond)
	for _, each := range []*plan{{endpoints: []string{slow}, n: crowd, first: first}, p} {
		if err := b.load(each, first); err != nil {
			return err
		}
	}
	cpu := b.cpuPerItem()
	b.collect(p, 0, 15*time.Second, r)
	r.CPUMicros = cpu(crowd + p.n)
	return nil
}
