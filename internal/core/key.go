// Package core holds Bide's nouns and every rule about how they change. It does
// no I/O and reads no clock: a store loads rows, a Turn decides, and the store
// writes what the Turn changed.
package core

import (
	"math"
	"math/rand/v2"
	"sync/atomic"
)

// Millis is an instant in Unix milliseconds, or a length of time. As an instant, 0 is none.
type Millis = int64

// Lengths of time.
const (
	Second Millis = 1000
	Minute        = 60 * Second
	Day           = 24 * 60 * Minute
	// Never is later than any instant.
	Never Millis = math.MaxInt64 / 4
)

// Key identifies a row: 43 bits of milliseconds, then 20 that are partly random.
// It is never a sequence, which a restore would rewind: a receiver silently
// drops an occurrence whose id it has seen.
type Key int64

const (
	lowBits = 20
	// MaxKey is above every key.
	MaxKey Key = math.MaxInt64
	// Horizon is the first instant that Bide refuses, 2200-01-01; keys run out soon after.
	Horizon Millis = 7_258_118_400_000
)

// KeyAt is the lowest key of an instant. Keys never issues it, so it can stand for a recurring run.
func KeyAt(t Millis) Key { return Key(min(max(t, 0), Horizon)) << lowBits }

// Time is when the key was issued, or the nominal time of the run that it stands for.
func (k Key) Time() Millis { return int64(k >> lowBits) }

// Keys issues rising keys. The zero value is ready for concurrent use.
type Keys struct{ last atomic.Int64 }

// Next issues a key.
func (g *Keys) Next(now Millis) Key {
	for {
		last := Key(g.last.Load())
		next := last + 1
		if last < KeyAt(now) || next == KeyAt(next.Time()) {
			next = max(KeyAt(now), next) + 1 + rand.N(Key(1)<<(lowBits-1))
		}
		if g.last.CompareAndSwap(int64(last), int64(next)) {
			return next
		}
	}
}

// scramble spreads a key's bits evenly. Ids and jitter offsets depend on it, so it must never change.
func scramble(k Key) Key {
	x := uint64(k) * 0x9e3779b97f4a7c15
	x = (x ^ x>>32) * 0xd6e8feb86659fd93
	return Key((x ^ x>>32) >> 1)
}
