package main

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"time"
)

type result struct {
	Target   string  `json:"target"`
	Scenario string  `json:"scenario"`
	N        int     `json:"n"`
	PerSec   float64 `json:"perSec"`
	spread           // accept: request latency; otherwise lateness

	CPUMicros float64 `json:"cpuMicrosPerItem"`
	PeakPSSMB float64 `json:"peakPssMB"`

	Lost         int64  `json:"lost"` // accepted, but not seen by the cut-off
	Duplicated   int64  `json:"duplicated"`
	Early        int64  `json:"early"`
	Invalid      int64  `json:"invalid"`     // bad signature or body
	Refused      int64  `json:"refused"`     // creates that were not accepted
	CreatedLate  int64  `json:"createdLate"` // accepted only after their due time
	FirstRefusal string `json:"firstRefusal,omitempty"`
	Failure      string `json:"failure,omitempty"`
}

type spread struct {
	P50 float64 `json:"p50Ms"`
	P99 float64 `json:"p99Ms"`
	Max float64 `json:"maxMs"`
}

func spreadOf(samples []time.Duration) spread {
	if len(samples) == 0 {
		return spread{}
	}
	slices.Sort(samples)
	at := func(percent int) float64 {
		return float64(samples[(len(samples)-1)*percent/100].Microseconds()) / 1000
	}
	return spread{at(50), at(99), at(100)}
}

func printHeader(disk spread) {
	if *jsonFlag {
		_ = json.NewEncoder(os.Stdout).Encode(map[string]spread{"fdatasync": disk})
		return
	}
	fmt.Printf("4 KiB append + fdatasync: p50 %.2f ms, p99 %.2f ms, max %.0f ms\n\n", disk.P50, disk.P99, disk.Max)
	fmt.Printf("%-9s %7s %7s %8s %8s %8s %7s %6s %5s %4s %5s  %s\n",
		"scenario", "n", "per s", "p50 ms", "p99 ms", "max ms", "CPU µs", "PSS MB", "lost", "dup", "early", "target")
}

func printResult(r result) {
	if *jsonFlag {
		_ = json.NewEncoder(os.Stdout).Encode(r)
		return
	}
	if r.Failure != "" {
		fmt.Printf("%-9s %s FAILED: %s\n", r.Scenario, r.Target, r.Failure)
	} else {
		fmt.Printf("%-9s %7d %7.0f %8.1f %8.1f %8.1f %7.0f %6.0f %5d %4d %5d  %s\n",
			r.Scenario, r.N, r.PerSec, r.P50, r.P99, r.Max, r.CPUMicros, r.PeakPSSMB, r.Lost, r.Duplicated, r.Early, r.Target)
	}
	if r.Invalid+r.Refused+r.CreatedLate > 0 {
		fmt.Printf("  ! %d invalid callbacks, %d created late, %d creates refused %s\n", r.Invalid, r.CreatedLate, r.Refused, r.FirstRefusal)
	}
}
