package core

import "strings"

// Kind is the prefix of an id. The 26 characters after it spell two keys, so
// finding a row by its id takes no index.
type Kind string

// The kinds of id.
const (
	OrganizationID Kind = "org_"
	ProjectID      Kind = "prj_"
	EnvironmentID  Kind = "env_"
	APIKeyID       Kind = "key_"
	EndpointID     Kind = "ep_"
	ScheduleID     Kind = "sch_"
	OccurrenceID   Kind = "occ_"
	DeliveryID     Kind = "dlv_"
	RequestID      Kind = "req_"
	CursorID       Kind = "cur_"
)

const (
	alphabet = "0123456789abcdefghjkmnpqrstvwxyz"
	keyChars = 13
)

// Pair writes the id made of two keys.
func (kind Kind) Pair(first, second Key) string {
	var buffer [4 + 2*keyChars]byte
	id := append(buffer[:0], kind...)
	for _, k := range [...]Key{first, second} {
		for shift := 5 * (keyChars - 1); shift >= 0; shift -= 5 {
			id = append(id, alphabet[k>>shift&31])
		}
	}
	return string(id)
}

// ParsePair reads what Pair wrote.
func (kind Kind) ParsePair(id string) (first, second Key, ok bool) {
	text, ok := strings.CutPrefix(id, string(kind))
	if !ok || len(text) != 2*keyChars {
		return 0, 0, false
	}
	var keys [2]Key
	for i := range len(text) {
		digit := strings.IndexByte(alphabet, text[i])
		if digit < 0 || (i%keyChars == 0 && digit > 7) {
			return 0, 0, false
		}
		keys[i/keyChars] = keys[i/keyChars]<<5 | Key(digit)
	}
	return keys[0], keys[1], true
}

// Of writes the id of one key. Its second half is a check, so that a mistyped id finds nothing.
func (kind Kind) Of(k Key) string { return kind.Pair(k, scramble(k)) }

// Parse reads what Of wrote. It returns 0, which no row has, for anything else.
func (kind Kind) Parse(id string) Key {
	if k, check, ok := kind.ParsePair(id); ok && check == scramble(k) {
		return k
	}
	return 0
}

// Field reads an id that a request gave in a field, which may be empty.
func (kind Kind) Field(location, id string) (Key, error) {
	if id == "" {
		return 0, nil
	}
	if _, _, ok := kind.ParsePair(id); !ok {
		return 0, Invalid(location, "must be an id: %s and 26 more characters", kind)
	}
	if k := kind.Parse(id); k != 0 {
		return k, nil
	}
	return MaxKey, nil // Well formed, and matches nothing.
}

// Ref finds a row within its environment.
type Ref struct{ Env, Key Key }

// RunRef finds an occurrence. Slot is the key of its nominal time if it is a
// recurring schedule's planned run, the schedule's own key if that was created as
// a one-shot, and otherwise one issued when it was made.
type RunRef struct{ Env, Slot, Schedule Key }

// ID is the occurrence's id.
func (r RunRef) ID() string { return OccurrenceID.Pair(r.Slot, r.Schedule) }

// Owner finds the occurrence's schedule.
func (r RunRef) Owner() Ref { return Ref{r.Env, r.Schedule} }
