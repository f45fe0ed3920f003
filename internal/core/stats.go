package core

import (
	"maps"
	"math/bits"
	"slices"

	"github.com/bide-dev/bide/model"
)

// Stats sums up attempts by bucket, in memory that does not grow with their number.
type Stats struct {
	Window
	buckets []statsBucket
}

type statsBucket struct {
	outcomes [3]int
	// lateness counts first attempts by their lateness cut to five significant bits.
	lateness map[Millis]int
	first    int
	latest   Millis
}

// NewStats starts a sum at zero.
func NewStats(w Window) *Stats { return &Stats{Window: w, buckets: make([]statsBucket, w.Len())} }

// Add counts an attempt that was recorded in the window.
func (s *Stats) Add(recorded Key, outcome Outcome, lateness Millis) {
	b := &s.buckets[s.Index(recorded.Time())]
	b.outcomes[outcome]++
	if lateness < 0 {
		return
	}
	if b.lateness == nil {
		b.lateness = map[Millis]int{}
	}
	dropped := max(bits.Len64(uint64(lateness))-5, 0)
	b.lateness[lateness>>dropped<<dropped]++
	b.first++
	b.latest = max(b.latest, lateness)
}

// View finishes the sum.
func (s *Stats) View() []model.StatsBucket {
	views := make([]model.StatsBucket, len(s.buckets))
	for i, b := range s.buckets {
		views[i] = model.StatsBucket{
			Start:     TimeOf(s.Start(i)),
			Succeeded: b.outcomes[SucceededAttempt], Failed: b.outcomes[FailedAttempt], Ambiguous: b.outcomes[AmbiguousAttempt],
		}
		if b.first > 0 {
			views[i].LatenessP50Ms, views[i].LatenessP99Ms, views[i].LatenessMaxMs = b.percentile(50), b.percentile(99), new(int(b.latest))
		}
	}
	return views
}

func (b *statsBucket) percentile(p int) *int {
	rank := (b.first*p + 99) / 100
	for _, lateness := range slices.Sorted(maps.Keys(b.lateness)) {
		if rank -= b.lateness[lateness]; rank <= 0 {
			return new(int(lateness))
		}
	}
	return nil
}
