package core

// Row is what a store needs to know to write a schedule or an occurrence.
type Row struct {
	// Stored is set if the store holds the row.
	Stored bool
	// Assumed is set if the row was remembered and not read, so that its write must check it.
	Assumed bool
	// Dirty is set while the row is in one of a Turn's lists.
	Dirty bool
	// Revised is set if more than its progress has changed.
	Revised bool
	// Dropped is set if it is to be removed.
	Dropped bool
}

// Payload is one version of a schedule's data.
type Payload struct {
	Key, Schedule Key
	Data          []byte
}

// Turn makes the decisions of one transaction and lists what they changed. A
// method that refuses has changed nothing, so refusals can share a transaction.
type Turn struct {
	Now  Millis
	Keys *Keys
	Changes
}

// Changes is what a store has yet to write.
type Changes struct {
	Schedules   []*Schedule
	Occurrences []*Occurrence
	Attempts    []*Attempt
	Payloads    []Payload
	// Retired payloads have been replaced but are still some occurrence's; Unused ones are nobody's.
	Retired, Unused []Key
	// Events are for the environments that take alerts.
	Events []Event
	// Verdicts are for CountStreak.
	Verdicts []Verdict
}

// NewKey issues a key.
func (t *Turn) NewKey() Key { return t.Keys.Next(t.Now) }

// advance records a change to a schedule's progress.
func (t *Turn) advance(s *Schedule) {
	if !s.Dirty {
		s.Dirty = true
		t.Schedules = append(t.Schedules, s)
	}
}

// revise records any change to a schedule.
func (t *Turn) revise(s *Schedule) {
	s.Revised = true
	t.advance(s)
}

// amend records a caller's change to a schedule.
func (t *Turn) amend(s *Schedule) {
	s.Version++
	s.UpdatedAt = t.Now
	t.revise(s)
}

func (t *Turn) save(o *Occurrence) {
	if !o.Dirty {
		o.Dirty = true
		t.Occurrences = append(t.Occurrences, o)
	}
}
