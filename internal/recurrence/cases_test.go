package recurrence_test

import (
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/bide-dev/bide/internal/recurrence"
)

func TestCases(t *testing.T) {
	table, err := os.ReadFile("testdata/cron.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(table)) {
		var row struct {
			Cron, TimeZone string
			After          time.Time
			Next           []time.Time
			Error          bool
		}
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			t.Fatal(err)
		}
		t.Run(row.Cron+" in "+row.TimeZone, func(t *testing.T) {
			series, err := recurrence.Cron(row.Cron, row.TimeZone)
			if _, refused := errors.AsType[*recurrence.Error](err); refused != row.Error {
				t.Fatalf("error = %v, want a refusal: %v", err, row.Error)
			}
			at := row.After.UnixMilli()
			for i, want := range row.Next {
				if at, _ = series.Next(at); at != want.UnixMilli() {
					t.Fatalf("run %d is at %v, want %v", i, time.UnixMilli(at).UTC(), want)
				}
				if last, _ := series.Last(at); last != at {
					t.Errorf("Last(%v) = %v", want, time.UnixMilli(last).UTC())
				}
				if n := series.Count(row.After.UnixMilli(), at); n != int64(i+1) {
					t.Errorf("Count up to %v = %d, want %d", want, n, i+1)
				}
			}
		})
	}
}
