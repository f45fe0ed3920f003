package cli

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/duration"
	"github.com/bide-dev/bide/model"
)

var (
	relativeTime = regexp.MustCompile(`^(-|\+|in )?\s*(\d[\w. ]*?[a-zA-Z])( ago)?$`)
	wallTime     = regexp.MustCompile(`^(\d{4}-\d\d-\d\d)(?:[Tt ](\d\d:\d\d)(:\d\d(?:\.\d+)?)?)? ?([Zz]|([+-]\d\d):?(\d\d))?$`)
)

// readInstant returns RFC 3339. A time without an offset is local, unless the
// server is to place it in a zone. With past, a bare "2h" is two hours ago.
func readInstant(text string, now time.Time, zoned, past bool) (string, error) {
	text = strings.TrimSpace(text)
	if m := wallTime.FindStringSubmatch(text); m != nil {
		clock := m[2] + m[3]
		wall := m[1] + "T" + clock + "00:00:00"[min(len(clock), 8):]
		if m[5] != "" {
			m[4] = m[5] + ":" + m[6]
		}
		if m[4] != "" || zoned {
			return wall + m[4], nil
		}
		t, err := time.ParseInLocation("2006-01-02T15:04:05", wall, now.Location())
		if err != nil {
			return "", errors.New("is not a time that the calendar has")
		}
		return t.Format(time.RFC3339Nano), nil
	}
	if strings.HasPrefix(text, string(core.CursorID)) {
		return text, nil
	}
	if text == "now" {
		return model.Time{Time: now}.String(), nil
	}
	m := relativeTime.FindStringSubmatch(text)
	if m == nil || (m[1] != "" && m[3] != "") {
		return "", errors.New("must be a time, such as 2030-01-31T09:00:00Z, '2030-01-31 09:00', now, '2h ago' or +2h")
	}
	seconds, err := duration.Seconds(m[2])
	switch {
	case err != nil:
		return "", err
	case m[1] == "-" || m[3] != "" || (m[1] == "" && past):
		seconds = -seconds
	case m[1] == "":
		return "", fmt.Errorf("could be before or after now: write '%s ago' or +%[1]s", text)
	}
	return model.Time{Time: now.Add(time.Duration(seconds) * time.Second)}.String(), nil
}

const timeLayout = "2006-01-02 15:04:05 MST"

func localTime(t time.Time) string { return t.Local().Format(timeLayout) }

func (s *session) fromNow(t time.Time) string {
	switch seconds := int(t.Sub(s.now()).Round(time.Second).Seconds()); {
	case seconds > 0:
		return "in " + duration.Rough(seconds)
	case seconds < 0:
		return duration.Rough(-seconds) + " ago"
	}
	return "now"
}
