package storetest

import (
	"context"
	"slices"
	"strings"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/store"
)

// Explain lists how an engine would run a statement: the name of each index,
// "<table>_pkey" for a primary key, "scan <table>" for a table that it reads through, and "sort".
type Explain func(c store.Conn, sql string, args []any) []string

// explaining is an engine that explains each statement before it runs it.
type explaining struct {
	store.Engine
	note func(c store.Conn, sql string, args []any)
}

type explainingConn struct {
	store.Conn
	engine explaining
}

func (e explaining) Write(ctx context.Context, fn func(store.Conn) error) error {
	return e.Engine.Write(ctx, func(c store.Conn) error { return fn(explainingConn{c, e}) })
}

func (c explainingConn) Query(sql string, each func(int, []store.Value), lists ...[]any) {
	if len(lists) > 0 {
		c.engine.note(c.Conn, sql, lists[0])
	}
	c.Conn.Query(sql, each, lists...)
}

func (c explainingConn) Exec(sql string, args ...any) {
	c.engine.note(c.Conn, sql, args)
	c.Conn.Exec(sql, args...)
}

func queriesUseTheirIndexes(f *fixture, explain Explain) {
	var used []string
	made := f.populate()
	st := store.New(explaining{f.Engine, func(c store.Conn, sql string, args []any) { used = append(used, explain(c, sql, args)...) }})
	for _, query := range queries(made) {
		used = nil
		f.check(st.Write(context.Background(), func(tx *store.Tx) error { query.run(tx); return nil }))
		want := strings.Split(query.uses, ", ")
		if slices.Contains(want, "sort") { // Of a bounded number of rows, which a planner may do without.
			used = append(used, "sort")
		}
		slices.Sort(want)
		if used = slices.Compact(slices.Sorted(slices.Values(used))); !slices.Equal(used, want) {
			f.Errorf("%s uses %q, want %q", query.name, used, want)
		}
	}
}

type query struct {
	name, uses string
	run        func(*store.Tx)
}

func queries(made sample) []query {
	e, page := made.endpoint, store.Page{Below: store.Top, Limit: 50}
	names := []store.Name{{Env: env, Name: "schedule"}}
	window := core.Window{From: core.Horizon - core.Day, To: core.Horizon, Bucket: core.Day}
	schedules := func(f core.ScheduleFilter) func(*store.Tx) {
		return func(tx *store.Tx) { tx.ListSchedules(env, &f, page) }
	}
	occurrences := func(f core.OccurrenceFilter) func(*store.Tx) {
		return func(tx *store.Tx) { tx.ListOccurrences(env, &f, page) }
	}
	peek := func(lane core.Ref) func(*store.Tx) {
		return func(tx *store.Tx) { tx.Peek([]*store.Peek{{Lane: lane, Limit: 9}}) }
	}
	return []query{
		{"a lane's queue", "occurrences_queue", peek(e.Ref)},
		{"deadlines", "occurrences_deadlines", peek(store.DeadlineLane)},
		{"the lanes' heads", "occurrences_queue", func(tx *store.Tx) { tx.Heads() }},
		{"awaited acknowledgements", "occurrences_held", func(tx *store.Tx) { tx.Awaited(e.Key) }},
		{"attempts in flight", "occurrences_held", func(tx *store.Tx) { tx.Unattended() }},
		{"an endpoint's work", "occurrences_queue, occurrences_held", func(tx *store.Tx) { tx.Waiting(e) }},
		{"the holder of a name", "schedules_by_name", func(tx *store.Tx) { tx.NameHolders(names) }},
		{"the latest of a name", "tags_pkey", func(tx *store.Tx) { tx.LatestNamed(names) }},
		{"an endpoint by name", "endpoints_by_name", func(tx *store.Tx) { tx.EndpointNamed(env, "endpoint") }},
		{"an endpoint by URL", "tags_pkey", func(tx *store.Tx) { tx.OldestEndpoint(env, e.URL) }},
		{"a key by its hash", "api_keys_unique", func(tx *store.Tx) { tx.APIKeyByHash([]byte{1}) }},
		{"an environment by name", "environments_unique", func(tx *store.Tx) { tx.EnvironmentNamed("o", "p") }},
		{"schedules", "schedules_pkey", schedules(core.ScheduleFilter{})},
		{"schedules by name and label", "tags_pkey", schedules(core.ScheduleFilter{Name: "n", Labels: map[string]string{"k": "v"}})},
		{"schedules by endpoint", "occurrences_by_endpoint, schedules_by_endpoint", schedules(core.ScheduleFilter{Endpoint: e.Key})},
		{"occurrences", "occurrences_pkey", occurrences(core.OccurrenceFilter{})},
		{"occurrences by schedule", "occurrences_by_schedule, sort", occurrences(core.OccurrenceFilter{Schedule: made.schedule.Key})},
		{"occurrences by endpoint", "occurrences_by_endpoint, schedules_by_endpoint", occurrences(core.OccurrenceFilter{Endpoint: e.Key})},
		{"failed occurrences", "occurrences_failed", occurrences(core.OccurrenceFilter{HasState: true, State: core.TerminalFailed})},
		{"occurrences in flight", "occurrences_held, sort", occurrences(core.OccurrenceFilter{HasState: true, State: core.Dispatching})},
		{"occurrences by finish time", "occurrences_finished, sort", occurrences(core.OccurrenceFilter{FinishedSince: 1})},
		{"endpoints", "endpoints_pkey", func(tx *store.Tx) { tx.ListEndpoints(env, &core.EndpointFilter{}, page) }},
		{"keys", "api_keys_by_env", func(tx *store.Tx) { tx.ListAPIKeys(env, 0, page) }},
		{"environments", "environments_pkey", func(tx *store.Tx) { tx.ListEnvironments(page) }},
		{"few failed occurrences by finish time", "occurrences_failed", occurrences(core.OccurrenceFilter{HasState: true, State: core.TerminalFailed, FinishedSince: 1})},
		{"the feed", "attempts_pkey", func(tx *store.Tx) { tx.Feed(env, e.Key, 0, core.MaxKey, 50) }},
		{"stats", "attempts_pkey", func(tx *store.Tx) { tx.Stats(env, window) }},
		{"the forecast", "occurrences_queue, schedules_recurring", func(tx *store.Tx) { tx.Forecast(env, window) }},
		{"the backlog", "occurrences_queue, occurrences_held", func(tx *store.Tx) { tx.Now = core.Horizon; tx.Backlog(env, e.Key) }},
		{"a schedule's unfinished runs", "occurrences_by_schedule", func(tx *store.Tx) {
			s := tx.Schedule(made.schedule)
			s.Unfinished++
			tx.LoadWhole(s)
		}},
		{"retention", "occurrences_finished, occurrences_by_schedule, payloads_retired", func(tx *store.Tx) {
			tx.Schedule(made.schedule).Payload++
			tx.Purge(env, core.Horizon)
		}},
	}
}
