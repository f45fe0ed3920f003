package recurrence

import (
	"strconv"
	"strings"
)

var macros = map[string]string{
	"@YEARLY":   "0 0 1 1 *",
	"@ANNUALLY": "0 0 1 1 *",
	"@MONTHLY":  "0 0 1 * *",
	"@WEEKLY":   "0 0 * * 0",
	"@DAILY":    "0 0 * * *",
	"@MIDNIGHT": "0 0 * * *",
	"@HOURLY":   "0 * * * *",
}

// A field is one position of an expression.
type field struct {
	name     string
	min, max int
	width    int      // how many distinct values it has: day-of-week has two spellings of Sunday
	names    []string // of the values from min on
	hint     string   // what else it takes
}

var (
	secondField = field{name: "second", max: 59, width: 60}
	minuteField = field{name: "minute", max: 59, width: 60}
	hourField   = field{name: "hour", max: 23, width: 24}
	dateField   = field{name: "day-of-month", min: 1, max: 31, width: 31, hint: ", L, L-n, LW, nW"}
	monthField  = field{name: "month", min: 1, max: 12, width: 12, hint: ", JAN to DEC", names: strings.Fields(
		"January February March April May June July August September October November December")}
	weekdayField = field{name: "day-of-week", max: 7, width: 7, hint: ", SUN to SAT, nL, n#k", names: strings.Fields(
		"Sunday Monday Tuesday Wednesday Thursday Friday Saturday")}

	fields = [...]*field{&secondField, &minuteField, &hourField, &dateField, &monthField, &weekdayField}
)

func parse(words []string) (pattern, error) {
	var p pattern
	words, err := sixFields(strings.ToUpper(strings.Join(words, " ")))
	if err != nil {
		return p, err
	}
	plain := [len(fields)]*set{&p.seconds, &p.minutes, &p.hours, nil, &p.months, nil}
	for i, f := range fields {
		for item := range strings.SplitSeq(words[i], ",") {
			switch f {
			case &dateField:
				err = p.addDate(item)
			case &weekdayField:
				err = p.addWeekday(item)
			default:
				err = f.addRange(plain[i], item)
			}
			if err != nil {
				return p, err
			}
		}
	}
	restricted := func(word string) bool { return word[0] != '*' && word[0] != '?' }
	p.either = restricted(words[3]) && restricted(words[5])
	if !p.tabulate() {
		return p, refuseCron("This expression never fires: no date matches its day-of-month, month and day-of-week fields. For a month's last day, use L.")
	}
	return p, nil
}

// sixFields splits an expression, expanding a macro and supplying the seconds.
func sixFields(expression string) ([]string, error) {
	if strings.HasPrefix(expression, "@") {
		if expression = macros[expression]; expression == "" {
			return nil, refuseCron("Use @hourly, @daily, @midnight, @weekly, @monthly, @yearly or @annually on its own. For an interval, use everySeconds.")
		}
	}
	// A space beside a comma shifts the later fields, so they are counted without it to name the right one.
	words := strings.Fields(strings.NewReplacer(" , ", ",\x00", ", ", ",\x00", " ,", ",\x00").Replace(expression))
	if len(words) < len(fields)-1 {
		words = strings.Fields(expression)
	}
	if len(words) == len(fields)-1 {
		words = append([]string{"0"}, words...)
	}
	if len(words) != len(fields) {
		return nil, refuseCron("A cron expression has 5 fields (minute, hour, day-of-month, month, day-of-week), or 6 with seconds first. This one has %d.", len(words))
	}
	for i, word := range words {
		if strings.Contains(word, ",\x00") {
			return nil, refuseCron("The %s field has a space beside a comma. Spaces separate fields, so write a list as 1,3.", fields[i].name)
		}
	}
	return words, nil
}

// addRange reads *, a value or a range, each with an optional step.
func (f *field) addRange(into *set, item string) error {
	span, stepText, stepped := strings.Cut(item, "/")
	step := 1
	if stepped {
		var ok bool
		if step, ok = number(stepText); !ok || step == 0 {
			return refuseCron("The %s field needs a step from 1 to %d after the slash.", f.name, f.width)
		}
		if step > f.width {
			return refuseCron("The %s field starts again after %d values, so a wider step would not run as it reads. Use everySeconds for that interval.", f.name, f.width)
		}
	}
	lo, hi := f.min, f.max
	if span != "*" && span != "?" {
		from, to, ranged := strings.Cut(span, "-")
		var err error
		if lo, err = f.value(from); err != nil {
			return err
		}
		if ranged {
			if hi, err = f.value(to); err != nil {
				return err
			}
		} else if !stepped {
			hi = lo
		}
	}
	if hi < lo {
		hi += f.width
	}
	for n := lo; n <= hi; n += step {
		*into |= f.only(n)
	}
	return nil
}

func (f *field) addValue(into *set, text string) error {
	n, err := f.value(text)
	if err == nil {
		*into |= f.only(n)
	}
	return err
}

// only returns the set of n alone, wrapped into the field.
func (f *field) only(n int) set { return 1 << (f.min + (n-f.min)%f.width) }

func (f *field) all() set { return between(f.min, f.min+f.width-1) }

func (f *field) value(text string) (int, error) {
	if n, ok := number(text); ok && n >= f.min && n <= f.max {
		return n, nil
	}
	for i, name := range f.names {
		if strings.EqualFold(text, name[:3]) || strings.EqualFold(text, name) {
			return f.min + i, nil
		}
	}
	if text == "" {
		return 0, refuseCron("The %s field lacks a value. Look for a stray comma, hyphen or slash.", f.name)
	}
	return 0, refuseCron("The %s field takes %d to %d%s or *, in lists (1,3), ranges (1-5) and steps (*/2).", f.name, f.min, f.max, f.hint)
}

// number reads digits, with no sign.
func number(text string) (int, bool) {
	n, err := strconv.ParseUint(text, 10, 31)
	return int(n), err == nil
}
