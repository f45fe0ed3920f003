package recurrence

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// maxClockTimes is the most times of day that a description lists one by one.
const maxClockTimes = 8

var ordinals = [...]string{"first", "second", "third", "fourth", "fifth"}

// describe works from the sets, not from the text, so it says what will really happen.
func (p *pattern) describe() string {
	text, days := p.describeClock(), p.describeDays()
	switch {
	case days != "":
		text += " on " + days
	case p.perDay() <= maxClockTimes:
		text += " every day"
	}
	if p.months != monthField.all() {
		text += " in " + monthField.list(p.months)
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

func (p *pattern) describeClock() string {
	if p.perDay() <= maxClockTimes {
		var times []string
		for n := range p.perDay() {
			clock := p.nth(month{days: 1}, n)
			text := fmt.Sprintf("%02d:%02d", clock/3600, clock/60%60)
			if p.seconds != 1 {
				text += fmt.Sprintf(":%02d", clock%60)
			}
			times = append(times, text)
		}
		return "at " + join(times, "and")
	}

	text, repeats := minuteField.describe(p.minutes)
	if p.seconds != 1 {
		seconds, secondsRepeat := secondField.describe(p.seconds)
		if secondsRepeat && p.minutes == minuteField.all() {
			text = seconds
		} else {
			text = seconds + " of " + strings.TrimPrefix(text, "at ")
		}
	}
	hours, hoursRepeat := hourField.describe(p.hours)
	switch {
	case p.seconds == 1 && p.minutes == 1 && hoursRepeat:
		return hours
	case p.hours == allHours && repeats:
		return text
	case p.hours == allHours:
		return text + " of every hour"
	case p.hours == between(p.hours.lowest(), p.hours.highest()):
		if !repeats {
			text += " of every hour"
		}
		return fmt.Sprintf("%s from %02d:%02d to %02d:%02d", text, p.hours.lowest(), p.minutes.lowest(), p.hours.highest(), p.minutes.highest())
	}
	return text + " in " + plural(p.hours.size(), "hour") + " " + hourField.list(p.hours)
}

// describe says "every 5 minutes" only of values that are evenly spaced across the field's end too.
func (f *field) describe(values set) (text string, repeats bool) {
	step := f.width / values.size()
	var even set
	for n := 0; n < f.width; n += step {
		even |= 1 << n
	}
	switch {
	case values == f.all():
		return "every " + f.name, true
	case values == even && values.size() > 1 && f.width%step == 0:
		return "every " + quantity(step, f.name), true
	}
	return "at " + plural(values.size(), f.name) + " " + f.list(values), false
}

// describeDays returns "" for every day.
func (p *pattern) describeDays() string {
	anyDate, anyWeekday := p.dates == dateField.all(), p.weekdays == weekdayField.all()
	switch {
	case anyDate && anyWeekday, p.either && (anyDate || anyWeekday):
		return ""
	case anyDate:
		return join(p.weekdayPhrases(), "and")
	case anyWeekday:
		return p.describeDates()
	case p.either:
		return p.describeDates() + " and on " + join(p.weekdayPhrases(), "and")
	}
	return p.describeDates() + " if it is " + join(p.weekdayPhrases(), "or")
}

func (p *pattern) describeDates() string {
	var phrases []string
	if p.dates != 0 {
		phrases = append(phrases, plural(p.dates.size(), "day")+" "+dateField.list(p.dates))
	}
	for _, date := range p.nearest.members() {
		phrases = append(phrases, "the weekday nearest day "+strconv.Itoa(date))
	}
	for _, n := range slices.Backward(p.beforeLast.from(1).members()) {
		phrases = append(phrases, "the day "+quantity(n, "day")+" before the last day")
	}
	if p.lastWorkday {
		phrases = append(phrases, "the last weekday")
	}
	if p.beforeLast.has(0) {
		phrases = append(phrases, "the last day")
	}
	return join(phrases, "and") + " of the month"
}

func (p *pattern) weekdayPhrases() []string {
	// People start the week on Monday: "Friday to Sunday", "Saturday and Sunday".
	phrases := weekdayField.runs(p.weekdays.from(1) | p.weekdays&1<<7)
	add := func(ordinal string, weekdays set) {
		for _, weekday := range weekdays.members() {
			phrases = append(phrases, "the "+ordinal+" "+weekdayField.label(weekday)+" of the month")
		}
	}
	for k, weekdays := range p.nthWeekdays {
		add(ordinals[k], weekdays)
	}
	add("last", p.lastWeekdays)
	return phrases
}

func (f *field) list(values set) string { return join(f.runs(values), "and") }

// runs names the values, and three or more in a row as a range.
func (f *field) runs(values set) []string {
	var phrases []string
	for values != 0 {
		lo := values.lowest()
		hi := (^values).from(lo).lowest() - 1
		if hi-lo < 2 {
			hi = lo
			phrases = append(phrases, f.label(lo))
		} else {
			phrases = append(phrases, f.label(lo)+" to "+f.label(hi))
		}
		values = values.from(hi + 1)
	}
	return phrases
}

func (f *field) label(value int) string {
	if f.names == nil {
		return strconv.Itoa(value)
	}
	return f.names[(value-f.min)%f.width]
}

func join(phrases []string, conjunction string) string {
	last := len(phrases) - 1
	if last < 1 {
		return strings.Join(phrases, "")
	}
	return strings.Join(phrases[:last], ", ") + " " + conjunction + " " + phrases[last]
}

func plural(n int, noun string) string {
	if n == 1 {
		return noun
	}
	return noun + "s"
}

func quantity(n int, noun string) string { return strconv.Itoa(n) + " " + plural(n, noun) }
