package dashboard

import (
	"slices"
	"strconv"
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
	if first := list[model.Schedule](v, "schedules.list", where(), 1); len(first.Items) == 0 && first.NextCursor == nil {
		v.render("welcome", "Overview", nil)
		return
	}
	v.render("overview", "Overview", data{"Spans": spans, "Span": v.span(), "Concerns": v.concerns()})
}

// showLatest lists the last few attempts. The feed runs oldest first, so it
// searches for a time that has enough attempts after it, but less than a page.
func showLatest(v *visit) {
	const wanted, page = 5, 100
	var found []model.Attempt
	var tooShort, tooLong time.Duration
	for age := time.Second; age < 400*day && v.failure == nil; {
		items := read[model.Feed](v, "attempts.feed", where("after", instant(v.Now.Add(-age)), "limit", strconv.Itoa(page))).Items
		if len(items) == page {
			found, tooLong = items, age
		} else if len(items) >= wanted {
			found = items
			break
		} else if tooShort = age; tooLong == 0 {
			found = items
		}
		if tooLong == 0 {
			age *= 8
		} else if age = (tooShort + tooLong) / 2; tooLong-tooShort <= time.Millisecond {
			break
		}
	}
	found = found[max(len(found)-wanted, 0):]
	slices.Reverse(found)
	v.render("latest", "", found)
}

// concern is something that needs attention.
type concern struct{ Tone, Text, Detail, Link string }

func (v *visit) concerns() (concerns []concern) {
	if v.Can("endpoints.list") {
		for _, e := range list[model.Endpoint](v, "endpoints.list", where("health", model.Down), 3).Items {
			concerns = append(concerns, concern{"bad", endpointName(e) + " is down", "Its callbacks wait while Bide probes it.", "/endpoints/" + e.ID})
		}
	}
	// These states are indexed. With a range of time as well, a failure could lie past the stretch that a list scans.
	for _, kind := range []struct{ state, text string }{
		{model.TerminalFailed, " failed"}, {model.RetryWait, " to be retried"}, {model.Ambiguous, " not confirmed"},
	} {
		found := v.findOccurrences(model.OccurrenceFilter{State: kind.state}, "", attentionSize)
		if len(found.Items) == 0 {
			continue
		}
		text := count(len(found.Items), "callback") + kind.text
		if found.NextCursor != nil {
			text = "At least " + text
		}
		concerns = append(concerns, concern{badgeOf(kind.state).Tone, text, v.Cause(found.Items[0]), "/failures?state=" + kind.state})
	}
	if v.Can("endpoints.list") {
		for _, e := range list[model.Endpoint](v, "endpoints.list", where("status", model.Paused), 3).Items {
			concerns = append(concerns, concern{"plain", endpointName(e) + " is paused", "Its callbacks wait until it is resumed.", "/endpoints/" + e.ID})
		}
	}
	return concerns
}
