package recurrence

import (
	"strings"
	"time"
)

// dayRules is what the day-of-month and day-of-week fields ask for.
type dayRules struct {
	dates       set  // n
	beforeLast  set  // L-n; L is 0
	nearest     set  // nW
	lastWorkday bool // LW

	weekdays     set    // Sunday is 0
	lastWeekdays set    // nL
	nthWeekdays  [5]set // n#k, at index k-1

	either bool // a day needs to match only one of the two fields
}

// addDate reads one item of the day-of-month field.
func (r *dayRules) addDate(item string) error {
	switch {
	case item == "L":
		r.beforeLast |= 1
	case item == "LW":
		r.lastWorkday = true
	case strings.HasPrefix(item, "L-"):
		n, ok := number(item[2:])
		if !ok || n > 30 {
			return refuseCron("In the day-of-month field, L-n takes a number from 0 to 30.")
		}
		r.beforeLast |= 1 << n
	case strings.HasSuffix(item, "W"):
		return dateField.addValue(&r.nearest, item[:len(item)-1])
	default:
		return dateField.addRange(&r.dates, item)
	}
	return nil
}

// addWeekday reads one item of the day-of-week field.
func (r *dayRules) addWeekday(item string) error {
	if day, ordinal, ok := strings.Cut(item, "#"); ok {
		k, ok := number(ordinal)
		if !ok || k < 1 || k > len(r.nthWeekdays) {
			return refuseCron("In the day-of-week field, # takes a number from 1 to 5, as in MON#2.")
		}
		return weekdayField.addValue(&r.nthWeekdays[k-1], day)
	}
	if day, ok := strings.CutSuffix(item, "L"); ok {
		return weekdayField.addValue(&r.lastWeekdays, day)
	}
	return weekdayField.addRange(&r.weekdays, item)
}

// inMonth returns the matching dates of a month with this length whose 1st falls on firstWeekday.
func (r *dayRules) inMonth(length, firstWeekday int) set {
	byDate, byWeekday := r.dates.below(length+1), set(0)
	for date := 1; date <= length; date++ {
		weekday := (firstWeekday + date - 1) % 7
		if r.beforeLast.has(length - date) {
			byDate |= 1 << date
		}
		if r.nearest.has(date) || r.lastWorkday && date == length {
			byDate |= 1 << nearestWorkday(date, time.Weekday(weekday), length)
		}
		if (r.weekdays | r.nthWeekdays[(date-1)/7]).has(weekday) || r.lastWeekdays.has(weekday) && date+7 > length {
			byWeekday |= 1 << date
		}
	}
	if r.either {
		return byDate | byWeekday
	}
	return byDate & byWeekday
}

// nearestWorkday returns the Monday to Friday that is closest to date and in the same month.
func nearestWorkday(date int, weekday time.Weekday, length int) int {
	switch {
	case weekday == time.Saturday && date == 1:
		return 3
	case weekday == time.Saturday:
		return date - 1
	case weekday == time.Sunday && date == length:
		return date - 2
	case weekday == time.Sunday:
		return date + 1
	}
	return date
}

// tabulate fills daysByShape, and reports whether any day ever matches.
// Every month begins on every weekday sooner or later, in leap years too.
func (p *pattern) tabulate() (fires bool) {
	var lengths set
	for _, name := range p.months.members() {
		lengths |= 1<<monthLength(time.Month(name), false) | 1<<monthLength(time.Month(name), true)
	}
	for _, length := range lengths.members() {
		for weekday := range 7 {
			dates := p.inMonth(length, weekday)
			p.daysByShape[length-shortestMonth][weekday] = uint32(dates >> 1)
			fires = fires || dates != 0
		}
	}
	return fires
}
