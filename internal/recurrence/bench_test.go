package recurrence_test

import (
	"fmt"
	"testing"

	"github.com/bide-dev/bide/internal/recurrence"
)

const benchNow, hour = 1_800_000_000_000, 3_600_000

func BenchmarkLookUpAndNext(b *testing.B) {
	for b.Loop() {
		series, _ := recurrence.Cron("0 9 * * 1-5", "Europe/Berlin")
		series.Next(benchNow)
	}
}

func BenchmarkCountAYearOfSeconds(b *testing.B) {
	series := mustCron(b, "* * * * * *", "Europe/Berlin")
	for b.Loop() {
		series.Count(benchNow, benchNow+365*24*hour)
	}
}

// One operation is a day's forecast by the hour for 50,000 schedules.
func BenchmarkForecast(b *testing.B) {
	var all []recurrence.Series
	for i := range 1000 {
		for _, zone := range awkwardZones[:20] {
			all = append(all, mustCron(b, fmt.Sprintf("%d/15 %d-23 * * *", i%60, i/60), zone))
		}
	}
	bounds, counts := make([]int64, 25), make([]int64, 24)
	for i := range bounds {
		bounds[i] = benchNow + int64(i)*hour
	}
	for b.Loop() {
		for i := range 50_000 {
			all[i%len(all)].CountEach(bounds, counts)
		}
	}
}
