package recurrence

// Every returns the series first + n*seconds, for n from 0. The interval must be positive.
func Every(first, seconds int64) Series {
	// Any longer interval also has no second time, and could overflow.
	return interval{first: first, step: min(seconds, endSecond-firstSecond) * 1000}
}

type interval struct{ first, step int64 }

// upTo counts the times no later than t.
func (e interval) upTo(t int64) int64 {
	if t = min(t, lastMilli); t < e.first {
		return 0
	}
	return (t-e.first)/e.step + 1
}

func (e interval) Next(after int64) (int64, bool) {
	if t := e.first + e.upTo(after)*e.step; t <= lastMilli {
		return t, true
	}
	return 0, false
}

func (e interval) Last(upTo int64) (int64, bool) {
	if n := e.upTo(upTo); n > 0 {
		return e.first + (n-1)*e.step, true
	}
	return 0, false
}

func (e interval) Count(after, upTo int64) int64 { return max(0, e.upTo(upTo)-e.upTo(after)) }

func (e interval) CountEach(bounds, into []int64) { countEach(e, bounds, into) }

func (e interval) Describe() string {
	left := int(e.step / 1000)
	var parts []string
	for _, unit := range []struct {
		name    string
		seconds int
	}{{"day", secondsPerDay}, {"hour", 3600}, {"minute", 60}, {"second", 1}} {
		if e.step == int64(unit.seconds)*1000 {
			return "Every " + unit.name
		}
		if n := left / unit.seconds; n > 0 {
			parts = append(parts, quantity(n, unit.name))
		}
		left %= unit.seconds
	}
	return "Every " + join(parts, "and")
}
