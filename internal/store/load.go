package store

import (
	"cmp"
	"slices"

	"github.com/bide-dev/bide/internal/core"
)

// missingKeys lists the refs that have not been looked for, and notes that they
// now have. It sorts them, so that all transactions lock in one order.
func missingKeys[T any](loaded map[core.Ref]*T, refs []core.Ref) []Value {
	missing := make([]core.Ref, 0, len(refs))
	for _, ref := range refs {
		if _, ok := loaded[ref]; !ok {
			loaded[ref] = nil
			missing = append(missing, ref)
		}
	}
	slices.SortFunc(missing, func(a, b core.Ref) int { return cmp.Compare(a.Key, b.Key) })
	keys := make([]Value, 0, 2*len(missing))
	for _, ref := range missing {
		keys = appendKeys(keys, ref.Env, ref.Key)
	}
	return keys
}

// LoadSchedules reads schedules in one step, for Schedule to return.
func (tx *Tx) LoadSchedules(refs []core.Ref) {
	tx.requestSchedules(refs)
	tx.conn.Wait()
}

func (tx *Tx) requestSchedules(refs []core.Ref) {
	if len(tx.schedules) == 0 {
		tx.schedules = make(map[core.Ref]*core.Schedule, len(refs))
	}
	schedules.request(tx.conn, missingKeys(tx.schedules, refs), tx.lock(Exclusive), func(s *core.Schedule) {
		s.Stored, tx.schedules[s.Ref] = true, s
		if source := scheduleTags(s); !source.empty() {
			tx.tagged[s] = source
		}
	})
}

// Schedule returns a schedule without its data and occurrences, or nil.
func (tx *Tx) Schedule(ref core.Ref) *core.Schedule {
	if s, ok := tx.schedules[ref]; ok {
		return s
	}
	tx.LoadSchedules([]core.Ref{ref})
	return tx.schedules[ref]
}

// LoadOccurrences reads occurrences and their schedules in one step, for Occurrence to return.
func (tx *Tx) LoadOccurrences(refs []core.RunRef) {
	owners := make([]core.Ref, len(refs))
	for i, ref := range refs {
		owners[i] = ref.Owner()
	}
	tx.requestSchedules(owners)
	tx.requestOccurrences(refs)
	tx.conn.Wait()
	var heads []core.RunRef
	for _, owner := range owners {
		if s := tx.schedules[owner]; s != nil && s.MindsOverlap() {
			heads = append(heads, s.CurrentRef())
		}
	}
	tx.requestOccurrences(heads)
	tx.conn.Wait()
}

func (tx *Tx) requestOccurrences(refs []core.RunRef) {
	if len(tx.occurrences) == 0 {
		tx.occurrences = make(map[core.RunRef]*core.Occurrence, len(refs))
	}
	keys := make([]Value, 0, 3*len(refs))
	for _, ref := range refs {
		if _, ok := tx.occurrences[ref]; !ok {
			tx.occurrences[ref] = nil
			keys = appendKeys(keys, ref.Env, ref.Slot, ref.Schedule)
		}
	}
	occurrences.request(tx.conn, keys, NoLock, tx.keep)
}

func (tx *Tx) keep(o *core.Occurrence) {
	s := tx.schedules[o.Owner()]
	if s == nil {
		return // It was created between the two reads.
	}
	if o.Stored, tx.occurrences[o.RunRef] = true, o; !o.Finished() {
		s.Open = append(s.Open, o)
	}
}

// Occurrence returns a stored occurrence and its schedule, or nils.
func (tx *Tx) Occurrence(ref core.RunRef) (*core.Schedule, *core.Occurrence) {
	o, ok := tx.occurrences[ref]
	if !ok {
		tx.LoadOccurrences([]core.RunRef{ref})
		o = tx.occurrences[ref]
	}
	if o == nil {
		return nil, nil
	}
	return tx.schedules[ref.Owner()], o
}

// Current returns the occurrence that is shown with a schedule.
func (tx *Tx) Current(s *core.Schedule) *core.Occurrence {
	if o := s.Pending(); o != nil {
		return o
	}
	for _, o := range slices.Backward(tx.Occurrences) {
		if o.RunRef == s.CurrentRef() {
			return o
		}
	}
	_, o := tx.Occurrence(s.CurrentRef())
	return o
}

// LoadWhole is LoadData and LoadOpen for those of the schedules that are stored.
func (tx *Tx) LoadWhole(list ...*core.Schedule) {
	list = slices.DeleteFunc(slices.Clone(list), func(s *core.Schedule) bool {
		skip := s == nil || !s.Stored || tx.whole[s]
		tx.whole[s] = true
		return skip
	})
	tx.LoadData(list)
	tx.LoadOpen(list)
}

// Relock loads again schedules that another transaction found, and returns those that still match.
func (tx *Tx) Relock(found []*core.Schedule, match func(*core.Schedule) bool) []*core.Schedule {
	refs := make([]core.Ref, len(found))
	for i, s := range found {
		refs[i] = s.Ref
	}
	tx.LoadSchedules(refs)
	return slices.DeleteFunc(matching(refs, tx.Schedule, match), func(s *core.Schedule) bool { return s == nil })
}

// LoadOpen reads the occurrence shown with each schedule and, in a write, every
// unfinished one, which a caller's change needs.
func (tx *Tx) LoadOpen(list []*core.Schedule) {
	var current []core.RunRef
	var many [][]any
	for _, s := range list {
		current = append(current, s.CurrentRef())
		if s.History && tx.write && (s.Unfinished > 1 || !s.HasHead) {
			many = append(many, []any{s.Key, listedOpen})
		}
	}
	tx.LoadOccurrences(current)
	decode := occurrences.decoder(tx.conn, func(o *core.Occurrence) {
		if tx.occurrences[o.RunRef] == nil {
			tx.keep(o)
		}
	})
	tx.conn.Query(occurrences.selectAll+"WHERE listed <> 0 AND schedule = $1 AND listed = $2", func(_ int, row []Value) { decode(row) }, many...)
}

// LoadData reads the schedules' data.
func (tx *Tx) LoadData(list []*core.Schedule) {
	keys := make([]core.Key, len(list))
	for i, s := range list {
		keys[i] = s.Payload
	}
	data := tx.RequestPayloads(keys)
	tx.conn.Wait()
	for _, s := range list {
		s.Data = data[s.Payload]
	}
}

var payloadData = newTable("payloads", 1, func(f *fields, p *core.Payload) {
	number(f, "id", &p.Key)
	blob(f, "data", &p.Data)
})

// RequestPayloads returns a map that will have data by its key once the transaction has committed. The key 0, for null, has none.
func (tx *Tx) RequestPayloads(list []core.Key) map[core.Key][]byte {
	keys := make([]Value, 0, len(list))
	for _, k := range list {
		if k != 0 {
			keys = appendKeys(keys, k)
		}
	}
	data := make(map[core.Key][]byte, len(keys))
	payloadData.request(tx.conn, keys, NoLock, func(p *core.Payload) { data[p.Key] = p.Data })
	return data
}
