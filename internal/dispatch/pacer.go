package dispatch

import (
	"math"

	"github.com/bide-dev/bide/internal/core"
)

const (
	// window is a second, and a little for requests that take unequal times to arrive.
	window = core.Second + 5
	// slack is how far a pacer may fall behind and still catch up, since attempts start in rounds.
	slack = 10
)

// pacer spreads attempts evenly, and lets no second hold more than the rate.
type pacer struct {
	// next is when the next attempt is due by even spacing, in fractions of a millisecond.
	next   float64
	recent []startedAt
	sum    int
}

type startedAt struct {
	at core.Millis
	n  int
}

// allowance is how many attempts may start now or, if none, when one may.
func (p *pacer) allowance(rate int, now core.Millis) (n int, at core.Millis) {
	if rate == 0 {
		return math.MaxInt, 0
	}
	if p.next > float64(now+2*window) { // The clock has stepped back.
		*p = pacer{next: float64(now + window)}
	}
	for len(p.recent) > 0 && p.recent[0].at+window <= now {
		p.sum -= p.recent[0].n
		p.recent = p.recent[1:]
	}
	p.next = max(p.next, float64(now-slack))
	at = core.Millis(math.Ceil(p.next))
	if p.sum >= rate {
		at = max(at, p.recent[0].at+window)
	}
	if at > now {
		return 0, at
	}
	return min(rate-p.sum, 1+int((float64(now)-p.next)*float64(rate)/1000)), 0
}

// clearAt is when the last attempt leaves the window.
func (p *pacer) clearAt() core.Millis {
	if len(p.recent) == 0 {
		return 0
	}
	return p.recent[len(p.recent)-1].at + window
}

// started notes that n attempts have gone out.
func (p *pacer) started(rate, n int, now core.Millis) {
	if rate != 0 {
		p.next += float64(n) * 1000 / float64(rate)
		p.recent, p.sum = append(p.recent, startedAt{now, n}), p.sum+n
	}
}
