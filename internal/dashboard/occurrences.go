package dashboard

import (
	"cmp"

	"github.com/bide-dev/bide/internal/service"
	"github.com/bide-dev/bide/model"
)

// redeliveryField orders one redelivery by its number, so that a second click orders nothing more.
var redeliveryField = field{Name: "redelivery", Kind: numberKind, Required: true}

func listOccurrences(v *visit) {
	call := v.filter("state", "endpoint", "schedule", "cursor")
	v.render("occurrences", "Occurrences", data{
		"Page": list[model.Occurrence](v, "occurrences.list", call, pageSize), "Filtered": len(call.Query) > 0,
		"Tabs": append([]option{{"", "All"}}, tabs(model.Planned, model.Due, model.Dispatching, model.RetryWait, model.Ambiguous,
			model.Succeeded, model.TerminalFailed, model.SkippedStale, model.Cancelled)...),
	})
}

func showOccurrence(v *visit) {
	o := read[model.OccurrenceResult](v, "occurrences.read", service.Call{Param: v.id()}).Occurrence
	s := read[model.ScheduleResult](v, "schedules.read", service.Call{Param: o.Schedule}).Schedule
	attempts := v.filter("cursor")
	attempts.Param = o.ID
	v.render("occurrence", or(s.Name, "Occurrence"), data{
		"Occurrence": o, "Schedule": s, "Page": list[model.Attempt](v, "attempts.list", attempts, pageSize),
		"Redeliverable": o.FinishedAt != nil && o.State != model.Cancelled && s.Status != model.Cancelled, "NextRedelivery": o.Redelivery + 1,
	})
}

// failureFilter reads the filters of the failures page. Only what has finished has a time to filter by.
func (v *visit) failureFilter() (filter model.OccurrenceFilter, finished bool) {
	filter = model.OccurrenceFilter{State: cmp.Or(v.Param("state"), model.TerminalFailed), Endpoint: v.Param("endpoint")}
	if filter.State != model.TerminalFailed && filter.State != model.SkippedStale {
		return filter, false
	}
	for name, into := range map[string]*string{"since": &filter.FinishedSince, "until": &filter.FinishedUntil} {
		if text := v.Param(name); text != "" {
			var problem *model.Problem
			*into, problem = parseWall("query."+name, text, v.Now.Location())
			v.failure = cmp.Or(v.failure, problem)
		}
	}
	return filter, true
}

func (v *visit) findOccurrences(f model.OccurrenceFilter, cursor string, limit int) model.Page[model.Occurrence] {
	return list[model.Occurrence](v, "occurrences.list", where(
		"state", f.State, "endpoint", f.Endpoint, "finishedSince", f.FinishedSince, "finishedUntil", f.FinishedUntil, "cursor", cursor), limit)
}

func listFailures(v *visit) {
	filter, finished := v.failureFilter()
	v.render("failures", "Failures", data{
		"Page": v.findOccurrences(filter, v.Param("cursor"), pageSize), "State": filter.State, "Finished": finished,
		"Tabs":     tabs(model.TerminalFailed, model.RetryWait, model.Ambiguous, model.SkippedStale),
		"Filtered": len(v.filter("endpoint", "since", "until", "cursor").Query) > 0,
	})
}

// previewRedelivery fixes the end of the range at now. What is redelivered and
// fails again then falls outside it, so a step that is repeated sends nothing twice.
func previewRedelivery(v *visit) {
	filter, finished := v.failureFilter()
	if !finished {
		v.redirect(v.Link("/failures"))
		return
	}
	sample := v.findOccurrences(filter, "", 10)
	filter.FinishedUntil = min(cmp.Or(filter.FinishedUntil, instant(v.Now)), instant(v.Now))
	v.render("redeliver", "Redeliver", data{
		"Filter": filter, "Page": sample,
		"Since": decoded[*model.Time](encode(filter.FinishedSince)), "Until": decoded[model.Time](encode(filter.FinishedUntil)),
	})
}

// stepRedelivery makes one call of the bulk action for the page's script, which counts or redelivers.
func stepRedelivery(v *visit) {
	result, problem := do[model.BulkResult](v, v.op.ID, service.Call{Body: encode(model.OccurrenceBulk{
		Action: "redeliver", DryRun: v.Param("dryRun") != "false", Cursor: v.Param("cursor"),
		Filter: model.OccurrenceFilter{
			State: v.Param("state"), Endpoint: v.Param("endpoint"), FinishedSince: v.Param("finishedSince"), FinishedUntil: v.Param("finishedUntil"),
		},
	})})
	if problem != nil {
		v.answer(problem)
		return
	}
	v.answer(result)
}
