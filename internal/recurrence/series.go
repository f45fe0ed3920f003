// Package recurrence works out when a recurring schedule runs. It has no clock,
// and every time is in Unix milliseconds.
package recurrence

import "fmt"

// Times fall in the years 1 to 9999, which is what RFC 3339 can write.
const (
	firstSecond = -62135596800
	endSecond   = 253402300800
	lastMilli   = endSecond*1000 - 1
)

// A Series is an ascending sequence of times. It is safe for concurrent use.
type Series interface {
	// Next returns the first time later than after.
	Next(after int64) (t int64, ok bool)
	// Last returns the last time no later than upTo.
	Last(upTo int64) (t int64, ok bool)
	// Count returns how many times are in (after, upTo], without visiting them.
	Count(after, upTo int64) int64
	// CountEach sets into[i] to Count(bounds[i], bounds[i+1]). It allocates nothing.
	CountEach(bounds []int64, into []int64)
	// Describe says in plain English when the series runs.
	Describe() string
}

// An Error refuses a cron expression or a time zone.
type Error struct {
	// Field is "cron" or "timeZone".
	Field string
	// Message says what to change. It never repeats the input.
	Message string
}

func (e *Error) Error() string { return e.Message }

func refuseCron(format string, args ...any) error {
	return &Error{Field: "cron", Message: fmt.Sprintf(format, args...)}
}

func countEach[S interface{ Count(after, upTo int64) int64 }](s S, bounds, into []int64) {
	for i := 1; i < len(bounds); i++ {
		into[i-1] = s.Count(bounds[i-1], bounds[i])
	}
}

// floorDiv rounds down where Go's division rounds toward zero. The divisor is positive.
func floorDiv(n, divisor int64) int64 {
	if n%divisor < 0 {
		return n/divisor - 1
	}
	return n / divisor
}
