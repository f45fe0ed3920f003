package main

import (
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"math"
	"os"
	"slices"
	"text/tabwriter"
	"time"
)

// A result is one row of the report.
type result struct {
	Target   string  `json:"target"`
	Scenario string  `json:"scenario"`
	Plain    string  `json:"plain,omitempty"` // the row that this one varies
	Runs     int     `json:"runs,omitempty"`  // set in a row of medians
	N        int     `json:"n"`
	PerSec   float64 `json:"perSec"`
	spread           // of request latency, or of lateness

	CPUMicros float64            `json:"cpuMicrosPerItem"`
	PeakPSSMB float64            `json:"peakPssMB"`
	Figures   map[string]float64 `json:"figures,omitempty"` // particular to the scenario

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

func printJSON(value any) {
	if err := json.NewEncoder(os.Stdout).Encode(value); err != nil {
		log.Print(err)
	}
}

func printHeader(disk spread) {
	if *jsonFlag {
		printJSON(map[string]spread{"fdatasync": disk})
		return
	}
	if *scaleFlag != 1 {
		fmt.Printf("Sizes are %g times what the rows' names say.\n", *scaleFlag)
	}
	fmt.Printf("4 KiB append + fdatasync: p50 %.2f ms, p99 %.2f ms, max %.0f ms\n\n", disk.P50, disk.P99, disk.Max)
	printColumns()
}

func printColumns() {
	fmt.Printf("%-30s %8s %7s %8s %8s %8s %7s %6s %5s %4s %5s  %s\n",
		"scenario", "n", "per s", "p50 ms", "p99 ms", "max ms", "CPU µs", "PSS MB", "lost", "dup", "early", "target")
}

func printResult(r result) {
	if *jsonFlag {
		printJSON(r)
		return
	}
	if r.Failure != "" {
		fmt.Printf("%-30s %s FAILED: %s\n", r.Scenario, r.Target, r.Failure)
	} else {
		fmt.Printf("%-30s %8d %7.0f %8.1f %8.1f %8.1f %7.0f %6.0f %5d %4d %5d  %s",
			r.Scenario, r.N, r.PerSec, r.P50, r.P99, r.Max, r.CPUMicros, r.PeakPSSMB, r.Lost, r.Duplicated, r.Early, r.Target)
		for _, name := range slices.Sorted(maps.Keys(r.Figures)) {
			fmt.Printf("  %s=%.10g", name, math.Round(r.Figures[name]*100)/100)
		}
		fmt.Println()
	}
	if r.Invalid+r.Refused+r.CreatedLate > 0 {
		fmt.Printf("  ! %d invalid callbacks, %d created late, %d creates refused %s\n", r.Invalid, r.CreatedLate, r.Refused, r.FirstRefusal)
	}
}

// printSummary closes the report with the medians, if there were several runs, and Bide's ratios.
func printSummary(medians []result) {
	if *runsFlag > 1 {
		if !*jsonFlag {
			fmt.Printf("\nMedians of %d runs; faults are added up.\n\n", *runsFlag)
			printColumns()
		}
		for _, r := range medians {
			printResult(r)
		}
	}
	comparisons := compare(medians)
	if *jsonFlag {
		for _, c := range comparisons {
			printJSON(c)
		}
	} else if len(comparisons) > 0 {
		printComparisons(comparisons)
	}
}

func printComparisons(comparisons []comparison) {
	fmt.Print("\nBide's figure divided by the other. Above 1 is better for the rate, below 1 for the rest.\n\n")
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "scenario\ttarget\tagainst")
	for _, m := range metrics {
		fmt.Fprint(table, "\t", m.name)
	}
	for _, c := range comparisons {
		fmt.Fprintf(table, "\n%s\t%s\t%s", c.Scenario, c.Target, c.Against)
		for _, m := range metrics {
			if r, ok := c.Ratios[m.name]; ok {
				fmt.Fprintf(table, "\t%.2f %s", r.Value, r.Peer)
			} else {
				fmt.Fprint(table, "\t-")
			}
		}
	}
	fmt.Fprintln(table)
	table.Flush()
}
