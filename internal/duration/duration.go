// Package duration reads and writes lengths of time as people type them.
package duration

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strings"
)

type unit struct {
	seconds int
	names   string
}

var units = []unit{
	{604_800, "w wk wks week weeks"},
	{86_400, "d day days"},
	{3600, "h hr hrs hour hours"},
	{60, "m min mins minute minutes"},
	{1, "s sec secs second seconds"},
}

var (
	part = regexp.MustCompile(`^(\d{1,12}(?:\.\d{1,12})?)\s*([A-Za-z]*)\s*`)

	errForm  = errors.New("must be a length of time, such as 30s, 5m, 2h, 30d, 1w or 1h30m")
	errMonth = errors.New("cannot be in months or years, whose length varies: write 30d, or 5m for minutes")
)

// Seconds reads 30s, 1h30m, 1.5h, "2 days" and the like. A day is 24 hours, and a bare number is seconds.
func Seconds(text string) (int, error) {
	total := new(big.Rat)
	text = strings.TrimSpace(text)
	for rest := text; ; {
		match := part.FindStringSubmatch(rest)
		if match == nil {
			return 0, errForm
		}
		size := 1
		if match[2] != "" || match[0] != text {
			var err error
			if size, err = unitSize(match[2]); err != nil {
				return 0, err
			}
		}
		count, _ := new(big.Rat).SetString(match[1])
		total.Add(total, count.Mul(count, big.NewRat(int64(size), 1)))
		if rest = rest[len(match[0]):]; rest == "" {
			break
		}
	}
	switch {
	case !total.IsInt():
		return 0, errors.New("must be a whole number of seconds")
	case total.Num().BitLen() > 31:
		return 0, errors.New("is too long")
	}
	return int(total.Num().Int64()), nil
}

func unitSize(name string) (int, error) {
	lower := strings.ToLower(name)
	if name == "M" || strings.HasPrefix(lower, "mo") || strings.HasPrefix(lower, "y") {
		return 0, errMonth
	}
	for _, u := range units {
		for known := range strings.FieldsSeq(u.names) {
			if known == lower {
				return u.seconds, nil
			}
		}
	}
	return 0, errForm
}

// Format writes seconds exactly, in a form that Seconds reads.
func Format(seconds int) string {
	text := ""
	for _, u := range units[1:] {
		if seconds >= u.seconds {
			text, seconds = text+fmt.Sprint(seconds/u.seconds, u.names[:1]), seconds%u.seconds
		}
	}
	if text == "" {
		return "0s"
	}
	return text
}

// Rough is Format for the two largest units.
func Rough(seconds int) string {
	for i, u := range units[1:4] {
		if seconds >= u.seconds {
			return Format(seconds - seconds%units[i+2].seconds)
		}
	}
	return Format(seconds)
}
