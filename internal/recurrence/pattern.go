package recurrence

import "time"

const (
	secondsPerDay = 86400
	allHours      = set(1<<24 - 1)
	shortestMonth = 28
)

var monthLengths = [12]int{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}

// A pattern is a parsed expression. It matches wall times: seconds since 1970
// on a clock that never changes its offset.
type pattern struct {
	seconds, minutes, hours, months set
	dayRules

	// The days that match in a month depend only on its length and on the weekday of its 1st.
	daysByShape [4][7]uint32
}

// A month is the matching days of one calendar month.
type month struct {
	start, end int64 // days since 1970
	days       set   // 0 is the 1st
}

func (p *pattern) monthOf(day int64) month {
	year, name, date := time.Unix(day*secondsPerDay, 0).UTC().Date()
	length := monthLength(name, year%4 == 0 && (year%100 != 0 || year%400 == 0))
	m := month{start: day - int64(date-1)}
	m.end = m.start + int64(length)
	if p.months.has(int(name)) {
		weekday := (m.start%7 + 7 + int64(time.Thursday)) % 7
		m.days = set(p.daysByShape[length-shortestMonth][weekday])
	}
	return m
}

func monthLength(name time.Month, leap bool) int {
	if name == time.February && leap {
		return 29
	}
	return monthLengths[name-1]
}

func (m month) has(day int64) bool { return m.days.has(int(day - m.start)) }

// before counts the month's matching days earlier than day.
func (m month) before(day int64) int { return m.days.below(int(day - m.start)).size() }

func (p *pattern) perDay() int { return p.hours.size() * p.minutes.size() * p.seconds.size() }

// rank counts the matches in a month that are earlier than wall, which is in that month.
func (p *pattern) rank(m month, wall int64) int {
	day := floorDiv(wall, secondsPerDay)
	clock := int(wall - day*secondsPerDay)
	n, matching := m.before(day), m.has(day)
	// The matches count like a number whose digits are the day, hour, minute and second.
	digit := func(values set, value int) {
		n *= values.size()
		if matching {
			n += values.below(value).size()
			matching = values.has(value)
		}
	}
	digit(p.hours, clock/3600)
	digit(p.minutes, clock/60%60)
	digit(p.seconds, clock%60)
	return n
}

// nth is the inverse of rank: the match in a month that has n earlier ones.
func (p *pattern) nth(m month, n int) int64 {
	digit := func(values set) int64 {
		value := values.nth(n % values.size())
		n /= values.size()
		return int64(value)
	}
	second, minute, hour := digit(p.seconds), digit(p.minutes), digit(p.hours)
	return (m.start+digit(m.days))*secondsPerDay + hour*3600 + minute*60 + second
}

// cut returns the month that holds wall, and the ranks [from, to) of its matches in [lo, hi).
func (p *pattern) cut(wall, lo, hi int64) (m month, from, to int) {
	m = p.monthOf(floorDiv(wall, secondsPerDay))
	if lo > m.start*secondsPerDay {
		from = p.rank(m, lo)
	}
	if hi < m.end*secondsPerDay {
		return m, from, p.rank(m, hi)
	}
	return m, from, m.days.size() * p.perDay()
}

// first returns the earliest match in [lo, hi).
func (p *pattern) first(lo, hi int64) (int64, bool) {
	for lo < hi {
		m, from, to := p.cut(lo, lo, hi)
		if from < to {
			return p.nth(m, from), true
		}
		lo = m.end * secondsPerDay
	}
	return 0, false
}

// last returns the latest match in [lo, hi).
func (p *pattern) last(lo, hi int64) (int64, bool) {
	for lo < hi {
		m, from, to := p.cut(hi-1, lo, hi)
		if from < to {
			return p.nth(m, to-1), true
		}
		hi = m.start * secondsPerDay
	}
	return 0, false
}

// count returns the number of matches in [lo, hi).
func (p *pattern) count(lo, hi int64) int64 {
	var n int64
	for lo < hi {
		m, from, to := p.cut(lo, lo, hi)
		n += int64(to - from)
		lo = m.end * secondsPerDay
	}
	return n
}
