package core_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bide-dev/bide/internal/core"
)

var instants = []struct{ name, text, zone, want string }{
	{"an offset", "2030-01-31T09:00:00+02:00", "", "2030-01-31T07:00:00.000Z"},
	{"an offset as strftime writes it", "2030-01-31T09:00:00+0200", "", "2030-01-31T07:00:00.000Z"},
	{"an offset as PostgreSQL writes it", "2030-01-31 09:00:00.5-05", "", "2030-01-31T14:00:00.500Z"},
	{"an offset as git writes it", "2030-01-31 09:00:00 +0200", "", "2030-01-31T07:00:00.000Z"},
	{"an offset without its sign", "2030-01-31 09:00:00 0200", "UTC", ""},
	{"a space and a small z", " 2030-01-31 09:00:00z ", "", "2030-01-31T09:00:00.000Z"},
	{"decimals round up", "2030-01-31t09:00:00.1230000000001Z", "", "2030-01-31T09:00:00.124Z"},
	{"zeros do not", "2030-01-31T09:00:00.123000000000Z", "", "2030-01-31T09:00:00.123Z"},
	{"an offset beats the zone", "2030-01-31T09:00:00Z", "Asia/Tokyo", "2030-01-31T09:00:00.000Z"},
	{"a skipped time is the end of the gap", "2025-03-09T02:30:00", "America/Los_Angeles", "2025-03-09T10:00:00.000Z"},
	{"the time after the gap", "2025-03-09T03:30:00", "America/Los_Angeles", "2025-03-09T10:30:00.000Z"},
	{"a repeated time is the earlier", "2025-11-02T01:30:00", "America/Los_Angeles", "2025-11-02T08:30:00.000Z"},
	{"the time after the repeat", "2025-11-02T02:00:00", "America/Los_Angeles", "2025-11-02T10:00:00.000Z"},
	{"a skipped day", "2011-12-30T12:00:00", "Pacific/Apia", "2011-12-30T10:00:00.000Z"},
	{"the last day of a leap year", "2040-12-31T12:00:00", "America/New_York", "2040-12-31T17:00:00.000Z"},
	{"no offset and no zone", "2030-01-31T09:00:00", "", ""},
	{"a date alone", "2030-01-31", "UTC", ""},
	{"a day that does not exist", "2030-02-30T09:00:00Z", "", ""},
	{"past the horizon", "2200-01-01T00:00:00Z", "", ""},
}

func TestInstants(t *testing.T) {
	for _, row := range instants {
		zone, _ := core.ParseZone(row.zone)
		got, err := core.ParseInstant("body.at", row.text, zone)
		if (err != nil) != (row.want == "") || (err == nil && core.TimeOf(got).String() != row.want) {
			t.Errorf("%s: got %s, %v; want %q", row.name, core.TimeOf(got), err, row.want)
		}
	}
}

func FuzzInstant(f *testing.F) {
	for _, row := range instants {
		f.Add(row.text, row.zone)
	}
	f.Fuzz(func(t *testing.T, text, zoneName string) {
		zone, _ := core.ParseZone(zoneName)
		got, err := core.ParseInstant("body.at", text, zone)
		if err != nil {
			if core.AsRefusal(err) == nil {
				t.Fatalf("%v is no refusal", err)
			}
			return
		}
		if again, err := core.ParseInstant("body.at", core.TimeOf(got).String(), nil); err != nil || again != got {
			t.Fatalf("%d came back as %d, %v", got, again, err)
		}
		if exact, err := time.Parse(time.RFC3339, text); err == nil {
			if late := time.UnixMilli(got).Sub(exact); late < 0 || late > time.Millisecond {
				t.Fatalf("it moved by %v", late)
			}
		}
	})
}

func FuzzIfMatch(f *testing.F) {
	for _, header := range []string{`"7"`, `"1", "7"`, `,"7",,`, `W/"7"`, `"1", W/"7"`, `*`, `7`, ``, `"1""7"`, `"1,"7"`, `"07"`, `"a,b"`} {
		f.Add(header)
	}
	f.Fuzz(func(t *testing.T, header string) {
		tags, err := core.ParseIfMatch(header)
		if err != nil {
			return
		}
		// Between the quotes lie the tags, and outside them only commas and white space.
		var want []string
		parts := strings.Split(header, `"`)
		for i, part := range parts {
			if i%2 == 1 {
				want = append(want, part)
			} else if strings.Trim(part, " \t,") != "" || (i > 0 && i < len(parts)-1 && !strings.Contains(part, ",")) {
				t.Fatalf("accepted %q outside a tag", part)
			}
		}
		if len(want) == 0 || len(parts)%2 == 0 || (tags.Check("schedule", 7) == nil) != slices.Contains(want, "7") {
			t.Fatalf("read %q", tags)
		}
	})
}

// Cursors are ids too.
func FuzzID(f *testing.F) {
	f.Add(core.ScheduleID.Of(core.KeyAt(epoch)+1), int64(1), int64(2))
	f.Add(core.CursorID.Pair(core.MaxKey, 0), int64(core.MaxKey), int64(0))
	f.Add("occ_"+strings.Repeat("z", 26), int64(31), int64(32))
	f.Fuzz(func(t *testing.T, text string, a, b int64) {
		first, second := core.Key(a)&core.MaxKey, core.Key(b)&core.MaxKey
		for _, kind := range []core.Kind{core.ScheduleID, core.EndpointID, core.OccurrenceID, core.CursorID} {
			if x, y, ok := kind.ParsePair(text); ok && (x < 0 || y < 0 || kind.Pair(x, y) != text) {
				t.Fatalf("%s has a second spelling", kind.Pair(x, y))
			}
			if k := kind.Parse(text); k != 0 && kind.Of(k) != text {
				t.Fatalf("%s has a second spelling", kind.Of(k))
			}
			if x, y, ok := kind.ParsePair(kind.Pair(first, second)); !ok || x != first || y != second {
				t.Fatalf("%d, %d came back as %d, %d", first, second, x, y)
			}
			if (kind.Of(first) < kind.Of(second)) != (first < second) {
				t.Fatal("ids do not sort as their keys do")
			}
		}
	})
}

func TestKeysRiseWhateverTheClockDoes(t *testing.T) {
	var keys core.Keys
	var last core.Key
	for i := range 3 << 20 {
		next := keys.Next(epoch - int64(i>>20))
		if next <= last || next == core.KeyAt(next.Time()) {
			t.Fatalf("key %d follows %d, or is a recurring run's", next, last)
		}
		last = next
	}
}
