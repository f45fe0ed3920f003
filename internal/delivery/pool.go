package delivery

import (
	"slices"
	"sync"
	"time"
)

// A connection idles for 3 to 4 seconds. Many servers close theirs after 5,
// and a request that crosses that close on the wire is an ambiguous attempt.
const (
	idleTimeout = 3 * time.Second
	sweepEvery  = time.Second
)

// A pool knows every open connection, and lends the idle ones.
type pool struct {
	maxIdle int

	mu        sync.Mutex
	open      map[*conn]struct{}
	idle      map[origin][]*conn // oldest first; an empty list stays until a sweep, to be filled again
	idleCount int
	sweeper   *time.Timer // set while idle has entries
	closed    bool
}

func newPool(maxIdle int) *pool {
	return &pool{maxIdle: maxIdle, open: map[*conn]struct{}{}, idle: map[origin][]*conn{}}
}

// adopt registers a new connection, so that close reaches it.
func (p *pool) adopt(c *conn) {
	p.mu.Lock()
	closed := p.closed
	p.open[c] = struct{}{}
	p.mu.Unlock()
	if closed {
		p.discard(c)
	}
}

func (p *pool) discard(conns ...*conn) {
	for _, c := range conns {
		p.mu.Lock()
		delete(p.open, c)
		p.mu.Unlock()
		c.socket.Close()
	}
}

// take returns the most recently used connection to o that is still sound, or nil.
func (p *pool) take(o origin) *conn {
	for {
		c := p.pop(o)
		if c == nil || c.quiet() {
			return c
		}
		p.discard(c)
	}
}

func (p *pool) pop(o origin) *conn {
	p.mu.Lock()
	defer p.mu.Unlock()
	conns := p.idle[o]
	last := len(conns) - 1
	if last < 0 {
		return nil
	}
	c := conns[last]
	p.idle[o] = slices.Delete(conns, last, last+1)
	p.idleCount--
	return c
}

func (p *pool) put(c *conn) {
	c.idleSince = time.Now()
	p.mu.Lock()
	var surplus []*conn
	if !p.closed {
		p.idle[c.origin] = append(p.idle[c.origin], c)
		if p.idleCount++; p.idleCount > p.maxIdle {
			surplus = p.evict()
		}
		if p.sweeper == nil {
			p.sweeper = time.AfterFunc(sweepEvery, func() { p.sweep(time.Now()) })
		}
	}
	p.mu.Unlock()
	p.discard(surplus...)
}

// evict removes the oldest idle connection of an arbitrary origin.
func (p *pool) evict() []*conn {
	for o, conns := range p.idle {
		if removed := p.removeOldest(o, min(1, len(conns))); len(removed) > 0 {
			return removed
		}
	}
	return nil
}

func (p *pool) removeOldest(o origin, n int) []*conn {
	conns := p.idle[o]
	removed := slices.Clone(conns[:n])
	if n == len(conns) {
		delete(p.idle, o)
	} else {
		p.idle[o] = slices.Delete(conns, 0, n)
	}
	p.idleCount -= n
	return removed
}

func (p *pool) sweep(now time.Time) {
	var expired []*conn
	p.mu.Lock()
	for o, conns := range p.idle {
		n := 0
		for n < len(conns) && now.Sub(conns[n].idleSince) >= idleTimeout {
			n++
		}
		expired = append(expired, p.removeOldest(o, n)...)
	}
	if len(p.idle) > 0 {
		p.sweeper.Reset(sweepEvery)
	} else {
		p.sweeper = nil
	}
	p.mu.Unlock()
	p.discard(expired...)
}

func (p *pool) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	if p.sweeper != nil {
		p.sweeper.Stop()
	}
	for c := range p.open {
		c.socket.Close()
	}
	clear(p.open)
	clear(p.idle)
	p.idleCount = 0
}
