package dashboard

import (
	"net/url"
	"slices"
	"strings"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/service"
	"github.com/bide-dev/bide/model"
)

// search leads to what an id names, or else to the schedules with that name or those labels.
func search(v *visit) {
	text := strings.TrimSpace(v.Param("q"))
	id, _, _ := strings.Cut(strings.ToLower(strings.Trim(text, `"'`)), "-r") // A run key is an occurrence's id with -r1.
	for kind, path := range map[core.Kind]string{
		core.ScheduleID: "/schedules/", core.OccurrenceID: "/occurrences/", core.EndpointID: "/endpoints/", core.APIKeyID: "/schedules?createdBy=",
	} {
		if _, _, ok := kind.ParsePair(id); ok {
			v.redirect(path + id)
			return
		}
	}
	if _, schedule, ok := core.DeliveryID.ParsePair(id); ok {
		v.redirect("/schedules/" + core.ScheduleID.Of(schedule))
		return
	}
	v.redirect("/schedules?" + url.Values{"q": {text}}.Encode())
}

func listSchedules(v *visit) {
	call, text := v.filter("status", "endpoint", "createdBy", "cursor"), v.Param("q")
	// A name may have a colon too, and then it comes first.
	if strings.Index(text, ":") > 0 && !v.isName(text) {
		call.Query["label"] = labelFilters(text)
	} else {
		call.Query.Set("name", text)
	}
	v.render("schedules", "Schedules", data{
		"Page":     list[model.Schedule](v, "schedules.list", call, pageSize),
		"Tabs":     append([]option{{"", "All"}}, tabs(model.Active, model.Paused, model.Completed, model.Cancelled)...),
		"Filtered": len(v.filter("q", "status", "endpoint", "createdBy", "cursor").Query) > 0,
	})
}

func (v *visit) isName(text string) bool {
	page, _ := do[model.Page[model.Schedule]](v, "schedules.list", where("name", text, "limit", "1"))
	return len(page.Items) > 0
}

// labelFilters reads "team:billing plan:pro" as two labels, and "city: New York" as one.
func labelFilters(text string) []string {
	words := strings.Fields(strings.ReplaceAll(text, ": ", ":"))
	if slices.ContainsFunc(words, func(word string) bool { return strings.Index(word, ":") < 1 }) {
		key, value, _ := strings.Cut(text, ":")
		return []string{strings.TrimSpace(key) + ":" + strings.TrimSpace(value)}
	}
	return words
}

func showSchedule(v *visit) {
	result := read[model.ScheduleResult](v, "schedules.read", service.Call{Param: v.id()})
	s := result.Schedule
	v.render("schedule", or(s.Name, "Schedule"), data{
		"Schedule": s, "Occurrence": result.Occurrence, "Open": s.Status == model.Active || s.Status == model.Paused,
		"History": list[model.Occurrence](v, "occurrences.list", where("schedule", s.ID), 10),
	})
}
