package store

import "github.com/bide-dev/bide/internal/core"

// countStreaks locks an endpoint's row only if its streak may change.
func (tx *Tx) countStreaks() {
	var refs []core.Ref
	for _, v := range tx.Verdicts {
		if !v.Succeeded || v.Endpoint.Streak != 0 {
			refs = append(refs, v.Endpoint.Ref)
		}
	}
	if refs == nil {
		return
	}
	var locked []*core.Endpoint
	endpointHealth.fetch(tx.conn, missingKeys(map[core.Ref]*core.Endpoint{}, refs), Exclusive, func(e *core.Endpoint) { locked = append(locked, e) })
	for _, e := range locked {
		tx.CountStreak(e)
	}
	endpointHealth.update(tx.conn, locked...)
}

// raiseAlerts turns the Turn's events into alerts, in the transaction that caused them.
func (tx *Tx) raiseAlerts() error {
	type topic struct {
		env  core.Key
		kind string
	}
	events := map[topic][]core.Event{}
	alerted := map[core.Key]*core.Environment{}
	for _, event := range tx.Events {
		env, seen := alerted[event.Env]
		if !seen {
			if env = tx.Environment(event.Env); env != nil && env.AlertEndpoint != 0 {
				env = tx.LockEnvironment(event.Env)
			}
			alerted[event.Env] = env
		}
		// Telling the alert endpoint of its own health would be an alert about alerts.
		if env != nil && env.AlertEndpoint != 0 && (event.Type == core.OccurrenceFailed || event.Endpoint != env.AlertEndpoint) {
			events[topic{event.Env, event.Type}] = append(events[topic{event.Env, event.Type}], event)
		}
	}
	for topic, list := range events {
		env := alerted[topic.env]
		if env.Alerts == nil {
			env.Alerts = map[string]core.Key{}
		}
		latest := func(kind string) *core.Schedule {
			s := tx.Schedule(core.Ref{Env: env.Key, Key: env.Alerts[kind]})
			tx.LoadWhole(s)
			return s
		}
		alert, err := tx.Alert(env, latest(topic.kind), list)
		if opposite := core.Opposite(topic.kind); err == nil && opposite != "" {
			err = tx.Retract(latest(opposite), alert, list)
		}
		if err != nil {
			return err
		}
		tx.UpdateEnvironment(env)
	}
	return nil
}
