// Package clock is where Bide's time comes from.
package clock

import (
	"sync/atomic"
	"time"
)

// Clock tells the time. time.Now is one.
type Clock func() time.Time

// Millis is the time in Unix milliseconds.
func (c Clock) Millis() int64 { return c().UnixMilli() }

// Until is how long it is to an instant in Unix milliseconds.
func (c Clock) Until(ms int64) time.Duration { return time.UnixMilli(ms).Sub(c()) }

// Movable runs at the real rate, some way from another clock.
type Movable struct {
	Base   Clock
	offset atomic.Int64
}

// Now is a Clock.
func (m *Movable) Now() time.Time { return m.Base().Add(m.Offset()) }

// Offset is how far it is ahead of its base.
func (m *Movable) Offset() time.Duration { return time.Duration(m.offset.Load()) }

// Move steps the clock, forward or back.
func (m *Movable) Move(by time.Duration) { m.offset.Add(int64(by)) }
