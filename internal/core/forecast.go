package core

import (
	"cmp"
	"slices"
	"sort"

	"github.com/bide-dev/bide/model"
)

const maxBuckets = 10_000

// Window is [From, To) cut into buckets. The last may be short.
type Window struct {
	From, To, Bucket Millis
	Endpoint         Key
}

// ParseWindow checks a window, which by default is the day ahead or else the day behind.
func ParseWindow(in *model.WindowQuery, now Millis, ahead bool) (Window, error) {
	var c Checker
	w := Window{
		From: c.Instant("query.from", in.From), To: c.Instant("query.to", in.To),
		Bucket:   Millis(c.Number("query.bucketSeconds", in.BucketSeconds, 3600, 1, MaxSeconds)) * Second,
		Endpoint: c.ID("query.endpoint", EndpointID, in.Endpoint),
	}
	if ahead {
		w.From = cmp.Or(w.From, now)
		w.To = cmp.Or(w.To, w.From+Day)
	} else {
		w.To = cmp.Or(w.To, now+1)
		w.From = cmp.Or(w.From, w.To-Day)
	}
	switch {
	case w.To <= w.From:
		c.Note(Invalid("query.to", "must be after from"))
	case w.To-w.From > 366*Day:
		c.Note(Invalid("query.to", "must be within a year of from"))
	case w.Len() > maxBuckets:
		c.Note(Invalid("query.bucketSeconds", "makes more than %d buckets; raise it, or shorten the window", maxBuckets))
	}
	return w, c.Err
}

// Len is the number of buckets.
func (w Window) Len() int { return int((w.To - w.From + w.Bucket - 1) / w.Bucket) }

// Start is where bucket i begins, or To for the one after the last.
func (w Window) Start(i int) Millis { return min(w.From+Millis(i)*w.Bucket, w.To) }

// Index is the bucket of an instant in the window.
func (w Window) Index(t Millis) int { return int((t - w.From) / w.Bucket) }

// Forecast counts the runs of recurring schedules that are not stored yet.
type Forecast struct {
	Window
	Counts []int64
	// alike counts schedules by their part of the window. Most share it, and are worked out once.
	alike map[shiftedSpan]int64
}

type shiftedSpan struct {
	Span
	offset Millis
}

// NewForecast starts a count at zero.
func NewForecast(w Window) *Forecast {
	return &Forecast{Window: w, Counts: make([]int64, w.Len()), alike: map[shiftedSpan]int64{}}
}

// Add counts a schedule's runs after its head.
func (f *Forecast) Add(s *Schedule) {
	if !s.HasHead || s.Status != Active {
		return
	}
	head, offset := s.Current.Time(), s.offset()
	after, upTo := max(head, f.From-1-offset), f.To-1-offset
	if left := s.Rule.MaxRuns - s.Runs - 1; s.Rule.MaxRuns != 0 && s.count(head, upTo) > left {
		upTo = head + Millis(sort.Search(int(upTo-head), func(n int) bool { return s.count(head, head+Millis(n)) >= left }))
	}
	for p := range s.spans(after, upTo) {
		f.alike[shiftedSpan{p, offset}]++
	}
	for _, t := range s.Excluded {
		for p := range s.spans(max(after, t-1), min(upTo, t)) {
			f.Counts[f.Index(t+offset)] -= p.Series().Count(p.After, p.UpTo)
		}
	}
}

// View finishes the count.
func (f *Forecast) View() *model.Forecast {
	bounds, counts := make([]int64, f.Len()+1), make([]int64, f.Len())
	total := slices.Clone(f.Counts)
	for p, schedules := range f.alike {
		for i := range bounds {
			bounds[i] = min(max(f.Start(i)-1-p.offset, p.After), p.UpTo)
		}
		p.Series().CountEach(bounds, counts)
		for i, n := range counts {
			total[i] += n * schedules
		}
	}
	view := &model.Forecast{Buckets: make([]model.ForecastBucket, len(total))}
	for i, n := range total {
		view.Buckets[i] = model.ForecastBucket{Start: TimeOf(f.Start(i)), Count: int(n)}
	}
	return view
}
