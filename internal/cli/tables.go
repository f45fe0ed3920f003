package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/errgroup"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/duration"
	"github.com/bide-dev/bide/internal/terminal"
	"github.com/bide-dev/bide/model"
)

// listTable has the headings of a list, and the cells of one item, its id first.
type listTable struct {
	headings string
	row      func(jsontext.Value) ([]string, error)
}

func tableOf[T any](headings string, row func(*T) []string) listTable {
	return listTable{headings, func(raw jsontext.Value) ([]string, error) {
		var item T
		if err := json.Unmarshal(raw, &item, asWritten); err != nil {
			return nil, err
		}
		return row(&item), nil
	}}
}

var attemptsTable = tableOf("ID OCCURRENCE ATTEMPT STARTED TOOK OUTCOME ANSWER", func(a *model.Attempt) []string {
	return []string{a.ID, a.Occurrence, fmt.Sprint(a.Number), localTime(a.StartedAt.Time), fmt.Sprint(a.DurationMs, " ms"), a.Outcome, answerText(a)}
})

var listTables = map[string]listTable{
	"attempts.list": attemptsTable,
	"attempts.feed": attemptsTable,
	"schedules.list": tableOf("ID NAME STATUS WHEN ENDPOINT LABELS", func(s *model.Schedule) []string {
		return []string{s.ID, terminal.Snip(orBlank(s.Name), 40), s.Status, whenText(s.Recurrence), s.Endpoint, pairsText(s.Labels)}
	}),
	"occurrences.list": tableOf("ID PLANNED STATE ATTEMPTS ENDPOINT WHY", func(o *model.Occurrence) []string {
		why := slices.DeleteFunc([]string{orBlank(o.Reason), orBlank(o.LastError)}, func(part string) bool { return part == "" })
		return []string{o.ID, localTime(o.PlannedFor.Time), o.State, fmt.Sprint(o.Attempts), o.Endpoint, strings.Join(why, ": ")}
	}),
	"endpoints.list": tableOf("ID NAME STATUS HEALTH URL", func(e *model.Endpoint) []string {
		return []string{e.ID, terminal.Snip(orBlank(e.Name), 40), e.Status, e.Health, e.URL}
	}),
	"keys.list": tableOf("ID NAME SCOPES ENVIRONMENT EXPIRES REVOKED", func(k *model.Key) []string {
		return []string{k.ID, terminal.Snip(k.Name, 40), strings.Join(k.Scopes, ","), k.Environment, optionalTime(k.ExpiresAt), optionalTime(k.RevokedAt)}
	}),
	"environments.list": tableOf("ID ORGANIZATION PROJECT NAME ALERTS", func(e *model.Environment) []string {
		return []string{e.ID, e.Organization, e.Project, e.Name, orBlank(e.AlertEndpoint)}
	}),
}

func (s *session) showItems(ctx context.Context, id string, items []jsontext.Value) error {
	table, quiet := listTables[id], s.Bool("quiet")
	rows := [][]string{strings.Fields(table.headings)}
	for _, item := range items {
		row, err := table.row(item)
		if err != nil {
			return err
		}
		if quiet {
			row = row[:1]
		}
		rows = append(rows, row)
	}
	if quiet {
		return terminal.Table(s.out, rows[1:])
	}
	if column := slices.Index(rows[0], "ENDPOINT"); column >= 0 {
		s.nameEndpoints(ctx, rows[1:], column)
	}
	return terminal.Table(s.out, rows)
}

// nameEndpoints replaces a column of ids. It asks for them side by side, as the server may be far away.
func (s *session) nameEndpoints(ctx context.Context, rows [][]string, column int) {
	names := map[string]*string{}
	var group errgroup.Group
	group.SetLimit(16)
	for _, row := range rows {
		if id := row[column]; names[id] == nil {
			name := new(string)
			names[id] = name
			group.Go(func() error { *name = s.endpointName(ctx, id); return nil })
		}
	}
	_ = group.Wait() // None fails.
	for _, row := range rows {
		row[column] = *names[row[column]]
	}
}

