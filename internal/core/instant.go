package core

import (
	"errors"
	"strings"
	"time"

	"github.com/bide-dev/bide/internal/recurrence"
)

const wallLayout = "2006-01-02T15:04:05"

// ParseInstant reads RFC 3339, with a space or t for the T and any number of
// decimals, which round up. Text without an offset is a wall time in zone, which may be nil.
func ParseInstant(location, text string, zone *time.Location) (Millis, error) {
	ms, err := readInstant(location, text, zone)
	if err == nil && (ms <= 0 || ms >= Horizon) {
		return 0, Invalid(location, "must lie between the years 1970 and 2200")
	}
	return ms, err
}

func readInstant(location, text string, zone *time.Location) (Millis, error) {
	text = strings.ToUpper(strings.TrimSpace(text))
	if len(text) > 10 && text[10] == ' ' {
		text = text[:10] + "T" + text[11:]
	}
	// A space may come before the offset. In a query it may also be a + that was not escaped.
	if clock, offset, found := strings.Cut(text, " "); found && offset[0] >= '0' && offset[0] <= '9' && strings.HasPrefix(location, "query.") {
		text = clock + "+" + offset
	} else if found && strings.ContainsAny(offset[:1], "+-Z") {
		text = clock + offset
	}
	t, err := time.Parse(time.RFC3339, text)
	// strftime writes an offset as +0200, and PostgreSQL as +02.
	for _, offset := range [...]string{"-0700", "-07"} {
		if err != nil {
			t, err = time.Parse(wallLayout+offset, text)
		}
	}
	if err != nil {
		if t, err = time.Parse(wallLayout, text); err != nil {
			return 0, Invalid(location, "must be an RFC 3339 instant, such as 2030-01-31T09:00:00Z")
		}
		if zone == nil {
			return 0, Invalid(location, "has no offset: end it with Z or one such as +02:00, or, in a schedule, give timeZone")
		}
		t = inZone(t, zone)
	}
	ms := t.UnixMilli()
	if hasPartOfMillisecond(text) {
		ms++
	}
	return ms, nil
}

// hasPartOfMillisecond looks at the text, since time.Parse drops decimals past the ninth.
func hasPartOfMillisecond(text string) bool {
	start := strings.IndexAny(text, ".,")
	if start < 0 {
		return false
	}
	decimals := text[start+1:]
	decimals = decimals[:len(decimals)-len(strings.TrimLeft(decimals, "0123456789"))]
	return len(strings.TrimRight(decimals, "0")) > 3
}

// inZone treats daylight saving as cron does: a repeated wall time is its
// earlier instant, and a skipped one is the first instant after the gap.
func inZone(wall time.Time, zone *time.Location) time.Time {
	// Walking from one ZoneBounds to the next would never get past the last day of a leap year.
	read := func(near time.Time) (t time.Time, holds bool) {
		_, assumed := near.In(zone).Zone()
		t = wall.Add(-time.Duration(assumed) * time.Second).In(zone)
		_, actual := t.Zone()
		return t, actual == assumed
	}
	byEarlierOffset, holds := read(wall.Add(-24 * time.Hour))
	if holds {
		return byEarlierOffset
	}
	if t, holds := read(byEarlierOffset); holds {
		return t
	}
	endOfGap, _ := byEarlierOffset.ZoneBounds()
	return endOfGap
}

// OptionalInstant is ParseInstant for a field that may be empty, which gives 0.
func OptionalInstant(location, text string, zone *time.Location) (Millis, error) {
	if text == "" {
		return 0, nil
	}
	return ParseInstant(location, text, zone)
}

// ParseZone reads the timeZone field. It returns nil if that is empty.
func ParseZone(name string) (*time.Location, error) {
	if name == "" {
		return nil, nil
	}
	zone, err := recurrence.Zone(name)
	return zone, refuseRecurrence(err)
}

func refuseRecurrence(err error) error {
	if fault, ok := errors.AsType[*recurrence.Error](err); ok {
		refusal := Invalid("body."+fault.Field, "%s", fault.Message)
		refusal.Detail = fault.Field + ": " + fault.Message
		return refusal
	}
	return err
}
