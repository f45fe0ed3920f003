package store

import (
	"slices"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/model"
)

// maxBacklog is where the count of waiting occurrences stops.
const maxBacklog = 100_000

// busyLanes lists the lanes with work. An env or endpoint of 0 is any.
func (tx *Tx) busyLanes(env, endpoint core.Key) []Wake {
	return slices.DeleteFunc(tx.Heads(), func(head Wake) bool {
		return (env != 0 && head.Lane.Env != env) || (endpoint != 0 && head.Lane.Key != endpoint)
	})
}

// Forecast counts the runs in a window: those in the queue, and those that recurring schedules will plan.
func (tx *Tx) Forecast(env core.Key, w core.Window) *core.Forecast {
	forecast := core.NewForecast(w)
	var lists [][]any
	for _, head := range tx.busyLanes(env, w.Endpoint) {
		if head.At < w.To {
			lists = append(lists, []any{head.Lane.Key, w.From, w.To})
		}
	}
	tx.conn.Query("SELECT due, count(*) FROM occurrences WHERE due <> 0 AND endpoint = $1 AND due >= $2 AND due < $3 AND state = 0 GROUP BY due",
		func(_ int, row []Value) { forecast.Counts[w.Index(row[0].Int)] += row[1].Int }, lists...)
	// Without the order, SQLite would read through all of the environment's one-shots.
	schedules.where(tx.conn, forecast.Add, "WHERE recurring <> 0 AND env = $1 AND (endpoint = $2 OR $2 = 0) ORDER BY recurring, id", env, w.Endpoint)
	return forecast
}

// Stats sums up the attempts recorded in a window.
func (tx *Tx) Stats(env core.Key, w core.Window) *core.Stats {
	stats := core.NewStats(w)
	tx.query(func(row []Value) { stats.Add(row[0].key(), core.Outcome(row[1].Int), row[2].Int) },
		"SELECT recorded, outcome, lateness FROM attempts WHERE env = $1 AND recorded >= $2 AND recorded < $3 AND (endpoint = $4 OR $4 = 0)",
		env, core.KeyAt(w.From), core.KeyAt(w.To), w.Endpoint)
	return stats
}

// Backlog measures the work whose time has come. An env or endpoint of 0 is any.
func (tx *Tx) Backlog(env, endpoint core.Key) model.Backlog {
	var backlog model.Backlog
	oldest := core.Never
	for _, head := range tx.busyLanes(env, endpoint) {
		if head.At > tx.Now {
			continue
		}
		if oldest = min(oldest, head.At); backlog.Due < maxBacklog {
			backlog.Due += int(tx.number(`SELECT count(*) FROM (SELECT 1 FROM occurrences
				WHERE due <> 0 AND endpoint = $1 AND due <= $2 ORDER BY due LIMIT $3) AS ripe`, head.Lane.Key, tx.Now, maxBacklog-backlog.Due))
		}
	}
	if oldest != core.Never {
		backlog.OldestDueAt = core.OptionalTime(oldest)
	}
	backlog.Dispatching = int(tx.number("SELECT count(*) FROM occurrences WHERE holder <> 0 AND (env + 0 = $1 OR $1 = 0) AND (endpoint + 0 = $2 OR $2 = 0)", env, endpoint))
	return backlog
}
