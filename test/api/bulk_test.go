package api_test

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/store"
	"github.com/bide-dev/bide/model"
)

func TestBatchAndBulk(t *testing.T) {
	scenarios(t, itemsFailAlone, upsertAppliesInOrder, bulkActsOnMatchesOnly, bulkDeleteGoesInSteps, bulkRedeliveryCanBeRepeated)
}

func statuses(results []model.BatchResult) []int {
	return each(results, func(r model.BatchResult) int { return r.Status })
}

func itemsFailAlone(u *user) {
	const named = `"name":"n"`
	results := u.batch("", u.body(now, `"data":1`), u.body(), u.body(now, now), `7`, `null`, u.body(inAnHour, named), u.body(now, named),
		object(now, `"endpoint":"ep_00000000000000000000000000"`), u.body(inAnHour, `"data":{"items":[]}`))
	equal(u, "the statuses", statuses(results), []int{201, 400, 400, 400, 400, 201, 409, 404, 201})
	u.settle()
	u.received("1")
}

func upsertAppliesInOrder(u *user) {
	const named = `"name":"n"`
	results := u.batch(`"upsert":true`, u.body(inAnHour, named, `"data":1`), u.body(hourly, named, `"data":2`),
		u.body(`"cron":"@yearly"`, named, `"data":3`), u.body(now, named, `"data":4`), u.body(inAnHour, `"data":5`))
	equal(u, "the statuses", statuses(results), []int{201, 200, 200, 200, 201})
	equal(u, "what each showed", each(results, func(r model.BatchResult) string { return string(r.Schedule.Data) }), []string{"1", "2", "3", "4", "5"})
	u.advance(2 * time.Hour)
	u.received("4", "5")
	equal(u, "occurrences", len(u.occurrences("")), 2)
}

func bulkActsOnMatchesOnly(u *user) {
	u.createMany(600, inAnHour+`,"labels":{"tenant":"7"}`)
	bystander := u.create(inAnHour, `"labels":{"tenant":"8"}`)
	for _, row := range []struct {
		action  string
		changed int
	}{{`"pause","dryRun":true`, 0}, {`"pause"`, 600}, {`"pause"`, 0}, {`"delete"`, 0}, {`"resume"`, 600}, {`"cancel"`, 600}, {`"resume"`, 0}, {`"delete"`, 600}} {
		equal(u, row.action, u.bulk("schedules", `"filter":{"label":"tenant:7"},"action":`+row.action), model.BulkResult{Matched: 600, Changed: row.changed})
	}
	equal(u, "what is left", u.occurrences(""), []model.Occurrence{bystander.Occurrence})
	equal(u, "a bulk cancel of occurrences", u.bulk("occurrences", `"action":"cancel","filter":{"state":"planned"}`), model.BulkResult{Matched: 1, Changed: 1})
	u.history(bystander, "cancelled cancelled")
}

func bulkDeleteGoesInSteps(u *user) {
	u.createMany(500, now)
	u.settle()
	var erased int
	var c core.Checker
	_ = u.operator.Store.Write(u.Context(), func(tx *store.Tx) error {
		erased = 0
		for _, s := range tx.ListSchedules(c.ID("", core.EnvironmentID, u.env), &core.ScheduleFilter{}, store.Page{Below: store.Top, Limit: 500}).Items {
			if !tx.Spent() && tx.Erase(s) {
				erased++
			}
		}
		return errors.New("roll back")
	})
	equal(u, "whether a transaction takes only a part", erased > 0 && erased < 500, true)
	equal(u, "the result", u.bulk("schedules", `"action":"delete","filter":{"status":"completed"}`), model.BulkResult{Matched: 500, Changed: 500})
	equal(u, "what is left", len(u.occurrences("")), 0)
}

func bulkRedeliveryCanBeRepeated(u *user) {
	u.create(now)
	u.settle()
	u.answer(http.StatusInternalServerError)
	u.createMany(5, now+","+noRetry)
	u.settle()
	order := `"action":"redeliver","filter":` + object(`"state":"terminal_failed"`, member("finishedUntil", instant(u.advance(time.Minute))))
	for _, n := range []int{5, 0} {
		u.advance(time.Minute)
		equal(u, "the result", u.bulk("occurrences", order), model.BulkResult{Matched: n, Changed: n})
	}
	equal(u, "callbacks", len(u.sink.Calls()), 11)
}
