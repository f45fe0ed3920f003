package dashboard

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/model"
)

// The kinds of field. The template "field" draws each.
const (
	textKind    = "text"
	numberKind  = "number"
	secondsKind = "seconds" // A number, and a unit in the value named Name+".unit".
	instantKind = "instant" // A wall time in the visitor's zone.
	selectKind  = "select"
	radioKind   = "radio" // Decides which other fields apply, and is not sent.
	checksKind  = "checks"
	pairsKind   = "pairs" // A line of "key: value" for each member.
	jsonKind    = "json"
)

const wallLayout = "2006-01-02T15:04:05"

// field is a member of a request's body, as a person fills it in. What it may hold is the operation's to say.
type field struct {
	// Name is the member's, or "retry.maxSeconds" for one inside another.
	Name, Kind, Label, Help, Example string
	Options                          []option
	Required                         bool
	// If On names another field, this one applies only while that has one of the values in Is.
	On string
	Is []string
}

func (f field) refuse(format string, args ...any) *model.Problem {
	return core.Invalid("body."+f.Name, format, args...)
}

// value is what the field holds, for JSON. It is nil if the field is empty.
func (m *form) value(f field) (any, *model.Problem) {
	text := strings.TrimSpace(m.Values.Get(f.Name))
	switch {
	case text == "" && f.Required:
		return nil, f.refuse("is required")
	case text == "":
		return nil, nil
	}
	switch f.Kind {
	case numberKind, secondsKind:
		n, err := strconv.ParseFloat(text, 64)
		scale, scaleErr := strconv.ParseFloat(cmp.Or(m.Values.Get(f.Name+".unit"), "1"), 64)
		// Rounding drops the error of binary fractions, which would keep 1.1 hours from being whole seconds.
		if n = math.Round(n*scale*1e6) / 1e6; err != nil || scaleErr != nil || math.IsNaN(n) || math.IsInf(n, 0) {
			return nil, f.refuse("must be a number")
		}
		return n, nil
	case instantKind:
		return parseWall("body."+f.Name, text, m.zone)
	case checksKind:
		return m.Values[f.Name], nil
	case pairsKind:
		return parsePairs(f, text)
	case jsonKind:
		var compact bytes.Buffer
		if err := json.Compact(&compact, []byte(text)); err != nil {
			return nil, f.refuse("is not valid JSON%s; keys and strings need double quotes, and no comma may trail", faultyLine(text))
		}
		return json.RawMessage(compact.Bytes()), nil
	}
	return text, nil
}

func faultyLine(text string) string {
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(json.RawMessage))); ok {
		return " on line " + strconv.Itoa(1+strings.Count(text[:syntax.Offset], "\n"))
	}
	return ""
}

// parseWall turns the value of a browser's date and time control, which leaves out seconds of 0, into an instant.
func parseWall(location, text string, zone *time.Location) (string, *model.Problem) {
	if len(text) == len("2006-01-02T15:04") {
		text += ":00"
	}
	t, err := core.ParseInstant(location, text, zone)
	return core.TimeOf(t).String(), core.AsRefusal(err)
}

func parsePairs(f field, text string) (map[string]string, *model.Problem) {
	pairs := map[string]string{}
	for i, line := range strings.Split(text, "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		key, value, ok := strings.Cut(line, ":")
		if !ok {
			return nil, f.refuse("needs a colon on line %d, as in %s", i+1, f.Example)
		}
		if _, twice := pairs[unquote(key)]; twice {
			return nil, f.refuse("has a key on line %d that an earlier line has", i+1)
		}
		pairs[unquote(key)] = unquote(value)
	}
	return pairs, nil
}

// quote protects the white space around a key or a value, which unquote would drop.
func quote(text string) string {
	if unquote(text) != text {
		return strconv.Quote(text)
	}
	return text
}

func unquote(text string) string {
	text = strings.TrimSpace(text)
	if inner, err := strconv.Unquote(text); err == nil && text[0] == '"' && unquote(inner) != inner {
		return inner
	}
	return text
}

// fill shows a member of a resource in its field.
func (m *form) fill(f field, raw json.RawMessage) {
	if raw == nil || string(raw) == "null" {
		return
	}
	text := string(raw)
	switch f.Kind {
	case numberKind:
	case secondsKind:
		n := decoded[int](raw)
		text = strconv.Itoa(n / wholeUnit(n).Seconds)
		m.Values.Set(f.Name+".unit", strconv.Itoa(wholeUnit(n).Seconds))
	case instantKind:
		text = decoded[time.Time](raw).In(m.zone).Format(wallLayout)
	case pairsKind:
		pairs := decoded[map[string]string](raw)
		var lines []string
		for _, key := range slices.Sorted(maps.Keys(pairs)) {
			lines = append(lines, quote(key)+": "+quote(pairs[key]))
		}
		text = strings.Join(lines, "\n")
	case jsonKind:
		text = indent(raw)
	default:
		text = decoded[string](raw)
	}
	m.Values.Set(f.Name, text)
}

// decoded reads what this package has itself encoded.
func decoded[T any](raw json.RawMessage) (value T) {
	_ = json.Unmarshal(raw, &value)
	return value
}
