package duration

import "testing"

func TestSeconds(t *testing.T) {
	for text, want := range map[string]int{
		"30": 30, "0": 0, "30s": 30, "5m": 300, "2H": 7200, "30d": 2_592_000, "1w": 604_800, "1h30m": 5400, " 1h 30m ": 5400,
		"1.1h": 3960, "2 days": 172_800, "010s": 10,
	} {
		if got, err := Seconds(text); got != want || err != nil {
			t.Errorf("%q: got %d, %v; want %d", text, got, err, want)
		}
		if back, err := Seconds(Format(want)); back != want || err != nil {
			t.Errorf("%d is written %q, which reads as %d, %v", want, Format(want), back, err)
		}
	}
	for _, text := range []string{"", "-5m", "1M", "1 month", "1y", "500ms", "1.5s", "1h30", "1,5h", "1:30", "m", "999999999999w"} {
		if got, err := Seconds(text); err == nil {
			t.Errorf("%q was read as %d", text, got)
		}
	}
}
