package recurrence_test

import (
	"math"
	"slices"
	"testing"

	"github.com/bide-dev/bide/internal/recurrence"
)

func TestEveryNeverDrifts(t *testing.T) {
	const first, step = 1_800_000_000_123, 60_000
	series := recurrence.Every(first, 60)
	for _, n := range []int64{0, 1, 2, 1_000_000} {
		want := first + n*step
		for _, late := range []int64{0, 1, step - 1} {
			next, _ := series.Next(want - step + late)
			last, _ := series.Last(want + late)
			if count := series.Count(0, want+late); next != want || last != want || count != n+1 {
				t.Errorf("run %d, %d ms late: Next = %d, Last = %d, Count = %d; want %d", n, late, next, last, count, want)
			}
		}
	}
}

func TestEveryAtItsEdges(t *testing.T) {
	series := recurrence.Every(5000, 1)
	if at, ok := series.Last(4999); ok {
		t.Errorf("Last before the first = %d", at)
	}
	if at, _ := series.Next(math.MinInt64); at != 5000 {
		t.Errorf("Next from long before = %d", at)
	}
	if at, ok := recurrence.Every(5000, math.MaxInt64).Next(5000); ok {
		t.Errorf("an endless interval runs again at %d", at)
	}
	if n := series.Count(9000, 6000); n != 0 {
		t.Errorf("Count of a reversed range = %d", n)
	}
	got := make([]int64, 3)
	if series.CountEach([]int64{0, 4999, 5000, 8500}, got); !slices.Equal(got, []int64{0, 1, 3}) {
		t.Errorf("CountEach = %v", got)
	}
}

func TestDescribeEvery(t *testing.T) {
	for seconds, want := range map[int64]string{
		1:     "Every second",
		90:    "Every 1 minute and 30 seconds",
		300:   "Every 5 minutes",
		86400: "Every day",
		93605: "Every 1 day, 2 hours and 5 seconds",
	} {
		if got := recurrence.Every(0, seconds).Describe(); got != want {
			t.Errorf("%d seconds is described as %q, want %q", seconds, got, want)
		}
	}
}
