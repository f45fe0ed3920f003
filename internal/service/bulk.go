package service

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/store"
	"github.com/bide-dev/bide/model"
)

// One bulk call stops at whichever of these it reaches first.
const (
	maxBulkMatches = 10_000
	maxBulkPages   = 100
)

// bulk finds rows page by page, and has change act on each page in a transaction
// of its own, so that callbacks flow in between. change returns the rows that need another go.
func bulk[Row any](s *Service, r *request, c *core.Checker, cursor string, dryRun bool,
	find func(*store.Tx, store.Page) store.Found[Row], change func(*store.Tx, []*Row) (changed int, again []*Row),
) (*model.BulkResult, error) {
	below := parseCursor(c, "body.cursor", cursor)
	c.Note(refuseEmptyFilters(r.Body))
	if c.Err != nil {
		return nil, c.Err
	}
	out := &model.BulkResult{}
	for range maxBulkPages {
		var found store.Found[Row]
		page := store.Page{Below: below, Limit: min(store.Step, maxBulkMatches-out.Matched)}
		if err := s.Store.Read(r, func(tx *store.Tx) error { found = find(tx, page); return nil }); err != nil {
			return nil, err
		}
		out.Matched += len(found.Items)
		for rows := found.Items; len(rows) > 0 && !dryRun; {
			var changed int
			var again []*Row
			if err := s.write(r, func(tx *store.Tx) error { changed, again = change(tx, rows); return nil }); err != nil {
				return nil, err
			}
			out.Changed, rows = out.Changed+changed, again
		}
		if below, out.NextCursor = found.Next, cursorOf(found.Next); out.NextCursor == nil || out.Matched == maxBulkMatches {
			break
		}
	}
	return out, nil
}

// refuseEmptyFilters keeps a variable that was never set from widening an action.
func refuseEmptyFilters(body []byte) error {
	var in struct {
		Filter map[string]any `json:"filter"`
	}
	err := json.Unmarshal(trimBody(body), &in, halfPairs)
	for name, value := range in.Filter {
		if text := strings.TrimSpace(fmt.Sprint(value)); text == "" || reflect.DeepEqual(value, []any{}) {
			return core.Invalid("body.filter."+name, "is empty, and so would match everything; give it a value, or leave it out")
		}
	}
	return err
}

func errNoFilter() error {
	return core.Invalid("body.filter", "must have at least one field, so that a slip cannot reach everything")
}

func (s *Service) bulkSchedules(r *request, in *model.ScheduleBulk) (*model.BulkResult, error) {
	var c core.Checker
	name := c.Choice("body.action", c.Required("body.action", in.Action), "", "pause", "resume", "cancel", "delete")
	action := map[string]scheduleAction{"pause": pauseSchedule, "resume": resumeSchedule, "cancel": cancelSchedule}[name]
	filter := c.ScheduleFilter("body.filter.", &in.Filter)
	if filter.Empty() {
		c.Note(errNoFilter())
	}
	find := func(tx *store.Tx, page store.Page) store.Found[core.Schedule] {
		return tx.ListSchedules(r.caller.Env, filter, page)
	}
	return bulk(s, r, &c, in.Cursor, in.DryRun, find, func(tx *store.Tx, found []*core.Schedule) (changed int, again []*core.Schedule) {
		matches := tx.Relock(found, filter.Match)
		if action == nil {
			return eraseSome(tx, matches)
		}
		tx.LoadOpen(matches)
		for _, schedule := range matches {
			if version := schedule.Version; action(tx, schedule) == nil && schedule.Version != version {
				changed++
			}
		}
		return changed, nil
	})
}

// eraseSome stops at the first schedule whose history takes more than a step, or than the transaction has left.
func eraseSome(tx *store.Tx, list []*core.Schedule) (erased int, again []*core.Schedule) {
	for i, schedule := range list {
		if schedule.CheckErasable() != nil {
			continue
		}
		if tx.Spent() || !tx.Erase(schedule) {
			return erased, list[i:]
		}
		erased++
	}
	return erased, nil
}

func (s *Service) bulkOccurrences(r *request, in *model.OccurrenceBulk) (*model.BulkResult, error) {
	var c core.Checker
	var action occurrenceAction = (*store.Tx).CancelOccurrence
	name := c.Choice("body.action", c.Required("body.action", in.Action), "", "redeliver", "cancel")
	filter := c.OccurrenceFilter("body.filter.", &in.Filter)
	if *filter == (core.OccurrenceFilter{}) {
		c.Note(errNoFilter())
	}
	if name == "redeliver" {
		action = redeliver(0)
		c.Required("body.filter.state", in.Filter.State)
	}
	find := func(tx *store.Tx, page store.Page) store.Found[core.Occurrence] {
		return tx.ListOccurrences(r.caller.Env, filter, page)
	}
	return bulk(s, r, &c, in.Cursor, in.DryRun, find, func(tx *store.Tx, found []*core.Occurrence) (changed int, _ []*core.Occurrence) {
		refs := make([]core.RunRef, len(found))
		for i, o := range found {
			refs[i] = o.RunRef
		}
		tx.LoadOccurrences(refs)
		for _, ref := range refs {
			if schedule, o := tx.Occurrence(ref); o != nil && filter.Match(o, tx.Now) && action(tx, schedule, o) == nil && o.Dirty {
				changed++
			}
		}
		return changed, nil
	})
}
