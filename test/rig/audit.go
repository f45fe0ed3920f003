//go:build linux

package rig

import (
	"fmt"
	"slices"
	"time"

	"github.com/bide-dev/bide/internal/proctest"
	"github.com/bide-dev/bide/model"
)

// mostFindings keeps one fault from burying the output.
const mostFindings = 20

// audit compares three accounts: what was promised, what the API says happened, and what arrived.
type audit struct {
	*Load
	faults []string
	// occurrences go by schedule; attempts and arrivals, by occurrence.
	occurrences map[string][]*model.Occurrence
	attempts    map[string][]*model.Attempt
	arrivals    map[string][]*Arrival
}

// Audit lets the load run on for a moment without faults, which would hide a
// lost wake behind a restart. It then stops it, waits for all work to finish, and checks every promise.
func (l *Load) Audit() {
	l.t.Helper()
	l.Feed(0)
	l.Progress()
	if l.stop(); l.t.Failed() {
		l.t.FailNow()
	}
	l.Flaky = 0
	findings := l.findings()
	for _, finding := range findings[:min(len(findings), mostFindings)] {
		l.t.Error(finding)
	}
}

// findings lists the promises to a stopped load that were broken.
func (l *Load) findings() []string {
	l.t.Helper()
	a := &audit{Load: l, occurrences: map[string][]*model.Occurrence{}, attempts: map[string][]*model.Attempt{}, arrivals: map[string][]*Arrival{}}
	a.drain()
	a.readAttempts(a.readOccurrences())
	callbacks := a.readArrivals()
	a.checkSchedules()
	for _, p := range a.promises {
		a.checkPromise(p)
	}
	a.checkOtherWrites()
	a.checkTransactions()
	l.t.Logf("%d schedules, %d callbacks, %d stories; %d findings", len(a.promises), callbacks, l.told.Load(), len(a.faults))
	return a.faults
}

func (a *audit) fault(format string, args ...any) {
	a.faults = append(a.faults, fmt.Sprintf(format, args...))
}

// drain waits for as long as callbacks keep coming and a backlog is left.
func (a *audit) drain() {
	arrived := func() (n int) {
		for _, sink := range a.sinks() {
			n += len(sink.Arrivals())
		}
		return n
	}
	for due := 1; due > 0; {
		before := arrived()
		proctest.Eventually(a.t, "the backlog to move", func() bool {
			due = Must[model.Stats](a.Client, "GET /v1/stats?from=2000-01-01T00:00:00Z&to=2000-01-01T01:00:00Z", nil).Backlog.Due
			return due == 0 || arrived() > before
		})
		time.Sleep(time.Duration(min(due, 1000)) * time.Millisecond)
	}
	for _, p := range a.promises {
		if p.runs != 0 {
			proctest.Eventually(a.t, p.schedule+" to complete", func() bool {
				return Must[model.ScheduleResult](a.Client, "GET /v1/schedules/"+p.schedule, nil).Schedule.Status == model.Completed
			})
		}
	}
}

// readOccurrences returns how many attempts they have had.
func (a *audit) readOccurrences() (attempts int) {
	all := List[model.Occurrence](a.Client, "/v1/occurrences")
	for i := range slices.Backward(all) {
		o := &all[i]
		if o.FinishedAt == nil && time.Until(o.PlannedFor.Time) < patience {
			*o = a.Finished(o.ID)
		}
		a.occurrences[o.Schedule], attempts = append(a.occurrences[o.Schedule], o), attempts+o.Attempts
	}
	return attempts
}

// readAttempts follows the feed, which lags a little, until it has the attempts or has been empty for a while.
func (a *audit) readAttempts(expected int) {
	cursor, seen := "", map[string]bool{}
	for lastNews := time.Now(); expected > 0 && time.Since(lastNews) < 10*time.Second; {
		feed := Must[model.Feed](a.Client, "GET /v1/attempts?limit=500&after="+cursor, nil)
		for i := range feed.Items {
			attempt := &feed.Items[i]
			if seen[attempt.ID] {
				a.fault("%s is recorded twice", attempt.ID)
			}
			seen[attempt.ID], a.attempts[attempt.Occurrence] = true, append(a.attempts[attempt.Occurrence], attempt)
			expected, lastNews = expected-1, time.Now()
		}
		if cursor = feed.NextCursor; len(feed.Items) == 0 {
			time.Sleep(50 * time.Millisecond)
		}
	}
}

