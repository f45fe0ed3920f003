package store

import (
	"github.com/bide-dev/bide/internal/core"
)

// flush writes what the Turn changed.
func (tx *Tx) flush() error {
	tx.countStreaks()
	if err := tx.raiseAlerts(); err != nil {
		return err
	}
	tx.flushPayloads()
	tx.flushSchedules()
	tx.flushOccurrences()
	attempts.insert(tx.conn, tx.Attempts...)
	if len(tx.wakes) > 0 {
		tx.conn.Announce(tx.wakes)
	}
	return nil
}

func (tx *Tx) flushPayloads() {
	rows, added := make([]payload, len(tx.Payloads)), make([]*payload, len(tx.Payloads))
	for i, p := range tx.Payloads {
		rows[i].Payload, added[i] = p, &rows[i]
	}
	payloads.insert(tx.conn, added...)
	payloads.remove(tx.conn, appendKeys(nil, tx.Unused...))
	for _, k := range tx.Retired {
		tx.conn.Exec("UPDATE payloads SET retired_at = $1 WHERE id = $2", tx.Now, k)
	}
}

func (tx *Tx) flushSchedules() {
	var added, revised, advanced, assumed []*core.Schedule
	var dropped, droppedData []Value
	var retag tagChanges
	for _, s := range tx.Schedules {
		switch {
		case s.Assumed:
			assumed = append(assumed, s)
		case s.Dropped:
			dropped = appendKeys(dropped, s.Env, s.Key)
			droppedData = appendKeys(droppedData, s.Payload)
			tx.dropRetiredData(s, core.Never)
			retag.diff(s.Ref, tx.tagged[s], tagSource{})
			if s.Version > 2 { // Changed between its create and its end, it may have been renamed or moved.
				tx.rename(s, "", &retag)
				retag.removed = append(retag.removed, &tagRow{s.Env, movedTo(s.Endpoint), s.Key})
			}
		case !s.Stored:
			added = append(added, s)
			retag.diff(s.Ref, tagSource{}, scheduleTags(s))
		case s.Revised:
			revised = append(revised, s)
			tx.rename(s, s.Name, &retag)
			retag.diff(s.Ref, tx.tagged[s], scheduleTags(s))
		default:
			advanced = append(advanced, s)
		}
	}
	schedules.remove(tx.conn, dropped)
	payloads.remove(tx.conn, droppedData)
	// Updates go first: one may free a name that an insert takes.
	schedules.update(tx.conn, revised...)
	scheduleProgress.update(tx.conn, advanced...)
	assumedSchedules.update(tx.conn, assumed...)
	schedules.insert(tx.conn, added...)
	retag.write(tx.conn)
}

func (tx *Tx) flushOccurrences() {
	var added, revised, advanced, assumed []*core.Occurrence
	var dropped []Value
	for _, o := range tx.Occurrences {
		switch {
		case o.Assumed:
			assumed = append(assumed, o)
		case o.Dropped:
			if o.Stored {
				dropped = appendKeys(dropped, o.Env, o.Slot, o.Schedule)
			}
			continue
		case !o.Stored:
			added = append(added, o)
		case o.Revised:
			revised = append(revised, o)
		default:
			advanced = append(advanced, o)
		}
		if o.NextAt != 0 && !o.Parked {
			tx.wake(core.Ref{Env: o.Env, Key: o.Endpoint}, o.NextAt)
		}
		if o.Deadline != 0 {
			tx.wake(DeadlineLane, o.Deadline)
		}
	}
	// Deletes go first: a new rule may plan the very time that the old one had.
	occurrences.remove(tx.conn, dropped)
	occurrences.update(tx.conn, revised...)
	occurrenceProgress.update(tx.conn, advanced...)
	assumedOccurrences.update(tx.conn, assumed...)
	occurrences.insert(tx.conn, added...)
}
