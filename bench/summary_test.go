package main

import (
	"reflect"
	"testing"
	"time"
)

func TestSpread(t *testing.T) {
	var samples []time.Duration
	for ms := 201; ms > 0; ms-- {
		samples = append(samples, time.Duration(ms)*time.Millisecond)
	}
	if got, want := spreadOf(samples), (spread{P50: 101, P99: 199, Max: 201}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestMedians(t *testing.T) {
	none := map[string]float64{}
	for _, row := range []struct {
		name       string
		runs, want []result
	}{
		{
			name: "each figure has its own median",
			runs: []result{
				{PerSec: 900, spread: spread{P99: 5}, Figures: map[string]float64{"diskMB": 1}},
				{PerSec: 100, spread: spread{P99: 7}, Figures: map[string]float64{"diskMB": 9}},
				{PerSec: 200, spread: spread{P99: 90}, Figures: map[string]float64{"diskMB": 8}},
			},
			want: []result{{Runs: 3, PerSec: 200, spread: spread{P99: 7}, Figures: map[string]float64{"diskMB": 8}}},
		},
		{
			name: "interleaved targets stay apart, and an even count takes the mean of the middle",
			runs: []result{{Target: "bide", PerSec: 10}, {Target: "asynq", PerSec: 1}, {Target: "bide", PerSec: 20}, {Target: "asynq", PerSec: 3}},
			want: []result{{Target: "bide", Runs: 2, PerSec: 15, Figures: none}, {Target: "asynq", Runs: 2, PerSec: 2, Figures: none}},
		},
		{
			name: "a fault in one run is not hidden",
			runs: []result{{Lost: 2}, {Lost: 1, Duplicated: 1}, {Failure: "too slow"}},
			want: []result{{Runs: 3, Lost: 3, Duplicated: 1, Failure: "too slow", Figures: none}},
		},
	} {
		t.Run(row.name, func(t *testing.T) {
			if got := mediansOf(row.runs); !reflect.DeepEqual(got, row.want) {
				t.Errorf("got %+v, want %+v", got, row.want)
			}
		})
	}
}

func TestCompare(t *testing.T) {
	burst := func(target string, perSec, p99 float64) result {
		return result{Scenario: "burst", Target: target, PerSec: perSec, spread: spread{P99: p99}}
	}
	for _, row := range []struct {
		name string
		rows []result
		want []comparison
	}{
		{
			name: "the best peer is chosen figure by figure",
			rows: []result{burst("bide", 600, 5), burst("asynq", 300, 100), burst("river-pg", 200, 20), burst("bullmq", 100, 50)},
			want: []comparison{{"burst", "bide", bestPeer, map[string]ratio{"rate": {2, "asynq"}, "p99": {0.25, "river-pg"}}}},
		},
		{
			name: "a peer that is not durable, or that failed, does not count",
			rows: []result{
				burst("bide", 600, 5), burst("floor", 900, 1), burst("asynq-everysec", 900, 1),
				{Scenario: "burst", Target: "asynq", PerSec: 1, Failure: "too slow"},
			},
		},
		{
			name: "on PostgreSQL the peers are those on PostgreSQL",
			rows: []result{burst("bide-pg", 300, 0), burst("asynq", 600, 0), burst("river-pg:batch=true", 200, 0)},
			want: []comparison{{"burst", "bide-pg", bestPeer, map[string]ratio{"rate": {1.5, "river-pg:batch=true"}}}},
		},
		{
			name: "a variant is set against the same target's plain row",
			rows: []result{burst("bide", 600, 5), burst("bide-pg", 900, 5), {Scenario: "tls", Plain: "burst", Target: "bide", PerSec: 450}},
			want: []comparison{{"tls", "bide", "burst", map[string]ratio{"rate": {Value: 0.75}}}},
		},
	} {
		t.Run(row.name, func(t *testing.T) {
			if got := compare(row.rows); !reflect.DeepEqual(got, row.want) {
				t.Errorf("got %+v, want %+v", got, row.want)
			}
		})
	}
}
