package main

import (
	"errors"
	"time"
)

// manyEndpoints spreads a burst over 10,000 endpoints.
func manyEndpoints(b *bench, r *result) error {
	ids, secrets, err := b.endpoints(healthyPath, scaled(10_000))
	if err != nil {
		return err
	}
	b.sink.expect(b.target.burstSize, b.client.pad, secrets...)
	return b.drain(&plan{endpoints: ids, n: b.target.burstSize}, r)
}

// overTLS is a burst over HTTPS, handshakes included.
func overTLS(b *bench, r *result) error {
	certFile := b.stack.path("sink.pem")
	if err := b.sink.secure(certFile); err != nil {
		return err
	}
	b.node.env = append(b.node.env, "SSL_CERT_FILE="+certFile)
	if err := b.node.restart("serve"); err != nil {
		return err
	}
	return burst(b, r)
}

// slowReceiver is a burst whose rate the endpoint's concurrency bounds.
func slowReceiver(b *bench, r *result) error {
	err := b.burstTo(laggingPath, &plan{n: b.target.burstSize}, r)
	r.Figures["shareOfBound"] = r.PerSec / (bideConcurrency / laggingAnswer.Seconds())
	return err
}

// halfFailing is a burst in which every second attempt fails. Its rate is of
// attempts, up to the last first attempt: after that the retry delay sets the pace.
func halfFailing(b *bench, r *result) error {
	p := &plan{n: b.target.burstSize}
	if err := b.burstTo(flakyPath, p, r); err != nil {
		return err
	}
	flaky := b.sink.flakiness()
	if flaky.attempts == 0 {
		return errors.New("no attempt arrived")
	}
	all := p.n + flaky.attempts/2
	r.N, r.PerSec, r.spread = flaky.attempts, float64(flaky.attempts)/flaky.ended.Sub(p.first).Seconds(), spread{}
	r.CPUMicros *= float64(p.n) / float64(all)
	return nil
}

// bigData is accept and burst with 64 KiB of data. Their CPU ratios to the
// plain rows are to be read beside timesTheBytes.
func bigData(b *bench) error {
	const size, besidesPad = 64 << 10, len(`{"n":12345,"due":1800000000000,"pad":""}`)
	timesTheBytes := float64(size) / float64(besidesPad+len(b.client.pad))
	b.client.pad = randomText(size - besidesPad)
	b.row("big-data/burst", "burst", func(b *bench, r *result) error {
		r.Figures["timesTheBytes"] = timesTheBytes
		return b.burstTo(healthyPath, &plan{n: max(1, b.target.burstSize/25)}, r)
	})
	b.row("big-data/accept", "accept", func(b *bench, r *result) error {
		r.Figures["timesTheBytes"] = timesTheBytes
		return accepting(connections, 2*time.Second)(b, r)
	})
	return nil
}

// batches creates what accept does, 1,000 to a request.
func batches(b *bench, r *result) error {
	endpoint, err := b.receiver(healthyPath, 0)
	if err != nil {
		return err
	}
	return filling(0, scaled(300_000), func(body []byte, i int) []byte {
		due := time.Now().Add(day)
		return b.client.appendSchedule(body, endpoint, at(due), i, due)
	})(b, r)
}
