package dashboard

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/bide-dev/bide/model"
)

// maxIndented is the size past which data is shown compact: indenting deep data could outgrow a form's request.
const maxIndented = 64 << 10

type unit struct {
	Seconds int
	Name    string
}

var units = []unit{{86_400, "day"}, {3600, "hour"}, {60, "minute"}, {1, "second"}}

// wholeUnit is the longest unit that divides a length of time.
func wholeUnit(seconds int) unit {
	for _, u := range units {
		if seconds != 0 && seconds%u.Seconds == 0 {
			return u
		}
	}
	return units[len(units)-1]
}

func number(n int) string { return humanize.Comma(int64(n)) }

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return number(n) + " " + noun
}

// seconds is a setting's length of time, exactly.
func seconds(n int) string { return count(n/wholeUnit(n).Seconds, wholeUnit(n).Name) }

// roughly is a length of time to the nearest of the longest unit that fits it twice.
func roughly(d time.Duration) string {
	n := int(d.Abs().Round(time.Second).Seconds())
	for _, u := range units {
		if n >= 2*u.Seconds {
			return count((n+u.Seconds/2)/u.Seconds, u.Name)
		}
	}
	return "a moment"
}

func millis(ms int) string {
	switch {
	case ms < 1000:
		return strconv.Itoa(ms) + " ms"
	case ms < 120_000:
		return fmt.Sprintf("%.3g s", float64(ms)/1000)
	}
	return roughly(time.Duration(ms) * time.Millisecond)
}

// indent lays JSON out, and leaves every token as it was written.
func indent(raw json.RawMessage) string {
	var out bytes.Buffer
	if len(raw) > maxIndented || json.Indent(&out, raw, "", "  ") != nil || out.Len() > maxIndented {
		return string(raw)
	}
	return out.String()
}

// stamp is an instant as pages show it.
type stamp struct{ UTC, Local, Relative string }

// At shows an instant in the visitor's time zone, and from the server's now.
func (v *visit) At(t model.Time) stamp {
	local, layout := t.In(v.Now.Location()), "Jan 2, 15:04:05"
	if local.Year() != v.Now.Year() {
		layout = "Jan 2, 2006, 15:04:05"
	}
	relative := roughly(t.Sub(v.Now)) + " ago"
	if t.After(v.Now) {
		relative = "in " + roughly(t.Sub(v.Now))
	}
	return stamp{t.String(), local.Format(layout), relative}
}

// instant is a time as the API reads it.
func instant(t time.Time) string { return model.Time{Time: t}.String() }

// badge is a state, a status or an outcome in words, with the colour that it has.
type badge struct{ Label, Tone string }

var badges = map[string]badge{
	model.Active: {"Active", "good"}, model.Paused: {"Paused", "warn"}, model.Up: {"Up", "good"}, model.Down: {"Down", "bad"},
	model.Planned: {"Planned", "info"}, model.Due: {"Waiting", "warn"}, model.Dispatching: {"Sending", "info"},
	model.RetryWait: {"Retrying", "warn"}, model.Ambiguous: {"Unconfirmed", "warn"}, model.Succeeded: {"Succeeded", "good"},
	model.TerminalFailed: {"Failed", "bad"}, model.Failed: {"Failed", "bad"}, model.SkippedStale: {"Skipped", "plain"},
}

func badgeOf(word string) badge {
	if b, ok := badges[word]; ok {
		return b
	}
	return badge{strings.ToUpper(word[:1]) + word[1:], "plain"}
}

// tabs offers states or statuses by the words on their badges.
func tabs(words ...string) (options []option) {
	for _, word := range words {
		options = append(options, option{word, badgeOf(word).Label})
	}
	return options
}
