package store

import (
	"slices"

	"github.com/bide-dev/bide/internal/core"
)

// ListSchedules finds schedules, newest first, without their data.
func (tx *Tx) ListSchedules(env core.Key, f *core.ScheduleFilter, page Page) Found[core.Schedule] {
	candidates := tx.byKey("SELECT id FROM schedules WHERE env = $3 AND id < $1 ORDER BY id DESC LIMIT $2", env)
	if filter := (tagSource{kind: core.ScheduleID, name: f.Name, labels: f.Labels, paused: f.Status == core.Paused.String()}); !filter.empty() {
		candidates = tx.byTag(env, filter)
	} else if f.Endpoint != 0 {
		candidates = tx.within(env, f.Endpoint, tx.schedulesOf(f.Endpoint))
	}
	return scan(page, candidates, func(positions []Position) []*core.Schedule {
		refs := refsAt(env, positions)
		tx.LoadSchedules(refs)
		return matching(refs, tx.Schedule, f.Match)
	})
}

// WithData loads a page's data, and ends the page early once that is large.
func (tx *Tx) WithData(found Found[core.Schedule]) Found[core.Schedule] {
	const step, maxBytes = 25, 8 << 20
	loaded, size := 0, 0
	for part := range slices.Chunk(found.Items, step) {
		if size > maxBytes {
			return pageOf(found.Items, loaded, func(s *core.Schedule) core.Key { return s.Key })
		}
		tx.LoadData(part)
		for _, s := range part {
			loaded, size = loaded+1, size+len(s.Data)
		}
	}
	return found
}

func (tx *Tx) schedulesOf(endpoint core.Key) source {
	return tx.byKey("SELECT id FROM schedules WHERE endpoint <> 0 AND endpoint = $3 AND id < $1 ORDER BY id DESC LIMIT $2", endpoint)
}

// within empties a source of an endpoint's rows if they are another environment's, whose cursors must not show.
func (tx *Tx) within(env, endpoint core.Key, candidates source) source {
	owner := core.Key(tx.number("SELECT env FROM occurrences WHERE filed <> 0 AND endpoint = $1 ORDER BY slot LIMIT 1", endpoint))
	if owner == 0 {
		owner = core.Key(tx.number("SELECT env FROM schedules WHERE endpoint <> 0 AND endpoint = $1 ORDER BY id LIMIT 1", endpoint))
	}
	if owner != env {
		return noCandidates
	}
	return candidates
}

func noCandidates(Position, int) []Position { return nil }

// ListEndpoints finds endpoints, newest first.
func (tx *Tx) ListEndpoints(env core.Key, f *core.EndpointFilter, page Page) Found[core.Endpoint] {
	candidates := tx.byKey("SELECT id FROM endpoints WHERE env = $3 AND id < $1 ORDER BY id DESC LIMIT $2", env)
	filter := tagSource{kind: core.EndpointID, name: f.Name, url: f.URL, labels: f.Labels, paused: f.Status == core.Paused.String(), down: f.Down()}
	if !filter.empty() {
		candidates = tx.byTag(env, filter)
	}
	return scan(page, candidates, func(positions []Position) []*core.Endpoint {
		refs := refsAt(env, positions)
		tx.LoadEndpoints(refs)
		return matching(refs, tx.Endpoint, f.Match)
	})
}

// ListAttempts finds an occurrence's attempts, newest first. Its positions are those of the next to show.
func (tx *Tx) ListAttempts(o *core.Occurrence, page Page) (found Found[core.Attempt]) {
	if found.Next.First = page.Below.First; page.Below == Top {
		found.Next.First = o.Recorded
	}
	for found.Next.First != 0 && len(found.Items) < page.Limit {
		a := attempts.one(tx.conn, NoLock, o.Env, found.Next.First)
		if a == nil || a.Run != o.RunRef {
			return Found[core.Attempt]{Items: found.Items}
		}
		found.Items, found.Next.First = append(found.Items, a), a.Previous
	}
	return found
}

// Feed finds the attempts recorded after a key, oldest first, and the key to go on from. An endpoint of 0 is any.
// It stops at what Engine.Settled gave before the transaction began.
func (tx *Tx) Feed(env, endpoint, after, settled core.Key, limit int) ([]*core.Attempt, core.Key) {
	const stretch = "WHERE env = $1 AND recorded > $2 AND recorded <= $3 "
	span := limit
	if endpoint != 0 {
		span = 10 * scanLimit
	}
	upTo := core.Key(tx.number("SELECT coalesce(max(recorded), 0) FROM (SELECT recorded FROM attempts "+stretch+"ORDER BY recorded LIMIT $4) AS ahead",
		env, after, settled, span))
	found := attempts.all(tx.conn, stretch+"AND (endpoint = $4 OR $4 = 0) ORDER BY recorded LIMIT $5", env, after, upTo, endpoint, limit)
	if len(found) == limit {
		upTo = found[limit-1].Recorded
	}
	return found, max(after, upTo)
}

// ListAPIKeys finds keys, newest first. An env or creator of 0 is any.
func (tx *Tx) ListAPIKeys(env, creator core.Key, page Page) Found[core.APIKey] {
	clause, args := "WHERE id < $1 ORDER BY id DESC LIMIT $2", []any{page.Below.First, page.Limit + 1}
	if env != 0 {
		clause, args = "WHERE env = $3 AND id < $1 ORDER BY id DESC LIMIT $2", append(args, env)
	}
	found := pageOf(apiKeys.all(tx.conn, clause, args...), page.Limit, func(k *core.APIKey) core.Key { return k.Key })
	found.Items = slices.DeleteFunc(found.Items, func(k *core.APIKey) bool { return creator != 0 && k.CreatedBy != creator })
	return found
}

// ListEnvironments finds environments, newest first.
func (tx *Tx) ListEnvironments(page Page) Found[core.Environment] {
	rows := environments.all(tx.conn, "WHERE id < $1 ORDER BY id DESC LIMIT $2", page.Below.First, page.Limit+1)
	return pageOf(rows, page.Limit, func(e *core.Environment) core.Key { return e.Key })
}
