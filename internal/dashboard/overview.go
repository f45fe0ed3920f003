package dashboard

import (
	"time"

	"github.com/bide-dev/bide/model"
)

// attentionSize is where the counts of what needs attention stop.
const attentionSize = 50

func showOverview(v *visit) {
	if !v.Can("stats.read") {
		switch {
		case v.Can("endpoints.list"):
			v.redirect("/endpoints")
		case v.Can("schedules.create"):
			v.redirect("/schedules/new")
		default:
			v.redirect("/endpoints/new")
		}
		return
	}
	page := data{"Spans": spans, "Span": v.span()}
	if first := list[model.Schedule](v, "schedules.list", where(), 1); len(first.Items) == 0 && first.NextCursor == nil {
		v.render("welcome", "Overview", nil)
		return
	}
	page["Latest"] = v.findOccurrences(model.OccurrenceFilter{FinishedUntil: instant(v.Now)}, "", 6)
	page["Concerns"] = v.concerns()
	v.render("overview", "Overview", page)
}

// concern is something that needs attention.
type concern struct{ Tone, Text, Detail, Link string }

func (v *visit) concerns() (concerns []concern) {
	if v.Can("endpoints.list") {
		for _, e := range list[model.Endpoint](v, "endpoints.list", where("health", model.Down), 3).Items {
			concerns = append(concerns, concern{"bad", endpointName(e) + " is down", "Its callbacks wait while Bide probes it.", "/endpoints/" + e.ID})
		}
	}
	since := v.Now.Add(-24 * time.Hour)
	for _, kind := range []struct {
		filter           model.OccurrenceFilter
		tone, text, from string
	}{
		{model.OccurrenceFilter{State: model.TerminalFailed, FinishedSince: instant(since)}, "bad", " failed in the last 24 hours", since.Format(wallLayout)},
		{model.OccurrenceFilter{State: model.RetryWait}, "warn", " to be retried", ""},
		{model.OccurrenceFilter{State: model.Ambiguous}, "warn", " not confirmed", ""},
	} {
		found := v.findOccurrences(kind.filter, "", attentionSize)
		if len(found.Items) == 0 {
			continue
		}
		text := count(len(found.Items), "callback") + kind.text
		if found.NextCursor != nil {
			text = "At least " + text
		}
		link := "/failures?" + with(nil, "state", kind.filter.State, "since", kind.from).Encode()
		concerns = append(concerns, concern{kind.tone, text, "Latest: " + v.Cause(found.Items[0]), link})
	}
	if v.Can("endpoints.list") {
		for _, e := range list[model.Endpoint](v, "endpoints.list", where("status", model.Paused), 3).Items {
			concerns = append(concerns, concern{"plain", endpointName(e) + " is paused", "Its callbacks wait until it is resumed.", "/endpoints/" + e.ID})
		}
	}
	return concerns
}
