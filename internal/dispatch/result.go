package dispatch

import (
	"slices"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/store"
)

// result is an attempt's. Its lane is nil if the attempt was another process's.
type result struct {
	core.Result
	lane *lane
	// claimed holds the rows as the claim left them, until a transaction has tried them.
	claimed parcel
}

// sure reports whether the result can be recorded without reading its rows.
func (res *result) sure() bool {
	return res.claimed.schedule != nil && res.Outcome == core.SucceededAttempt && !res.AckOffered && store.Assumable(res.claimed.schedule)
}

// setAside moves sure results, if there are many, to a round of their own. The
// first of each lane stays, since recording it also writes the lane's health.
func (r *round) setAside() *round {
	if len(r.results) < worthARound || len(r.picks) == 0 {
		return nil
	}
	other, kept := &round{aside: true, results: make([]result, 0, len(r.results))}, map[*lane]bool{}
	r.results = slices.DeleteFunc(r.results, func(res result) bool {
		moves := kept[res.lane] && res.sure()
		if moves {
			other.results = append(other.results, res)
		}
		kept[res.lane] = true
		return moves
	})
	return other
}
