package core_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/bide-dev/bide/internal/core"
)

const epoch = 1_800_000_000_000

// rule is what the model knows of a trigger. It shares no code with the real one.
type rule struct {
	// period is 0 for a one-shot. A cron expression's phase is 0.
	period, phase, start, end core.Millis
	maxRuns                   int
}

func (r rule) has(t core.Millis) bool {
	return r.period != 0 && t >= r.start && (r.end == 0 || t <= r.end) && t >= r.phase && (t-r.phase)%r.period == 0
}

// world drives one schedule through core.Turn, and keeps its rows as a store would.
type world struct {
	*testing.T
	random   *rand.Rand
	turn     core.Turn
	schedule *core.Schedule
	endpoint *core.Endpoint
	rows     map[core.Key]*core.Occurrence
	log      []string

	definition core.Definition
	rule       rule
	// owed is every time that the schedule should have had so far.
	owed []core.Millis
	// bounded is set once maxRuns may have ended a rule, after which times are owed no more.
	bounded bool
}

func (w *world) fail(format string, args ...any) {
	w.Helper()
	for _, slot := range slices.Sorted(maps.Keys(w.rows)) {
		o := w.rows[slot]
		w.log = append(w.log, fmt.Sprintf("row %d %s %s skipped=%d", slot.Time()-epoch, o.State, o.Reason, o.Skipped))
	}
	w.Fatalf("%s\n%s", fmt.Sprintf(format, args...), strings.Join(w.log, "\n"))
}

func (w *world) note(format string, args ...any) {
	w.log = append(w.log, fmt.Sprintf("at %d: ", w.turn.Now-epoch)+fmt.Sprintf(format, args...))
}

func choose[T any](w *world, choices ...T) T { return choices[w.random.IntN(len(choices))] }

// commit applies a turn's changes, and refuses a second row with one id.
func (w *world) commit() {
	for _, o := range w.turn.Occurrences {
		if o.Dropped && o.Stored {
			delete(w.rows, o.Slot)
		}
	}
	for _, o := range w.turn.Occurrences {
		if !o.Dropped {
			if known := w.rows[o.Slot]; known != nil && known != o {
				w.fail("two occurrences have the id of %d", o.Slot.Time()-epoch)
			}
			w.rows[o.Slot], o.Row = o, core.Row{Stored: true}
		}
	}
	w.schedule.Row, w.turn.Changes = core.Row{Stored: true}, core.Changes{}
	s := w.schedule
	if s.Unfinished != len(s.Open) || w.rows[s.Current] == nil || (s.Unfinished == 0 && !s.Status.Finished()) {
		w.fail("the schedule is %s and counts %d of its %d unfinished occurrences", s.Status, s.Unfinished, len(s.Open))
	}
	if s.Queued && (!s.HasHead || s.Unfinished == 1 || !s.Pending().Parked) {
		w.fail("the schedule is queued, but no run waits for another")
	}
	if s.Status == core.Completed && s.Pauses.Since != 0 {
		w.fail("the schedule has completed, but its pause goes on")
	}
}

// pass lets time go by while Bide is down.
func (w *world) pass(seconds int) {
	for range seconds {
		if w.turn.Now += core.Second; !w.schedule.Status.Finished() && w.rule.has(w.turn.Now) {
			w.owed = append(w.owed, w.turn.Now)
		}
	}
}

