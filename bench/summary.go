package main

import (
	"cmp"
	"slices"
)

// mediansOf folds the runs of each row into one. Faults are added up and any
// failure is kept, so that a median hides neither.
func mediansOf(results []result) []result {
	var order [][2]string
	runs := map[[2]string][]result{}
	for _, r := range results {
		key := [2]string{r.Scenario, r.Target}
		if runs[key] == nil {
			order = append(order, key)
		}
		runs[key] = append(runs[key], r)
	}
	medians := make([]result, len(order))
	for i, key := range order {
		medians[i] = fold(runs[key])
	}
	return medians
}

func fold(runs []result) result {
	median := func(of func(result) float64) float64 {
		values := make([]float64, len(runs))
		for i, r := range runs {
			values[i] = of(r)
		}
		slices.Sort(values)
		return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
	}
	m := result{
		Target: runs[0].Target, Scenario: runs[0].Scenario, Plain: runs[0].Plain, Runs: len(runs), Figures: map[string]float64{},
		N:         int(median(func(r result) float64 { return float64(r.N) })),
		PerSec:    median(func(r result) float64 { return r.PerSec }),
		CPUMicros: median(func(r result) float64 { return r.CPUMicros }),
		PeakPSSMB: median(func(r result) float64 { return r.PeakPSSMB }),
		spread: spread{
			P50: median(func(r result) float64 { return r.P50 }),
			P99: median(func(r result) float64 { return r.P99 }),
			Max: median(func(r result) float64 { return r.Max }),
		},
	}
	for name := range runs[0].Figures {
		m.Figures[name] = median(func(r result) float64 { return r.Figures[name] })
	}
	for _, r := range runs {
		m.Lost += r.Lost
		m.Duplicated += r.Duplicated
		m.Early += r.Early
		m.Invalid += r.Invalid
		m.Refused += r.Refused
		m.CreatedLate += r.CreatedLate
		m.FirstRefusal, m.Failure = cmp.Or(m.FirstRefusal, r.FirstRefusal), cmp.Or(m.Failure, r.Failure)
	}
	return m
}

// metrics are the figures that are compared. One that a row did not measure is 0.
var metrics = []struct {
	name           string
	higherIsBetter bool
	of             func(result) float64
}{
	{"rate", true, func(r result) float64 { return r.PerSec }},
	{"p50", false, func(r result) float64 { return r.P50 }},
	{"p99", false, func(r result) float64 { return r.P99 }},
	{"cpu", false, func(r result) float64 { return r.CPUMicros }},
	{"memory", false, func(r result) float64 { return r.PeakPSSMB }},
	{"disk", false, func(r result) float64 { return r.Figures["diskMB"] }},
}

const bestPeer = "best peer"

// A comparison sets one of Bide's rows against the best peer's, or against its own plain row.
type comparison struct {
	Scenario string           `json:"scenario"`
	Target   string           `json:"target"`
	Against  string           `json:"against"`
	Ratios   map[string]ratio `json:"ratios"`
}

type ratio struct {
	Value float64 `json:"value"`
	Peer  string  `json:"peer,omitempty"`
}

// compare takes the best durable peer figure by figure. Bide on PostgreSQL is
// set against the peers on PostgreSQL.
func compare(rows []result) (comparisons []comparison) {
	rows = slices.DeleteFunc(slices.Clone(rows), func(r result) bool { return r.Failure != "" })
	for _, r := range rows {
		own, _ := targetOf(r.Target)
		if !onBide(own) {
			continue
		}
		var peers, plain []result
		for _, other := range rows {
			t, _ := targetOf(other.Target)
			if other.Scenario == r.Scenario && !onBide(t) && !t.reference && (t.postgres || !own.postgres) {
				peers = append(peers, other)
			} else if other.Scenario == r.Plain && other.Target == r.Target {
				plain = append(plain, other)
			}
		}
		if len(peers) > 0 {
			comparisons = append(comparisons, comparison{r.Scenario, r.Target, bestPeer, ratiosToBest(r, peers)})
		}
		if len(plain) > 0 {
			comparisons = append(comparisons, comparison{r.Scenario, r.Target, r.Plain, ratiosToBest(r, plain)})
		}
	}
	return comparisons
}

func ratiosToBest(r result, others []result) map[string]ratio {
	ratios := map[string]ratio{}
	for _, m := range metrics {
		for _, other := range others {
			if m.of(r) == 0 || m.of(other) == 0 {
				continue
			}
			next := ratio{Value: m.of(r) / m.of(other)}
			if other.Target != r.Target {
				next.Peer = other.Target
			}
			// The best peer is the one that flatters Bide least.
			if kept, ok := ratios[m.name]; !ok || (next.Value < kept.Value) == m.higherIsBetter {
				ratios[m.name] = next
			}
		}
	}
	return ratios
}
