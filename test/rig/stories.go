//go:build linux

package rig

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/bide-dev/bide/model"
)

const distant = 3600

// stories together use every operation that writes.
var stories = []func(*worker){
	(*worker).raceOneKey, (*worker).cancel, (*worker).updateAndRun, (*worker).recur, (*worker).redeliver,
	(*worker).pauseAndResume, (*worker).put, (*worker).bulk, (*worker).raceOneKey, (*worker).erase,
	(*worker).cancel, (*worker).disturbEndpoint, (*worker).passingEndpoint, (*worker).access,
}

func (d Data) raw() []byte {
	return fmt.Appendf(nil, `{"serial":%d,"revision":%d}`, d.Serial, d.Revision)
}

// expect makes a request that must have one of the statuses or, if an earlier try may have done its work, ifRepeated.
func (w *worker) expect(route string, body any, statuses []int, ifRepeated int, headers ...string) Answer {
	answer := w.Insist(route, body, headers...)
	if !slices.Contains(statuses, answer.Status) && (!answer.Repeated || answer.Status != ifRepeated) {
		w.t.Fatalf("%s: %d %s", route, answer.Status, answer.Body)
	}
	return answer
}

var (
	ok           = []int{http.StatusOK}
	okOrConflict = []int{http.StatusOK, http.StatusNoContent, http.StatusConflict}
)

func (w *worker) act(p *promise, action string) {
	Must[model.ScheduleResult](w.Client, "POST /v1/schedules/"+p.schedule+"/"+action, nil)
}

func (w *worker) raceOneKey() {
	in, p := w.draft(w.sink(), w.IntN(2))
	key := NewKey()
	var answers [2]model.ScheduleResult
	var racers sync.WaitGroup
	for i := range answers {
		racers.Go(func() {
			answers[i] = Must[model.ScheduleResult](w.Client, "POST /v1/schedules", in, "Idempotency-Key", key)
		})
	}
	racers.Wait()
	if a, b := answers[0].Schedule.ID, answers[1].Schedule.ID; a != b {
		w.t.Fatalf("one key made %q and %q", a, b)
	}
	w.earlier = append(w.earlier, w.note(p, &answers[0].Schedule, &answers[0].Occurrence))
}

// cancel races the first attempt, or a retry.
func (w *worker) cancel() {
	in, p := w.draft(w.sink(), 0)
	p.notBefore = time.Now().Add(time.Duration(w.IntN(60)) * time.Millisecond)
	in.Trigger = model.Trigger{At: p.notBefore.Format(time.RFC3339Nano)}
	w.create(in, p)
	time.Sleep(time.Duration(w.IntN(40)) * time.Millisecond)
	route := []string{"POST /v1/schedules/" + p.schedule, "POST /v1/occurrences/" + p.occurrence}[w.IntN(2)]
	if answer := w.expect(route+"/cancel", nil, okOrConflict, 0); answer.Status == http.StatusOK {
		p.cancelled, p.attempts = true, Decode[model.OccurrenceResult](w.t, answer).Occurrence.Attempts
	}
}

func (w *worker) updateAndRun() {
	p := w.create(w.draft(w.sink(), distant))
	p.Revision++
	w.expect("PATCH /v1/schedules/"+p.schedule, model.ScheduleInput{Data: p.raw()}, ok, http.StatusConflict, "If-Match", `"1"`)
	p.notBefore = time.Now()
	w.expect("POST /v1/schedules/"+p.schedule+"/run", nil, ok, http.StatusConflict)
}

func (w *worker) pauseAndResume() {
	p := w.create(w.draft(w.sink(), distant))
	w.act(p, "pause")
	w.expect("PATCH /v1/schedules/"+p.schedule, model.Trigger{DelaySeconds: new(0)}, ok, 0)
	time.Sleep(time.Duration(w.IntN(400)) * time.Millisecond)
	p.notBefore = time.Now()
	w.expect("POST /v1/schedules/"+p.schedule+"/resume", nil, ok, http.StatusConflict)
}

func (w *worker) put() {
	in, p := w.draft(w.sink(), 0)
	define := func(delay time.Duration) {
		p.Revision++
		in.Name, in.Trigger, in.Data = "job-"+strconv.Itoa(p.Serial), model.Trigger{At: p.notBefore.Add(delay).Format(time.RFC3339Nano)}, p.raw()
	}
	// A node that was frozen carries out, when it wakes, a request that was given up on.
	// Without a key the first put would then rightly count as a later one.
	define(distant * time.Second)
	item := model.BatchItem{ScheduleInput: in, IdempotencyKey: "the-first-put-of-" + in.Name}
	first := Must[model.BatchResults](w.Client, "POST /v1/schedules/batch", model.Batch{Items: []model.BatchItem{item}, Upsert: true}).Results[0]
	w.note(p, first.Schedule, first.Occurrence)
	define(0)
	put := Must[model.ScheduleResult](w.Client, "PUT /v1/schedules/by-name/"+in.Name, in)
	w.note(p, &put.Schedule, &put.Occurrence)
}

