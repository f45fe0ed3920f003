package core

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The API's limits that more than one package needs.
const (
	MaxSeconds      = 158_000_000
	MaxRequestBytes = 1 << 20
	MaxBatchBytes   = 16 << 20
	MaxBatchItems   = 1000
)

const (
	maxNameBytes = 255
	maxLabels    = 16
	maxCount     = 1<<31 - 1
)

// Checker validates fields one after another and keeps the first refusal.
type Checker struct{ Err error }

// Note keeps err if it is the first.
func (c *Checker) Note(err error) {
	if c.Err == nil {
		c.Err = err
	}
}

// Number returns a number that lies in [low, high], or fallback if there is none.
func (c *Checker) Number(location string, value *int, fallback, low, high int) int {
	if value == nil {
		return fallback
	}
	if *value < low || *value > high {
		unit := ""
		if strings.HasSuffix(location, "Seconds") {
			unit = " seconds" // The command line and the dashboard take other units too.
		}
		c.Note(Invalid(location, "must be from %d to %d%s", low, high, unit))
		return fallback
	}
	return *value
}

// Choice returns one of the choices in any letter case, or fallback if the value is empty.
func (c *Checker) Choice(location, value, fallback string, choices ...string) string {
	if value == "" {
		return fallback
	}
	if i := slices.IndexFunc(choices, func(choice string) bool { return strings.EqualFold(choice, value) }); i >= 0 {
		return choices[i]
	}
	c.Note(Invalid(location, "must be one of %s", strings.Join(choices, ", ")))
	return fallback
}

// Required refuses an empty value.
func (c *Checker) Required(location, value string) string {
	if value == "" {
		c.Note(Invalid(location, "is required"))
	}
	return value
}

// Name returns a short line of text.
func (c *Checker) Name(location, name string) string {
	switch {
	case len(name) > maxNameBytes:
		c.Note(Invalid(location, "may hold text of at most %d bytes", maxNameBytes))
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		c.Note(Invalid(location, "must be UTF-8 without line breaks or other control characters"))
	}
	return name
}

// ID returns the key in an id, or 0 if the id is empty.
func (c *Checker) ID(location string, kind Kind, id string) Key {
	key, err := kind.Field(location, id)
	c.Note(err)
	return key
}

// Instant returns an instant that has an offset, or 0 if the text is empty.
func (c *Checker) Instant(location, text string) Millis {
	t, err := OptionalInstant(location, text, nil)
	c.Note(err)
	return t
}

// Bound is Instant for an end of a range, which may lie as far off as it likes.
func (c *Checker) Bound(location, text string) Millis {
	if text == "" {
		return 0
	}
	t, err := readInstant(location, text, nil)
	c.Note(err)
	return min(max(t, 1), Horizon)
}

func (c *Checker) labels(labels map[string]string) map[string]string {
	const location = "body.labels"
	if len(labels) == 0 {
		return nil
	}
	if len(labels) > maxLabels {
		c.Note(Invalid(location, "may hold at most %d labels", maxLabels))
		return nil
	}
	for key, value := range labels {
		if key == "" || strings.Contains(key, ":") {
			c.Note(Invalid(location, "needs keys that are not empty and have no colon, since filters are written key:value"))
		}
		c.Name(location, key)
		c.Name(location, value)
	}
	return labels
}
