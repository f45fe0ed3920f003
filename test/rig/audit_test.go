//go:build linux

package rig

import (
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bide-dev/bide/model"
)

func TestMain(m *testing.M) { os.Exit(Main(m)) }

// Each plant has a real server do something other than the load was promised.
var plants = []struct {
	name, finding string
	// plant returns the id that the finding must name, if any.
	plant func(*worker) string
}{
	{"a lost schedule", "was acknowledged and is lost", func(w *worker) string {
		p := w.create(w.draft(w.plain[0], distant))
		w.act(p, "cancel")
		w.expect("DELETE /v1/schedules/"+p.schedule, nil, okOrConflict, 0)
		return p.schedule
	}},
	{"two schedules for one create", "is a second schedule", func(w *worker) string {
		in, p := w.draft(w.plain[0], 0)
		w.create(in, p)
		return w.Create(in).Schedule.ID
	}},
	{"an early callback", "was early", func(w *worker) string {
		p := w.create(w.draft(w.plain[0], distant))
		w.act(p, "run")
		return w.Attempts(w.Finished(p.occurrence).ID)[0].ID
	}},
	{"an attempt after a cancel", "had 0 attempts when it was cancelled", func(w *worker) string {
		p := w.create(w.draft(w.plain[0], 0))
		p.cancelled = true
		return p.occurrence
	}},
	{"a recurring time that is passed over", "is to be accounted for", func(w *worker) string {
		in, p := w.draft(w.plain[0], 0)
		p.runs, p.notBefore = 2, p.notBefore.Truncate(time.Second)
		in.Trigger = model.Trigger{EverySeconds: new(2)}
		in.StartAt, in.MaxRuns, in.CatchUp = p.notBefore.Format(time.RFC3339), &p.runs, "all"
		return w.create(in, p).schedule
	}},
	{"work that is done twice", "the transactional receiver worked", func(w *worker) string {
		p := w.create(w.draft(w.transacts, 0))
		w.Finished(p.occurrence)
		if _, err := w.work.Exec("INSERT INTO work VALUES (?)", p.occurrence); err != nil {
			w.t.Fatal(err)
		}
		return ""
	}},
}

func TestTheAuditFindsPlantedFaults(t *testing.T) {
	load := StartLoad(t, Start(t, "", 1), 1)
	load.stop()
	load.Flaky = 0
	w := &worker{Load: load, Rand: rand.New(rand.NewPCG(1, 0))}
	var ids []string
	for _, row := range plants {
		ids = append(ids, row.plant(w))
	}
	findings := load.findings()
	for i, row := range plants {
		if !slices.ContainsFunc(findings, func(f string) bool { return strings.Contains(f, row.finding) && strings.Contains(f, ids[i]) }) {
			t.Errorf("%s went unnoticed among these findings:\n%s", row.name, strings.Join(findings, "\n"))
		}
	}
}