func (w *worker) recur() {
	in, p := w.draft(w.sink(), 0)
	p.runs, p.notBefore = 2, p.notBefore.Truncate(time.Second).Add(time.Second)
	in.Trigger = []model.Trigger{{EverySeconds: new(1)}, {Cron: "* * * * * *"}}[w.IntN(2)]
	in.StartAt, in.MaxRuns, in.GraceSeconds = p.notBefore.Format(time.RFC3339), &p.runs, new(1)
	in.CatchUp, in.Overlap = []string{"latest", "all", "none"}[w.IntN(3)], []string{"allow", "skip", "queue"}[w.IntN(3)]
	w.create(in, p)
}

// takeEarlier gives nil until the worker has made a few one-shots.
func (w *worker) takeEarlier() (p *promise) {
	if len(w.earlier) > 1 {
		p, w.earlier = w.earlier[0], w.earlier[1:]
	}
	return p
}

func (w *worker) redeliver() {
	if p := w.takeEarlier(); p != nil {
		answer := w.expect("POST /v1/occurrences/"+p.occurrence+"/redeliver", model.Redelivery{Redelivery: new(1)}, okOrConflict, 0)
		if answer.Status == http.StatusOK {
			p.redelivery = 1
		}
	}
}

func (w *worker) erase() {
	if p := w.takeEarlier(); p != nil {
		p.erased = w.expect("DELETE /v1/schedules/"+p.schedule, nil, okOrConflict, http.StatusNotFound).Status != http.StatusConflict
	}
}

func (w *worker) bulk() {
	items, promises := make([]model.BatchItem, 3), make([]*promise, 3)
	group := NewKey()
	for i := range items {
		items[i].ScheduleInput, promises[i] = w.draft(w.sink(), distant)
		items[i].IdempotencyKey, items[i].Labels = NewKey(), map[string]string{"group": group}
	}
	w.createAll(items, promises)
	w.expect("POST /v1/occurrences/bulk", model.OccurrenceBulk{Action: "cancel", Filter: model.OccurrenceFilter{Schedule: promises[0].schedule}}, ok, 0)
	actions := []string{"pause", "resume", "cancel", "delete"}[:3+w.IntN(2)]
	for _, action := range actions {
		w.expect("POST /v1/schedules/bulk", model.ScheduleBulk{Action: action, Filter: model.ScheduleFilter{Label: []string{"group:" + group}}}, ok, 0)
	}
	for _, p := range promises {
		p.cancelled, p.erased = true, len(actions) == 4
	}
}

// disturbEndpoint changes one that is busy. Its first secret must go on verifying.
func (w *worker) disturbEndpoint() {
	path := " /v1/endpoints/" + w.sink().ID
	w.expect("POST"+path+"/pause", nil, ok, 0)
	w.expect("PATCH"+path, model.EndpointInput{MaxConcurrency: new(64 + w.IntN(128))}, ok, 0)
	w.expect("POST"+path+"/resume", nil, ok, 0)
	w.expect("POST"+path+"/rotate-secret", nil, ok, 0)
	w.expect("POST"+path+"/test", nil, ok, 0)
}

func (w *worker) passingEndpoint() {
	key := NewKey()
	in := model.EndpointInput{URL: w.sink().URL + "/unused", Labels: map[string]string{"key": key}}
	id := Must[model.EndpointSecret](w.Client, "POST /v1/endpoints", in, "Idempotency-Key", key).Endpoint.ID
	if w.IntN(2) == 0 {
		w.expect("DELETE /v1/endpoints/"+id, nil, []int{http.StatusOK, http.StatusNoContent}, http.StatusNotFound)
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.labelled[key] = id
}

func (w *worker) access() {
	key := Must[model.KeyToken](w.Client, "POST /v1/keys", model.KeyInput{Name: "passing", Scopes: []string{model.SchedulesRead}}).Key
	w.expect("DELETE /v1/keys/"+key.ID, nil, []int{http.StatusOK, http.StatusNoContent}, 0)
	in := model.EnvironmentInput{Organization: "trial", Project: "trial", Name: NewKey()}
	answer := w.expect("POST /v1/environments", in, []int{http.StatusCreated}, http.StatusConflict)
	if answer.Status == http.StatusCreated {
		id := Decode[model.EnvironmentResult](w.t, answer).Environment.ID
		w.expect("PATCH /v1/environments/"+id, model.EnvironmentUpdate{Name: "renamed " + id}, ok, 0)
		w.mu.Lock()
		w.renamed = append(w.renamed, id)
		w.mu.Unlock()
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.revoked = append(w.revoked, key.ID)
}
