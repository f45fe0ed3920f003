package core

import (
	"cmp"

	"github.com/bide-dev/bide/model"
)

// Preview gives a trigger's next times, as if its schedule were created at in.After.
func Preview(in *model.PreviewInput, now Millis) (*model.Preview, error) {
	var c Checker
	d := c.trigger(&in.Trigger)
	count := c.Number("body.count", in.Count, 5, 1, 1000)
	zone, _ := ParseZone(in.TimeZone) // The trigger has checked it.
	after, err := OptionalInstant("body.after", in.After, zone)
	if c.Note(err); c.Err != nil {
		return nil, c.Err
	}
	now = cmp.Or(after, now)
	if d.Rule == nil {
		at, err := d.instant(now)
		if err != nil {
			return nil, err
		}
		return &model.Preview{Next: []model.Time{TimeOf(at)}, Description: "Once, at " + TimeOf(at).String()}, nil
	}
	d.Rule.Jitter = 0
	s := &Schedule{Spec: Spec{Options: d.Options}}
	s.begin(now)
	preview := &model.Preview{Description: s.present().Series().Describe()}
	count = min(count, cmp.Or(d.Rule.MaxRuns, count))
	for t, ok := s.next(after); ok && len(preview.Next) < count; t, ok = s.next(t) {
		preview.Next = append(preview.Next, TimeOf(t))
	}
	return preview, nil
}
