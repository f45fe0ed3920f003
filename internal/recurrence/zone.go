package recurrence

import (
	"regexp"
	"sort"
	"strings"
	"time"
	_ "time/tzdata" // so that a host without zone files knows every zone
)

// tableEnd is the start of 2100. Later offsets are worked out on demand.
const tableEnd = 4102444800

var (
	zones = newCache[string, *zone](2000)

	// The capital shuts out the files that sit beside the zones on a host, such as localtime and right/UTC.
	zoneName = regexp.MustCompile(`^[A-Z][\w+-]{0,30}(/[A-Z][\w+-]{0,30}){0,2}$`)

	errUnknownZone = &Error{
		Field:   "timeZone",
		Message: "The time zone is not an IANA name. Use one such as Europe/Berlin, America/New_York or UTC, with its capitals.",
	}
)

// Zone returns the time zone with the given IANA name; "" is UTC. Its errors are *Error.
func Zone(name string) (*time.Location, error) {
	z, err := findZone(name)
	if err != nil {
		return nil, err
	}
	return z.location, nil
}

type zone struct {
	location *time.Location
	table    []span // ascending, with no holes, from firstSecond to about tableEnd
}

// A span is the Unix seconds [start, end), during which a zone keeps one offset.
type span struct {
	start, end int64
	offset     int64
	jump       int64 // how far the clocks went forward at start; negative if they went back
}

func findZone(name string) (*zone, error) {
	if name = strings.TrimSpace(name); name == "" || strings.EqualFold(name, "UTC") {
		name = "UTC"
	}
	return zones.load(name, loadZone)
}

func loadZone(name string) (*zone, error) {
	if name == "Local" || !zoneName.MatchString(name) {
		return nil, errUnknownZone
	}
	location, err := time.LoadLocation(name)
	if err != nil {
		return nil, errUnknownZone
	}
	z := &zone{location: location}
	for second := int64(firstSecond); second < tableEnd; {
		s := z.lookUp(second)
		if n := len(z.table); n > 0 && z.table[n-1].offset == s.offset {
			z.table[n-1].end = s.end
		} else {
			z.table = append(z.table, s)
		}
		second = s.end
	}
	return z, nil
}

func (z *zone) spanAt(second int64) span {
	if i := sort.Search(len(z.table), func(i int) bool { return z.table[i].end > second }); i < len(z.table) {
		return z.table[i]
	}
	return z.lookUp(second)
}

func (z *zone) lookUp(second int64) span {
	at := time.Unix(second, 0).In(z.location)
	_, offset := at.Zone()
	s := span{start: firstSecond, end: endSecond, offset: int64(offset)}
	start, end := at.ZoneBounds()
	if !start.IsZero() {
		_, before := start.Add(-time.Second).Zone()
		s.start, s.jump = start.Unix(), int64(offset-before)
	}
	if !end.IsZero() {
		s.end = end.Unix()
	}
	// Where a rule gives the offsets, ZoneBounds ends a leap year one day early.
	if s.end <= second {
		s.end += secondsPerDay
	}
	return s
}