// dispatch does all that is due. Attempts stay in flight unless it settles them.
func (w *world) dispatch(settle bool, outcomes ...core.Outcome) {
	s, now := w.schedule, w.turn.Now
	for {
		i := slices.IndexFunc(s.Open, func(o *core.Occurrence) bool {
			return o.Claimable(now) || (o.Deadline != 0 && o.Deadline <= now) || (settle && o.State == core.Dispatching)
		})
		if i < 0 {
			return
		}
		switch o := s.Open[i]; {
		case o.State == core.Dispatching:
			w.turn.Settle(s, o, w.endpoint, &core.Result{Report: core.Report{Outcome: choose(w, outcomes...), Duration: now - o.StartedAt}, Attempt: o.Attempt})
		case o.Claimable(now) && (o.Deadline == 0 || o.Deadline > now || w.random.IntN(2) == 0):
			if o = w.turn.Claim(s, o, w.endpoint, 7); o != nil && (o.PlannedFor > now || s.Status != core.Active || (o.ExpiresAt != 0 && now >= o.ExpiresAt)) {
				w.fail("an attempt started early, expired, or while the schedule is %s", s.Status)
			}
		default:
			w.turn.Lapse(s, o, w.endpoint)
		}
		w.commit()
	}
}

// draw makes a definition, and the rule that it should follow.
func (w *world) draw(first bool) (core.Definition, rule) {
	now, old := w.turn.Now, w.definition.Rule
	d := core.Definition{Endpoint: 1, Options: core.Options{ExpiresAfter: choose(w, 0, 0, 0, 4, 30)}}
	if !first && w.random.IntN(10) == 0 {
		d.Delay = core.Day
		return d, rule{}
	}
	d.Rule = &core.Rule{
		CatchUp: choose(w, core.CatchUpLatest, core.CatchUpAll, core.CatchUpNone), Grace: choose(w, 1, 5, 60),
		Overlap: choose(w, core.OverlapAllow, core.OverlapAllow, core.OverlapSkip, core.OverlapQueue),
	}
	if old != nil && w.random.IntN(4) == 0 {
		d.Rule.Timing = old.Timing
		return d, w.rule
	}
	seconds := choose(w, 1, 2, 5, 10, 15)
	r := rule{period: core.Millis(seconds) * core.Second, start: choose(w, 0, 0, 0, now+7000, now-10_000), maxRuns: choose(w, 0, 0, 0, 0, 0, 0, 0, 0, 6)}
	if d.Rule.Jitter = choose(w, 0, 0, 3, 40); d.Rule.Jitter == 0 {
		r.end = choose(w, 0, 0, 0, now+50_000)
	}
	d.Rule.StartAt, d.Rule.EndAt, d.Rule.MaxRuns = r.start, r.end, r.maxRuns
	switch {
	case w.random.IntN(2) == 0:
		d.Rule.Cron = fmt.Sprintf("*/%d * * * * *", seconds)
	case r.start != 0:
		d.Rule.Every, r.phase = seconds, r.start
	case old != nil && old.Every == seconds && old.StartAt <= now:
		d.Rule.Every, r.phase = seconds, w.rule.phase
	default:
		d.Rule.Every, r.phase = seconds, now+r.period
	}
	return d, r
}

func (w *world) adopt(d core.Definition, r rule) {
	w.definition, w.rule, w.bounded = d, r, w.bounded || r.maxRuns != 0
	w.note("defined %+v expiring after %d", d.Rule, d.ExpiresAfter)
}

func (w *world) act() {
	s, endpointOf := w.schedule, func(*core.Occurrence) *core.Endpoint { return w.endpoint }
	switch action := choose(w, "outage", "outage", "run", "run", "hang", "pause", "resume", "resume", "update", "update", "cancel a run", "run now"); action {
	case "outage":
		w.pass(choose(w, 1, 3, 20, 90))
	case "run", "hang":
		w.note("%s", action)
		for range choose(w, 1, 4, 12) {
			w.pass(1)
			w.dispatch(action == "run", core.SucceededAttempt, core.SucceededAttempt, core.FailedAttempt)
		}
	case "pause":
		w.note("pause: %v", w.turn.Pause(s, endpointOf))
	case "resume":
		w.note("resume: %v", w.turn.Resume(s, endpointOf))
	case "run now":
		if s.Rule != nil {
			_, err := w.turn.Run(s)
			w.note("run now: %v", err)
		}
	case "update":
		old, come := w.definition.Rule, s.ComeBy(w.turn.Now)
		if d, r := w.draw(false); w.turn.Redefine(s, &d) == nil {
			if w.adopt(d, r); old != nil && (d.Rule == nil || d.Rule.Timing != old.Timing) {
				w.handOver(come, core.Millis(old.Jitter)*core.Second)
			}
		}
	case "cancel a run":
		if len(s.Open) > 0 {
			o := choose(w, s.Open...)
			w.note("cancel %d: %v", o.Slot.Time()-epoch, w.turn.CancelOccurrence(s, o))
		}
	}
	w.commit()
}

