package dashboard

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/bide-dev/bide/model"
)

// span is a choice of how far the timeline looks.
type span struct {
	Name                string
	back, ahead, bucket time.Duration
	// The axis has labels in this layout.
	layout     string
	labelEvery time.Duration
}

const day = 24 * time.Hour

var spans = []span{
	{"1h", time.Hour, 30 * time.Minute, time.Minute, "15:04", 15 * time.Minute},
	{"24h", day, 12 * time.Hour, 30 * time.Minute, "15:04", 6 * time.Hour},
	{"7d", 7 * day, 3 * day, 3 * time.Hour, "Jan 2", 2 * day},
	{"30d", 30 * day, 14 * day, 12 * time.Hour, "Jan 2", 7 * day},
}

func (v *visit) span() span {
	for _, s := range spans {
		if s.Name == v.Param("span") {
			return s
		}
	}
	return spans[1]
}

// timeline is a chart. Its positions are percentages, so that it fits any width.
type timeline struct {
	Columns      []column
	Ticks        []tick
	Width, Now   float64
	Top, LateTop int
	Back, Ahead  string
	Backlog      model.Backlog

	Succeeded, Failed, Planned int
	// Lateness is the highest 99th percentile of any column, and nil if nothing was sent.
	Lateness *int
}

type column struct {
	X            float64
	When, Counts string
	Lateness     string
	Bars, Late   []bar
}

type bar struct {
	Class     string
	Y, Height float64
}

type tick struct {
	X     float64
	Label string
}

func showTimeline(v *visit) {
	s := v.span()
	// Buckets begin on the visitor's round hours, and the one that holds now has both outcomes and a forecast.
	_, seconds := v.Now.Zone()
	offset := time.Duration(seconds) * time.Second
	present := v.Now.Add(offset).Truncate(s.bucket).Add(-offset)
	window := func(from, to time.Time) []string {
		return []string{"from", instant(from), "to", instant(to), "bucketSeconds", strconv.Itoa(int(s.bucket.Seconds())), "endpoint", v.Param("endpoint")}
	}
	from := present.Add(s.bucket - s.back)
	stats := read[model.Stats](v, "stats.read", where(window(from, present.Add(s.bucket))...))
	forecast := read[model.Forecast](v, "forecast.read", where(window(present, present.Add(s.ahead))...))
	if v.failure != nil {
		v.refuse(v.failure)
		return
	}
	t := draw(s, from, stats.Buckets, forecast.Buckets)
	t.Now, t.Backlog = round(t.Width*float64(v.Now.Sub(from))/float64(s.bucket)), stats.Backlog
	for i := range t.Columns {
		start := from.Add(time.Duration(i) * s.bucket)
		if s.bucket <= time.Hour { // Across a change of the clocks, longer buckets miss midnight and would get no label.
			_, seconds = start.Zone()
		}
		if wall := start.Add(time.Duration(seconds) * time.Second); wall.Truncate(s.labelEvery).Equal(wall) && i > 1 && i < len(t.Columns)-1 {
			t.Ticks = append(t.Ticks, tick{t.Columns[i].X, wall.UTC().Format(s.layout)})
		}
	}
	v.render("timeline", "", t)
}

func draw(s span, from time.Time, behind []model.StatsBucket, ahead []model.ForecastBucket) *timeline {
	buckets := slices.Concat(behind, make([]model.StatsBucket, len(ahead)-1))
	planned := make([]int, len(buckets))
	for i, b := range ahead {
		planned[len(buckets)-len(ahead)+i] = b.Count
	}
	t := &timeline{Width: 100 / float64(len(buckets)), Back: roughly(s.back), Ahead: roughly(s.ahead)}
	for i, b := range buckets {
		t.Succeeded, t.Failed, t.Planned = t.Succeeded+b.Succeeded, t.Failed+b.Failed+b.Ambiguous, t.Planned+planned[i]
		t.Top = max(t.Top, b.Succeeded+b.Failed+b.Ambiguous+planned[i])
		if or(b.LatenessP99Ms, -1) > or(t.Lateness, -1) {
			t.Lateness = b.LatenessP99Ms
		}
	}
	t.Top, t.LateTop = roundUp(t.Top), roundUp(max(or(t.Lateness, 0), 18))
	for i, b := range buckets {
		c := column{X: round(float64(i) * t.Width), When: from.Add(time.Duration(i) * s.bucket).Format("Mon Jan 2, 15:04")}
		c.Bars = stack(t.Top, []string{"succeeded", "ambiguous", "failed", "planned"}, b.Succeeded, b.Ambiguous, b.Failed, planned[i])
		if i <= len(buckets)-len(ahead) {
			c.Counts = fmt.Sprintf("%s succeeded · %s failed · %s unconfirmed ", number(b.Succeeded), number(b.Failed), number(b.Ambiguous))
		}
		if i >= len(buckets)-len(ahead) {
			c.Counts += number(planned[i]) + " planned"
		}
		if b.LatenessP99Ms != nil {
			c.Lateness = fmt.Sprintf("median %s · p99 %s", millis(*b.LatenessP50Ms), millis(*b.LatenessP99Ms))
			// A column that was on time must differ from one in which nothing was sent.
			median := max(*b.LatenessP50Ms, 1)
			c.Late = stack(t.LateTop, []string{"median", "tail"}, median, *b.LatenessP99Ms-median)
		}
		t.Columns = append(t.Columns, c)
	}
	return t
}

// stack piles up bars from the bottom. One failure among thousands still gets a bar that can be seen.
func stack(top int, classes []string, values ...int) (bars []bar) {
	y := 100.0
	for i, value := range values {
		if value > 0 {
			height := round(max(100*float64(value)/float64(top), 1.2))
			y = round(y - height)
			bars = append(bars, bar{classes[i], y, height})
		}
	}
	return bars
}

// roundUp is the top of an axis: a round number that halves evenly.
func roundUp(n int) int {
	step := int(math.Pow10(len(strconv.Itoa(n)) - 1))
	if n < 3*step {
		step /= 5
	}
	step = max(step, 2)
	return (n/step + 1) * step
}

func round(x float64) float64 { return math.Round(x*100) / 100 }

// Half is the middle of the axis.
func (t *timeline) Half() int { return t.Top / 2 }

// BarWidth leaves a gap between columns.
func (t *timeline) BarWidth() float64 { return round(t.Width * 0.76) }
