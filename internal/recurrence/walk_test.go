package recurrence_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/bide-dev/bide/internal/recurrence"
)

var awkwardZones = strings.Fields(`UTC America/Los_Angeles America/New_York America/Santiago America/Sao_Paulo
	America/Havana America/St_Johns America/Nuuk America/Caracas Europe/Berlin Europe/Dublin Europe/Moscow
	Africa/Cairo Africa/Casablanca Asia/Gaza Asia/Tehran Asia/Kathmandu Asia/Pyongyang Australia/Lord_Howe
	Pacific/Chatham Pacific/Apia Pacific/Kiritimati Pacific/Kwajalein Antarctica/Troll Antarctica/Casey`)

// A plainCron lists the values of its five fields; nil is *.
type plainCron [5][]int

// randomCron favours the values at a moment, so that runs land on and beside it.
func randomCron(r *rand.Rand, near time.Time) (c plainCron) {
	for i, f := range []struct{ value, min, width, starPercent int }{
		{near.Minute(), 0, 60, 15}, {near.Hour(), 0, 24, 30}, {near.Day(), 1, 31, 70},
		{int(near.Month()), 1, 12, 80}, {int(near.Weekday()), 0, 7, 70},
	} {
		if r.IntN(100) < f.starPercent {
			continue
		}
		for range 1 + r.IntN(3) {
			offset := r.IntN(3) - 1
			if r.IntN(3) == 0 {
				offset = r.IntN(f.width)
			}
			c[i] = append(c[i], f.min+(f.value-f.min+offset+f.width)%f.width)
		}
	}
	if c[3] != nil && c[2] != nil {
		c[2] = append(c[2], 1) // so that some date exists
	}
	return c
}

func (c plainCron) String() string {
	var words []string
	for _, values := range c {
		items := []string{"*"}
		for i, value := range values {
			items = append(items[:i], strconv.Itoa(value))
		}
		words = append(words, strings.Join(items, ","))
	}
	return strings.Join(words, " ")
}

func (c plainCron) matches(wall time.Time) bool {
	has := func(field, value int) bool { return c[field] == nil || slices.Contains(c[field], value) }
	if !has(0, wall.Minute()) || !has(1, wall.Hour()) || !has(3, int(wall.Month())) {
		return false
	}
	if c[2] != nil && c[4] != nil {
		return has(2, wall.Day()) || has(4, int(wall.Weekday()))
	}
	return has(2, wall.Day()) && has(4, int(wall.Weekday()))
}

// walk looks at the clock once a minute, and runs for every matching time that the clock has newly passed.
func (c plainCron) walk(from, to time.Time) (runs []int64) {
	read := func(at time.Time) time.Time {
		_, offset := at.Zone()
		return at.UTC().Add(time.Duration(offset) * time.Second)
	}
	passed := read(from)
	for at := from.Add(time.Minute); !at.After(to); at = at.Add(time.Minute) {
		wall := read(at)
		run := c[1] == nil && c.matches(wall)
		for passed.Before(wall) {
			passed = passed.Add(time.Minute)
			run = run || c.matches(passed)
		}
		if run {
			runs = append(runs, at.UnixMilli())
		}
	}
	return runs
}

func TestAgreesWithAWalkAroundTransitions(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, zone := range awkwardZones {
		location, err := recurrence.Zone(zone)
		if err != nil {
			t.Fatal(err)
		}
		for range 60 {
			middle := time.Date(1980+r.IntN(140), time.Month(1+r.IntN(12)), 1, 0, 0, 0, 0, location)
			if start, _ := middle.ZoneBounds(); start.Year() >= 1980 {
				middle = start.Truncate(time.Minute)
			}
			c := randomCron(r, middle)
			from, to := middle.Add(-30*time.Hour), middle.Add(30*time.Hour)
			probes := []int64{from.UnixMilli(), middle.UnixMilli() - 1, middle.UnixMilli(), to.UnixMilli()}
			for range 20 {
				probes = append(probes, middle.UnixMilli()+(r.Int64N(480)-240)*30_000+r.Int64N(3)-1)
			}
			slices.Sort(probes)
			if err := compare(mustCron(t, c.String(), zone), c.walk(from, to), probes); err != nil {
				t.Fatalf("%q in %s around %v: %v", c, zone, middle, err)
			}
		}
	}
}

// compare checks a series against runs, which are all of its times between the first probe and the last.
func compare(series recurrence.Series, runs, probes []int64) error {
	from, to := probes[0], probes[len(probes)-1]
	upTo := func(at int64) int {
		n, _ := slices.BinarySearch(runs, at+1)
		return n
	}
	for _, at := range slices.Concat(probes, runs) {
		n := upTo(at)
		if next, _ := series.Next(at); n < len(runs) && next != runs[n] || n == len(runs) && next <= to {
			return fmt.Errorf("Next(%d) = %d", at, next)
		}
		if last, _ := series.Last(at); n > 0 && last != runs[n-1] || n == 0 && last > from {
			return fmt.Errorf("Last(%d) = %d", at, last)
		}
		if count := series.Count(from, at); count != int64(n) {
			return fmt.Errorf("Count(%d, %d) = %d, want %d", from, at, count, n)
		}
	}
	counts := make([]int64, len(probes)-1)
	series.CountEach(probes, counts)
	for i, count := range counts {
		if want := upTo(probes[i+1]) - upTo(probes[i]); count != int64(want) {
			return fmt.Errorf("CountEach gives %d for (%d, %d], want %d", count, probes[i], probes[i+1], want)
		}
	}
	return nil
}