// handOver gives the new rule the times that jitter was still holding back.
func (w *world) handOver(come, jitter core.Millis) {
	since, now := w.schedule.Since, w.turn.Now
	if come < now-jitter || since < come || since > now {
		w.fail("the new rule starts at %d", since-epoch)
	}
	w.owed = slices.DeleteFunc(w.owed, func(t core.Millis) bool { return t > come })
	for at := since - since%core.Second + core.Second; at <= now && !w.schedule.Status.Finished(); at += core.Second {
		if w.rule.has(at) {
			w.owed = append(w.owed, at)
		}
	}
}

// audit gives each row its times: its own and, for a record of a stretch, the unclaimed ones that follow it.
func (w *world) audit() {
	var planned []*core.Occurrence
	for _, slot := range slices.Sorted(maps.Keys(w.rows)) {
		if slot == core.KeyAt(slot.Time()) {
			planned = append(planned, w.rows[slot])
		}
	}
	left := slices.Clone(w.owed)
	for _, o := range planned {
		i, found := slices.BinarySearch(left, o.Slot.Time())
		if found {
			left = slices.Delete(left, i, i+1)
		} else if o.State != core.CancelledRun {
			w.fail("%d is no time of the schedule's", o.Slot.Time()-epoch)
		}
	}
	// A pause's record may lie inside an earlier stretch, so the later records take their times first.
	for _, o := range slices.Backward(planned) {
		i, _ := slices.BinarySearch(left, o.Slot.Time())
		if n := max(o.Skipped-1, 0); i+n <= len(left) {
			left = slices.Delete(left, i, i+n)
		} else {
			w.fail("the record at %d counts times twice, or that never were", o.Slot.Time()-epoch)
		}
	}
	// Jitter may have held the last times back until after the cancel.
	if r := w.definition.Rule; r != nil {
		left = slices.DeleteFunc(left, func(t core.Millis) bool { return t > w.turn.Now-core.Millis(r.Jitter)*core.Second })
	}
	if len(left) > 0 && !w.bounded {
		w.fail("%d times vanished, the first at %d", len(left), left[0]-epoch)
	}
}

func TestEveryTimeIsAccountedForOnce(t *testing.T) {
	for seed := range uint64(5000) {
		w := &world{T: t, random: rand.New(rand.NewPCG(seed, 4)), turn: core.Turn{Now: epoch, Keys: new(core.Keys)}, rows: map[core.Key]*core.Occurrence{}}
		w.note("seed %d", seed)
		w.endpoint = &core.Endpoint{Settings: core.Settings{Retry: core.Retry{Initial: 2, Max: 4, Attempts: 3, For: 100}}}
		d, r := w.draw(true)
		var err error
		if w.schedule, err = w.turn.Create(1, 1, &d); err != nil {
			t.Fatal(err)
		}
		w.adopt(d, r)
		// A startAt that has only just passed still runs.
		for at := r.start; at != 0 && at <= epoch; at += core.Second {
			if r.has(at) {
				w.owed = append(w.owed, at)
			}
		}
		w.commit()
		for range 25 {
			w.act()
		}
		w.pass(41)
		w.note("cancel: %v", w.turn.Cancel(w.schedule))
		w.commit()
		w.dispatch(true, core.SucceededAttempt)
		w.audit()
	}
}
