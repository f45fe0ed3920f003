package core

import "slices"

// maxSignOuts bounds a key's row.
const maxSignOuts = 100

// SignOuts lists a key's dashboard sessions that have been ended, in order.
// A session goes by the Unix nanosecond at which it began.
type SignOuts []int64

// Ended reports whether a session is over. A full list has dropped its oldest, so it ends every session before it.
func (s SignOuts) Ended(session int64) bool {
	at, listed := slices.BinarySearch(s, session)
	return listed || (at == 0 && len(s) == maxSignOuts)
}

// With returns the list with one more session ended.
func (s SignOuts) With(session int64) SignOuts {
	if s.Ended(session) {
		return s
	}
	all := slices.Sorted(slices.Values(append(slices.Clip(s), session)))
	return all[max(len(all)-maxSignOuts, 0):]
}
