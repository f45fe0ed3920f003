package store

import "github.com/bide-dev/bide/internal/core"

// LoadEndpoints reads endpoints in one step, for Endpoint to return. A write
// keeps them from being changed or deleted until it commits.
func (tx *Tx) LoadEndpoints(refs []core.Ref) {
	endpoints.fetch(tx.conn, missingKeys(tx.endpoints, refs), tx.lock(Share), func(e *core.Endpoint) { tx.endpoints[e.Ref] = e })
}

// Endpoint returns an endpoint, or nil.
func (tx *Tx) Endpoint(ref core.Ref) *core.Endpoint {
	if e, ok := tx.endpoints[ref]; ok {
		return e
	}
	tx.LoadEndpoints([]core.Ref{ref})
	return tx.endpoints[ref]
}

// EndpointOf returns an occurrence's endpoint, or nil if that has been deleted.
func (tx *Tx) EndpointOf(o *core.Occurrence) *core.Endpoint {
	return tx.Endpoint(core.Ref{Env: o.Env, Key: o.Endpoint})
}

// GlanceAt is EndpointOf for a view, which needs no lock.
func (tx *Tx) GlanceAt(o *core.Occurrence) *core.Endpoint {
	if e, ok := tx.endpoints[core.Ref{Env: o.Env, Key: o.Endpoint}]; ok {
		return e
	}
	if !tx.write {
		return tx.EndpointOf(o)
	}
	if e := tx.glanced; e == nil || e.Key != o.Endpoint {
		tx.glanced = endpoints.one(tx.conn, NoLock, o.Env, o.Endpoint)
	}
	return tx.glanced
}

// Pause is the Turn's, with the endpoints that it needs.
func (tx *Tx) Pause(s *core.Schedule) error { return tx.Turn.Pause(s, tx.GlanceAt) }

// Resume is the Turn's, with the endpoints that it needs.
func (tx *Tx) Resume(s *core.Schedule) error { return tx.Turn.Resume(s, tx.GlanceAt) }

// Redefine is the Turn's. A schedule that moves may leave all its unfinished
// occurrences with the old endpoint, so it is tagged for MovedIn to find.
func (tx *Tx) Redefine(s *core.Schedule, d *core.Definition) error {
	from := s.Endpoint
	if err := tx.Turn.Redefine(s, d); err != nil {
		return err
	}
	if s.Endpoint != from && (s.History || s.Attempted()) {
		retag := tagChanges{removed: []*tagRow{{s.Env, movedTo(from), s.Key}}, added: []*tagRow{{s.Env, movedTo(s.Endpoint), s.Key}}}
		retag.write(tx.conn)
	}
	return nil
}

func movedTo(endpoint core.Key) core.Key {
	return tag(core.ScheduleID, "moved", core.EndpointID.Of(endpoint))
}

// MovedIn looks at a step of the schedules that were moved to an endpoint. Unless
// one is unfinished it removes their tags, and says whether there may be more.
func (tx *Tx) MovedIn(e *core.Endpoint) (unfinished, more bool) {
	rows := tags.all(tx.conn, "WHERE env = $1 AND tag = $2 ORDER BY owner LIMIT $3", e.Env, movedTo(e.Key), Step)
	refs := make([]core.Ref, len(rows))
	for i, row := range rows {
		refs[i] = core.Ref{Env: e.Env, Key: row.owner}
	}
	tx.LoadSchedules(refs)
	for _, ref := range refs {
		if s := tx.Schedule(ref); s != nil && s.Endpoint == e.Key && !s.Status.Finished() {
			return true, false
		}
	}
	(&tagChanges{removed: rows}).write(tx.conn)
	return false, len(rows) == Step
}

// LockEndpoint returns an endpoint that is about to be changed, or nil.
func (tx *Tx) LockEndpoint(ref core.Ref) *core.Endpoint {
	return endpoints.one(tx.conn, tx.lock(Sole), ref.Env, ref.Key)
}

// EndpointNamed returns the key of the endpoint with a name, or 0.
func (tx *Tx) EndpointNamed(env core.Key, name string) core.Key {
	return core.Key(tx.number("SELECT id FROM endpoints WHERE name <> '' AND env = $1 AND name = $2", env, name))
}

// OldestEndpoint returns the environment's oldest endpoint with a URL, or nil.
func (tx *Tx) OldestEndpoint(env core.Key, url string) *core.Endpoint {
	for after := core.Key(0); ; {
		after = core.Key(tx.number("SELECT owner FROM tags WHERE env = $1 AND tag = $2 AND owner > $3 ORDER BY owner LIMIT 1",
			env, tag(core.EndpointID, "url", url), after))
		if after == 0 {
			return nil
		}
		if e := tx.Endpoint(core.Ref{Env: env, Key: after}); e != nil && e.URL == url {
			return e
		}
	}
}

// WriteEndpoint replaces one version of an endpoint with another. Before is nil for a create, after for a delete.
func (tx *Tx) WriteEndpoint(before, after *core.Endpoint) {
	var retag tagChanges
	switch {
	case before == nil:
		endpoints.insert(tx.conn, after)
		retag.diff(after.Ref, tagSource{}, endpointTags(after))
		tx.endpoints[after.Ref] = after
	case after == nil:
		endpoints.remove(tx.conn, appendKeys(nil, before.Env, before.Key))
		retag.diff(before.Ref, endpointTags(before), tagSource{})
		tx.Stir(before.Ref)
	default:
		endpoints.update(tx.conn, after)
		retag.diff(after.Ref, endpointTags(before), endpointTags(after))
		tx.Stir(after.Ref)
	}
	retag.write(tx.conn)
}

// SetHealth records what the dispatcher has found.
func (tx *Tx) SetHealth(e *core.Endpoint, health core.Health) {
	// An acknowledgement on any node may be writing the streak.
	locked := endpointHealth.one(tx.conn, Exclusive, e.Env, e.Key)
	tx.ReportHealth(locked, health)
	endpointHealth.update(tx.conn, locked)
	var retag tagChanges
	before := endpointTags(e)
	e.Health = health
	retag.diff(e.Ref, before, endpointTags(e))
	retag.write(tx.conn)
}

// Waiting loads a step of an endpoint's occurrences that wait for an attempt, and says whether any other is in flight.
func (tx *Tx) Waiting(e *core.Endpoint) (waiting []*core.Occurrence, inFlight bool) {
	var refs []core.RunRef
	tx.query(func(row []Value) {
		refs = append(refs, core.RunRef{Env: e.Env, Slot: row[0].key(), Schedule: row[1].key()})
	}, "SELECT slot, schedule FROM occurrences WHERE due <> 0 AND endpoint = $1 ORDER BY due LIMIT $2", e.Key, Step)
	tx.LoadOccurrences(refs)
	for _, ref := range refs {
		if _, o := tx.Occurrence(ref); o != nil {
			waiting = append(waiting, o)
		}
	}
	return waiting, tx.number("SELECT holder FROM occurrences WHERE holder <> 0 AND endpoint = $1 ORDER BY holder LIMIT 1", e.Key) != 0
}