// endpointName is an endpoint's name or URL, or else its id: it may be gone, or the key may not read endpoints.
func (s *session) endpointName(ctx context.Context, id string) string {
	found, err := s.api.Endpoints.Read(ctx, id)
	if err != nil {
		return id
	}
	address, _, _ := strings.Cut(found.Endpoint.URL, "?") // A query string may hold a token.
	return terminal.Snip(cmp.Or(orBlank(found.Endpoint.Name), address), 40)
}

func resultTable[T any](rows func(*session, *T) (table [][]string, closing string)) func(*session, jsontext.Value) error {
	return func(s *session, raw jsontext.Value) error {
		var result T
		if err := json.Unmarshal(raw, &result, asWritten); err != nil {
			return err
		}
		table, closing := rows(s, &result)
		if err := terminal.Table(s.out, table); err != nil || closing == "" {
			return err
		}
		_, err := fmt.Fprintf(s.out, "\n%s\n", terminal.Safe(closing))
		return err
	}
}

var resultTables = map[string]func(*session, jsontext.Value) error{
	"schedules.preview": resultTable(func(s *session, p *model.Preview) (rows [][]string, _ string) {
		zone, _ := core.ParseZone(s.String("tz")) // The server has accepted it.
		for _, t := range p.Next {
			rows = append(rows, []string{t.In(cmp.Or(zone, time.Local)).Format("Mon " + timeLayout), s.fromNow(t.Time)})
		}
		return rows, p.Description
	}),
	"schedules.batch": resultTable(func(_ *session, b *model.BatchResults) ([][]string, string) {
		rows := [][]string{{"ITEM", "STATUS", "RESULT"}}
		for i, r := range b.Results {
			if r.Error != nil {
				rows = append(rows, cells(i+1, r.Status, r.Error.Detail))
			} else {
				rows = append(rows, cells(i+1, r.Status, r.Schedule.ID))
			}
		}
		return rows, ""
	}),
	"forecast.read": resultTable(func(_ *session, f *model.Forecast) ([][]string, string) {
		rows, total := [][]string{{"FROM", "RUNS"}}, 0
		for _, b := range f.Buckets {
			rows, total = append(rows, cells(localTime(b.Start.Time), b.Count)), total+b.Count
		}
		return rows, countOf(total, "run") + " in all."
	}),
	"stats.read": resultTable(func(_ *session, stats *model.Stats) ([][]string, string) {
		rows := [][]string{{"FROM", "SUCCEEDED", "FAILED", "AMBIGUOUS", "LATE P50 MS", "P99", "MAX"}}
		for _, b := range stats.Buckets {
			rows = append(rows, cells(localTime(b.Start.Time), b.Succeeded, b.Failed, b.Ambiguous, orBlank(b.LatenessP50Ms), orBlank(b.LatenessP99Ms), orBlank(b.LatenessMaxMs)))
		}
		backlog := fmt.Sprintf("Now: %d in flight, %d due", stats.Backlog.Dispatching, stats.Backlog.Due)
		if oldest := stats.Backlog.OldestDueAt; oldest != nil {
			backlog += ", the oldest since " + localTime(oldest.Time)
		}
		return rows, backlog + "."
	}),
}

func cells(items ...any) (row []string) {
	for _, item := range items {
		row = append(row, fmt.Sprint(item))
	}
	return row
}

func orBlank[T any](value *T) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(*value)
}

func optionalTime(t *model.Time) string {
	if t == nil {
		return ""
	}
	return localTime(t.Time)
}

func pairsText(pairs map[string]string) string {
	var list []string
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		list = append(list, key+"="+pairs[key])
	}
	return strings.Join(list, ", ")
}

func whenText(r model.Recurrence) string {
	switch {
	case r.At != nil:
		return localTime(r.At.Time)
	case r.Cron != "":
		return strings.TrimSpace(r.Cron + " " + r.TimeZone)
	}
	return "every " + duration.Format(r.EverySeconds)
}

// answerText is the receiver's status and the start of its body, or why there was none.
func answerText(a *model.Attempt) string {
	if a.ResponseStatus == nil {
		return orBlank(a.Error)
	}
	return strings.TrimSpace(fmt.Sprint(*a.ResponseStatus, " ", terminal.Snip(strings.TrimSpace(orBlank(a.ResponseBody)), 80)))
}
