package recurrence

import "strings"

// maxExpression leaves room to list every value of every field.
const maxExpression = 1024

type cronKey struct{ expression, zone string }

var crons = newCache[cronKey, *cron](50_000)

// Cron returns the series of a cron expression in an IANA time zone; "" is UTC.
// Results are cached, so a repeated call returns the same pointer. Its errors are *Error.
func Cron(expression, zone string) (Series, error) {
	c, err := crons.load(cronKey{expression, zone}, newCron)
	if err != nil {
		return nil, err
	}
	return c, nil
}

// A cron maps the wall-clock times of a pattern to instants, one span of its zone at a time.
type cron struct {
	pattern
	zone *zone
}

func newCron(key cronKey) (*cron, error) {
	if len(key.expression) > maxExpression {
		return nil, refuseCron("A cron expression has at most %d characters. Use ranges or steps to shorten it.", maxExpression)
	}
	z, err := findZone(key.zone)
	if err != nil {
		return nil, err
	}
	words := strings.Fields(key.expression)
	if name, ok := zonePrefix(words); ok {
		prefixed, err := findZone(name)
		if err != nil || name == "" {
			return nil, refuseCron("The CRON_TZ prefix needs an IANA zone name, as in CRON_TZ=Europe/Berlin.")
		}
		if key.zone != "" && prefixed.location.String() != z.location.String() {
			return nil, refuseCron("The CRON_TZ prefix and timeZone name different zones. Keep one of them.")
		}
		z, words = prefixed, words[1:]
	}
	p, err := parse(words)
	if err != nil {
		return nil, err
	}
	return &cron{pattern: p, zone: z}, nil
}

func zonePrefix(words []string) (name string, ok bool) {
	if len(words) == 0 {
		return "", false
	}
	key, name, ok := strings.Cut(words[0], "=")
	return name, ok && (strings.EqualFold(key, "CRON_TZ") || strings.EqualFold(key, "TZ"))
}

// secondAfter returns the first whole second later than the millisecond t.
func secondAfter(t int64) int64 {
	return min(max(floorDiv(t, 1000)+1, firstSecond), endSecond)
}

// within applies the daylight saving rules to the seconds [from, to) of a span. The runs there
// are the pattern's matches in the wall times [lo, hi), and one at s.start if atStart is set.
func (c *cron) within(s span, from, to int64) (lo, hi int64, atStart bool) {
	lo, hi = from+s.offset, min(to, s.end)+s.offset
	opening := s.start + s.offset
	switch {
	case s.jump > 0 && from == s.start:
		// Every skipped time, and the first one after the gap, share a single run.
		return lo + 1, hi, c.count(opening-s.jump, opening+1) > 0
	case s.jump < 0 && c.hours != allHours:
		// The repeated times ran in the span before.
		return max(lo, opening-s.jump), hi, false
	}
	return lo, hi, false
}

func (c *cron) Next(after int64) (int64, bool) {
	for from := secondAfter(after); from < endSecond; {
		s := c.zone.spanAt(from)
		lo, hi, atStart := c.within(s, from, endSecond)
		if atStart {
			return s.start * 1000, true
		}
		if wall, ok := c.first(lo, hi); ok {
			return (wall - s.offset) * 1000, true
		}
		from = s.end
	}
	return 0, false
}

func (c *cron) Last(upTo int64) (int64, bool) {
	for to := secondAfter(upTo); to > firstSecond; {
		s := c.zone.spanAt(to - 1)
		lo, hi, atStart := c.within(s, s.start, to)
		if wall, ok := c.last(lo, hi); ok {
			return (wall - s.offset) * 1000, true
		}
		if atStart {
			return s.start * 1000, true
		}
		to = s.start
	}
	return 0, false
}

func (c *cron) Count(after, upTo int64) int64 {
	var n int64
	for from, to := secondAfter(after), secondAfter(upTo); from < to; {
		s := c.zone.spanAt(from)
		lo, hi, atStart := c.within(s, from, to)
		if atStart {
			n++
		}
		n += c.count(lo, hi)
		from = s.end
	}
	return n
}

func (c *cron) CountEach(bounds, into []int64) { countEach(c, bounds, into) }

func (c *cron) Describe() string { return c.describe() + ", " + c.zone.location.String() }
