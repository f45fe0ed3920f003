package recurrence_test

import (
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/bide-dev/bide/internal/recurrence"
)

func instant(t testing.TB, text string) int64 {
	t.Helper()
	at, err := time.Parse(time.RFC3339, text)
	if err != nil {
		t.Fatal(err)
	}
	return at.UnixMilli()
}

func mustCron(t testing.TB, expression, zone string) recurrence.Series {
	t.Helper()
	series, err := recurrence.Cron(expression, zone)
	if err != nil {
		t.Fatalf("Cron(%q, %q): %v", expression, zone, err)
	}
	return series
}

func TestNext(t *testing.T) {
	const la = "America/Los_Angeles"
	for _, row := range []struct{ name, cron, zone, after, want string }{
		{"a run in the spring gap is not lost", "0 2 * * *", la, "2025-03-09T00:00:00Z", "2025-03-09T10:00:00Z"},
		{"a run in autumn is not doubled", "0 1 * * *", la, "2014-11-02T08:00:00Z", "2014-11-03T09:00:00Z"},
		{"a heartbeat is not silent for an hour", "0 * * * *", la, "2026-11-01T08:00:00Z", "2026-11-01T09:00:00Z"},
		{"a midnight that does not exist", "0 0 * * 0", "America/Santiago", "2022-09-10T00:00:00Z", "2022-09-11T04:00:00Z"},
		{"a day that does not exist", "0 9 30 12 *", "Pacific/Apia", "2011-12-01T00:00:00Z", "2011-12-30T10:00:00Z"},
		{"the last day of a distant leap year", "0 12 * * *", la, "2104-12-31T01:00:00Z", "2104-12-31T20:00:00Z"},
		{"a millisecond before a run", "* * * * * *", "", "2030-01-01T00:00:00.999Z", "2030-01-01T00:00:01Z"},
		{"before 1970", "* * * * * *", "", "1969-12-31T23:59:58.5Z", "1969-12-31T23:59:59Z"},
		{"whole names", "0 9 * january Monday-friday", "", "2027-01-02T00:00:00Z", "2027-01-04T09:00:00Z"},
		{"text pasted from a page", "\u00a00\u00a09 * * *\r\n", " Europe/Berlin\n", "2027-01-02T00:00:00Z", "2027-01-02T08:00:00Z"},
		{"a lower-case prefix and the same timeZone", "cron_tz=UTC @daily", "utc", "2027-01-02T00:00:00Z", "2027-01-03T00:00:00Z"},
	} {
		t.Run(row.name, func(t *testing.T) {
			got, ok := mustCron(t, row.cron, row.zone).Next(instant(t, row.after))
			if !ok || got != instant(t, row.want) {
				t.Errorf("Next = %v, %v; want %s", time.UnixMilli(got).UTC(), ok, row.want)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	for _, row := range []struct{ name, cron, zone, wantField, wantWords string }{
		{"a date that never comes", "0 0 30 2 *", "", "cron", "never fires"},
		{"day fields that never meet", "0 0 */31 * MON#2", "", "cron", "never fires"},
		{"a space after a comma", "0 9 * * 1, 3", "", "cron", "day-of-week field has a space"},
		{"a space before a comma", "0 9 ,17 * * *", "", "cron", "hour field has a space"},
		{"a trailing comma", "0 9, * * *", "", "cron", "hour field lacks a value"},
		{"a step wider than its field", "*/90 * * * *", "", "cron", "everySeconds"},
		{"a step of zero", "* * * */0 *", "", "cron", "month field needs a step"},
		{"a signed number", "+5 * * * *", "", "cron", "minute field takes 0 to 59"},
		{"a year field", "0 0 9 * * ? 2030", "", "cron", "This one has 7"},
		{"a sixth week", "0 0 * * MON#6", "", "cron", "1 to 5"},
		{"too far before the last day", "0 0 L-31 * *", "", "cron", "0 to 30"},
		{"an interval as a macro", "@every 5m", "", "cron", "everySeconds"},
		{"markup", "0 9 <script> * *", "", "cron", "day-of-month field"},
		{"too long", strings.Repeat("1,", 600) + "1 * * * *", "", "cron", "at most 1024"},
		{"an empty prefix", "CRON_TZ= 0 9 * * *", "", "cron", "CRON_TZ"},
		{"two zones", "CRON_TZ=Asia/Tokyo 0 9 * * *", "UTC", "cron", "different zones"},
		{"the host's zone", "0 9 * * *", "Local", "timeZone", "IANA"},
		{"the host's zone file", "0 9 * * *", "localtime", "timeZone", "IANA"},
		{"a zone with leap seconds", "0 9 * * *", "right/UTC", "timeZone", "IANA"},
		{"a folder of zones", "0 9 * * *", "Europe", "timeZone", "IANA"},
		{"markup as a zone", "0 9 * * *", "<script>", "timeZone", "IANA"},
	} {
		t.Run(row.name, func(t *testing.T) {
			series, err := recurrence.Cron(row.cron, row.zone)
			refusal, ok := errors.AsType[*recurrence.Error](err)
			if !ok || series != nil {
				t.Fatalf("Cron = %v, %v; want a refusal", series, err)
			}
			if refusal.Field != row.wantField || !strings.Contains(refusal.Message, row.wantWords) || strings.Contains(refusal.Message, "<") {
				t.Errorf("got %+v, want field %s and %q", *refusal, row.wantField, row.wantWords)
			}
		})
	}
}

func TestDescribe(t *testing.T) {
	for expression, want := range map[string]string{
		"0 9 * * 1-5":        "At 09:00 on Monday to Friday",
		"@daily":             "At 00:00 every day",
		"@hourly":            "Every hour",
		"@yearly":            "At 00:00 on day 1 of the month in January",
		"* * * * *":          "Every minute",
		"* * * * * *":        "Every second",
		"*/10 * * * * *":     "Every 10 seconds",
		"*/5 * * * *":        "Every 5 minutes",
		"*/45 * * * *":       "At minutes 0 and 45 of every hour",
		"0 */2 * * *":        "Every 2 hours",
		"30 */2 * * *":       "At minute 30 in hours 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20 and 22",
		"*/15 9-17 * * *":    "Every 15 minutes from 09:00 to 17:45",
		"0 9-17 * * *":       "At minute 0 of every hour from 09:00 to 17:00",
		"30 * * * * *":       "At second 30 of every minute",
		"* 5 * * * *":        "Every second of minute 5 of every hour",
		"15 0 9,17 * * 6,0":  "At 09:00:15 and 17:00:15 on Saturday and Sunday",
		"0 0 1,L * *":        "At 00:00 on day 1 and the last day of the month",
		"0 0 15W,LW 1-3 *":   "At 00:00 on the weekday nearest day 15 and the last weekday of the month in January to March",
		"0 0 L-3 * *":        "At 00:00 on the day 3 days before the last day of the month",
		"0 0 * * MON#2,FRIL": "At 00:00 on the second Monday of the month and the last Friday of the month",
		"0 0 13 * FRI":       "At 00:00 on day 13 of the month and on Friday",
		"0 0 */10 * MON,WED": "At 00:00 on days 1, 11, 21 and 31 of the month if it is Monday or Wednesday",
		"0 0 1-31 * MON":     "At 00:00 every day",
	} {
		if got := mustCron(t, expression, "Europe/Berlin").Describe(); got != want+", Europe/Berlin" {
			t.Errorf("%q is described as %q, want %q", expression, got, want)
		}
	}
}

func TestCronEndsWithTheCalendar(t *testing.T) {
	series := mustCron(t, "0 12 1 7 *", "Europe/Berlin")
	if at, ok := series.Next(math.MaxInt64); ok {
		t.Errorf("Next after the end = %d", at)
	}
	if at, ok := series.Last(math.MinInt64); ok {
		t.Errorf("Last before the start = %d", at)
	}
	if n := series.Count(math.MinInt64, math.MaxInt64); n != 9999 {
		t.Errorf("Count over all time = %d, want one a year", n)
	}
}

func TestAHeartbeatCountsEverySecondOfAYear(t *testing.T) {
	from, to := instant(t, "2027-01-01T00:00:00Z"), instant(t, "2028-01-01T00:00:00Z")
	if n := mustCron(t, "* * * * * *", "Australia/Lord_Howe").Count(from, to); n != (to-from)/1000 {
		t.Errorf("Count = %d, want %d", n, (to-from)/1000)
	}
}

func TestRepeatedUseAllocatesNothing(t *testing.T) {
	first := mustCron(t, "0 9 * * 1-5", "Europe/Berlin")
	bounds, into := []int64{0, 1e12, 2e12}, make([]int64, 2)
	allocations := testing.AllocsPerRun(5, func() {
		again, _ := recurrence.Cron("0 9 * * 1-5", "Europe/Berlin")
		if again != first {
			t.Error("a repeated call built another series")
		}
		again.Next(1e12)
		again.CountEach(bounds, into)
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func FuzzCron(f *testing.F) {
	for _, seed := range []string{"0 9 * * 1-5", "TZ=Asia/Tokyo @daily", "*/7 5-2/3 ? L-2,LW,3W feb 5L,1#5", "0 9 * * 1, 3", ",", "* * * W L"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, expression string) {
		series, err := recurrence.Cron(expression, "")
		if err != nil {
			if _, ok := errors.AsType[*recurrence.Error](err); !ok {
				t.Fatalf("the error is a %T", err)
			}
			return
		}
		const now = 1_800_000_000_000
		next, ok := series.Next(now)
		last, _ := series.Last(next)
		if !ok || next <= now || last != next || series.Count(now, next) != 1 {
			t.Fatalf("%s: Next = %d, %v; Last = %d; Count = %d", series.Describe(), next, ok, last, series.Count(now, next))
		}
		if series.Describe() == "" {
			t.Fatal("no description")
		}
	})
}
