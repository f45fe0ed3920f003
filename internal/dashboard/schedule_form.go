package dashboard

import (
	"slices"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/service"
	"github.com/bide-dev/bide/model"
)

var recurring = []string{"every", "cron"}

var (
	nameField     = field{Name: "name", Kind: textKind, Label: "Name", Help: "Optional and unique. Search finds it."}
	labelsField   = field{Name: "labels", Kind: pairsKind, Label: "Labels", Example: "team: billing", Help: "One key: value on each line."}
	intervalField = field{Name: "everySeconds", Kind: secondsKind, Label: "Interval", Required: true, On: "kind", Is: []string{"every"}}
	retryFields   = []field{
		{Name: "retry.initialSeconds", Kind: secondsKind, Label: "First retry after"},
		{Name: "retry.maxSeconds", Kind: secondsKind, Label: "Longest wait"},
		{Name: "retry.maxAttempts", Kind: numberKind, Label: "Most attempts"},
		{Name: "retry.forSeconds", Kind: secondsKind, Label: "Keep trying for"},
	}
)

var whenGroup = group{Title: "When", Fields: []field{
	{Name: "kind", Kind: radioKind, Label: "Trigger", Options: []option{{"delay", "After a delay"}, {"at", "At a time"}, {"every", "On an interval"}, {"cron", "Cron"}}},
	{Name: "delaySeconds", Kind: secondsKind, Label: "Delay", Required: true, On: "kind", Is: []string{"delay"}},
	{Name: "at", Kind: instantKind, Label: "Time", Required: true, On: "kind", Is: []string{"at"}},
	intervalField,
	{Name: "cron", Kind: textKind, Label: "Cron expression", Required: true, On: "kind", Is: []string{"cron"},
		Example: "0 9 * * MON-FRI", Help: "Minute, hour, day of the month, month, weekday."},
	{Name: "timeZone", Kind: textKind, Label: "Time zone", Example: "UTC", On: "kind", Is: []string{"cron"}},
}}

var optionsGroup = group{Title: "Limits and missed runs", Folded: true, Fields: []field{
	{Name: "expiresAfterSeconds", Kind: secondsKind, Label: "Expires after", Help: "No attempt starts later than this after the planned time."},
	{Name: "startAt", Kind: instantKind, Label: "Start", On: "kind", Is: recurring},
	{Name: "endAt", Kind: instantKind, Label: "End", On: "kind", Is: recurring},
	{Name: "maxRuns", Kind: numberKind, Label: "Most runs", On: "kind", Is: recurring},
	{Name: "jitterSeconds", Kind: secondsKind, Label: "Jitter", Help: "Delays each run by up to this much, to spread a crowd.", On: "kind", Is: recurring},
	{Name: "graceSeconds", Kind: secondsKind, Label: "Grace", Help: "A run that has not started by then is missed.", On: "kind", Is: recurring},
	{Name: "catchUp", Kind: selectKind, Label: "Missed runs", On: "kind", Is: recurring,
		Options: []option{{"latest", "Run the latest"}, {"all", "Run all, in order"}, {"none", "Run none"}}},
	{Name: "overlap", Kind: selectKind, Label: "While the run before is unfinished", On: "kind", Is: recurring,
		Options: []option{{"allow", "Run anyway"}, {"skip", "Skip the run"}, {"queue", "Wait for it"}}},
}}

func (v *visit) scheduleGroups(endpoint string) []group {
	return []group{
		whenGroup,
		{Title: "Where", Fields: []field{
			{Name: "endpoint", Kind: selectKind, Label: "Endpoint", Options: append(v.EndpointOptions(endpoint), option{"", "Enter a URL…"})},
			{Name: "url", Kind: textKind, Label: "URL", Required: true, Example: "https://example.com/hooks/bide", On: "endpoint", Is: []string{""},
				Help: "Bide uses the endpoint with this URL, or adds one."},
		}},
		{Title: "What", Fields: []field{
			{Name: "data", Kind: jsonKind, Label: "Data", Example: `{"order": 17}`, Help: "Any JSON. It reaches the receiver as you write it."},
			nameField, labelsField,
		}},
		optionsGroup,
		{Title: "Retries, if not as the endpoint says", Folded: true, Fields: retryFields},
	}
}

func newSchedule(v *visit) {
	endpoint := v.Param("endpoint")
	if all := v.endpoints(); endpoint == "" && len(all) == 1 {
		endpoint = all[0].ID
	}
	v.render("schedule-form", "New schedule", v.blank(v.scheduleGroups(endpoint),
		"kind", "delay", "delaySeconds", "30", "everySeconds.unit", "60", "timeZone", v.Now.Location().String(), "endpoint", endpoint).once())
}

func createSchedule(v *visit) {
	m := v.submitted(v.scheduleGroups(v.Param("endpoint")))
	if result, ok := create[model.ScheduleResult](v, m); ok {
		v.done("/schedules/" + result.Schedule.ID)
		return
	}
	v.render("schedule-form", "New schedule", m)
}

func editSchedule(v *visit) {
	s := read[model.ScheduleResult](v, "schedules.read", service.Call{Param: v.id()}).Schedule
	if err := core.Status(slices.Index(core.StatusNames, s.Status)).CheckUnfinished(); err != nil {
		v.refuse(v.refusal(err))
		return
	}
	current := v.blank(v.scheduleGroups(s.Endpoint))
	if s.Recurrence.Kind != "cron" {
		current.Values.Set("timeZone", current.Zone())
	}
	if m := v.edit(current.load(s, "recurrence", "retry").from(s.Version)); m != nil {
		v.render("schedule-form", "Edit schedule", m)
	}
}

// previewSchedule shows the next runs of the trigger in a form that is being filled in.
func previewSchedule(v *visit) {
	m := v.submitted([]group{whenGroup, optionsGroup})
	body, problem := m.body(func(f field) bool {
		return slices.ContainsFunc(service.Fields(v.op.Body), func(taken service.Field) bool { return taken.JSON == f.Name })
	})
	var preview *model.Preview
	if problem == nil {
		preview, problem = do[model.Preview](v, v.op.ID, service.Call{Body: body})
	}
	if problem != nil {
		problem = m.blame(problem)
	}
	// A preview is of a new schedule. One that is edited has a phase, and runs behind it.
	m.Hidden = v.r.PostForm
	edited := m.Hidden.Has("version")
	v.render("preview", "", data{
		"Preview": preview, "Refusal": problem, "Recurs": slices.Contains(recurring, v.Param("kind")),
		"KeepsTimes": edited && v.Param("kind") == "every" && v.Param("startAt") == "" && !m.changed(intervalField),
		"HasRun":     edited && v.Param("maxRuns") != "",
	})
}
