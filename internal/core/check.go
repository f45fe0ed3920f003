package core

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/bide-dev/bide/model"
)

// The API's limits that more than one package needs.
const (
	MaxSeconds      = 158_000_000
	MaxRequestBytes = 1 << 20
	MaxBatchBytes   = 16 << 20
	MaxBatchItems   = 1000
)

const (
	maxDataBytes = 256 << 10
	maxDataDepth = 64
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

// data returns the value without white space between its tokens, or nil for null.
func (c *Checker) data(raw []byte) []byte {
	if len(raw) == 0 || string(raw) == "null" {
		return nil
	}
	// Most data is compact and shallow already, which takes no second parse to see.
	if bytes.Count(raw, []byte("["))+bytes.Count(raw, []byte("{")) > maxDataDepth && tooDeep(raw) {
		c.Note(TooDeep())
	}
	if slices.ContainsFunc([]byte(" \t\r\n"), func(space byte) bool { return bytes.IndexByte(raw, space) >= 0 }) {
		c.Note((*jsontext.Value)(&raw).Compact())
	}
	if len(raw) > maxDataBytes {
		c.Note(RefuseField(model.PayloadTooLarge, "body.data", "may be at most 256 KiB; store the rest elsewhere and send its id"))
	}
	return raw
}

// TooDeep refuses data for its nesting.
func TooDeep() error { return Invalid("body.data", "may be at most %d levels deep", maxDataDepth) }

func tooDeep(raw []byte) bool {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(raw), Verbatim)
	for decoder.StackDepth() <= maxDataDepth {
		if _, err := decoder.ReadToken(); err != nil {
			return false
		}
	}
	return true
}

// Canonical rewrites valid JSON so that key order, white space and the escaping
// of strings make no difference. Numbers stay as written.
func Canonical(raw []byte) []byte {
	out, err := jsontext.AppendFormat(make([]byte, 0, len(raw)), raw, canonical)
	if err != nil {
		// Unescaped, every half of a surrogate pair would be the same character.
		out, err = jsontext.AppendFormat(out[:0], raw, canonical, Verbatim)
	}
	if err != nil {
		return raw
	}
	return out
}

var canonical = json.JoinOptions(jsontext.ReorderRawObjects(true), jsontext.AllowDuplicateNames(true))

// Verbatim reads and writes JSON without touching or judging its strings.
var Verbatim = json.JoinOptions(jsontext.PreserveRawStrings(true), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