func (a *audit) readArrivals() int {
	seen := map[string]bool{}
	for _, sink := range a.sinks() {
		for _, arrival := range sink.Arrivals() {
			switch p := a.promises[arrival.Schedule]; {
			case seen[arrival.Delivery]:
				a.fault("the delivery id %s arrived twice", arrival.Delivery)
			case p == nil:
				a.fault("%s arrived for %s, which no create was answered with", arrival.Delivery, arrival.Schedule)
			case arrival.Data != p.Data:
				a.fault("%s carried %+v, want %+v", arrival.Delivery, arrival.Data, p.Data)
			case arrival.At.Before(arrival.PlannedFor) || arrival.At.Before(p.notBefore.Add(-clockSlack)):
				a.fault("%s was early: it arrived at %s, planned for %s, promised for %s", arrival.Delivery, arrival.At, arrival.PlannedFor, p.notBefore)
			}
			seen[arrival.Delivery], a.arrivals[arrival.Occurrence] = true, append(a.arrivals[arrival.Occurrence], arrival)
		}
	}
	return len(seen)
}

// clockSlack is how far a node's idea of now, from which a delay counts, may be behind the client's.
const clockSlack = 250 * time.Millisecond

func (a *audit) checkSchedules() {
	found := map[string]bool{}
	for _, s := range List[model.Schedule](a.Client, "/v1/schedules") {
		found[s.ID] = true
		switch p := a.promises[s.ID]; {
		case p == nil:
			a.fault("%s with %s is a second schedule for one key or name", s.ID, s.Data)
		case p.erased:
			a.fault("%s is back after its deletion", s.ID)
		case string(s.Data) != string(p.raw()):
			a.fault("%s has %s, want %s", s.ID, s.Data, p.raw())
		case s.Status != model.Completed && (!p.cancelled || s.Status != model.Cancelled):
			a.fault("%s is %s at the end", s.ID, s.Status)
		}
	}
	for id, p := range a.promises {
		if !found[id] && !p.erased {
			a.fault("%s was acknowledged and is lost", id)
		}
	}
}

func (a *audit) checkOtherWrites() {
	kept := 0
	for _, e := range List[model.Endpoint](a.Client, "/v1/endpoints") {
		if key, ok := e.Labels["key"]; ok {
			if kept++; a.labelled[key] != e.ID {
				a.fault("%s was deleted, or is a second endpoint for one key", e.ID)
			}
		}
	}
	if kept != len(a.labelled) {
		a.fault("%d endpoints are left of %d", kept, len(a.labelled))
	}
	done := map[string]bool{}
	for _, key := range List[model.Key](a.Client, "/v1/keys") {
		done[key.ID] = key.RevokedAt != nil
	}
	for _, env := range List[model.Environment](a.Client, "/v1/environments") {
		done[env.ID] = env.Name == "renamed "+env.ID
	}
	for _, id := range slices.Concat(a.revoked, a.renamed) {
		if !done[id] {
			a.fault("an acknowledged change to %s is lost", id)
		}
	}
}

// checkTransactions holds the transactional receiver to one piece of work for each run that it took.
func (a *audit) checkTransactions() {
	taken := map[string]bool{}
	for _, arrival := range a.transacts.Arrivals() {
		if !arrival.Refused.Load() {
			taken[runKey(arrival.Occurrence, arrival.Redelivery)] = true
		}
	}
	var rows, runs int
	proctest.Eventually(a.t, "the receiver to finish its work", func() bool {
		return a.work.QueryRow("SELECT count(*), count(DISTINCT run) FROM work").Scan(&rows, &runs) == nil && runs >= len(taken)
	})
	if rows != len(taken) || rows == 0 {
		a.fault("the transactional receiver worked %d times for %d runs", rows, len(taken))
	}
}
