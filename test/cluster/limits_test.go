//go:build linux

package cluster

import (
	"net/http"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/bide-dev/bide/internal/pgtest"
	"github.com/bide-dev/bide/model"
	"github.com/bide-dev/bide/test/rig"
)

func TestMaxConcurrencyHoldsAcrossNodes(t *testing.T) {
	t.Parallel()
	site := rig.Start(t, pgtest.URL(t), 3)
	sink := site.NewSink(model.EndpointInput{MaxConcurrency: new(4)})
	var mu sync.Mutex
	var inside, most int
	enter := func(n int) {
		mu.Lock()
		defer mu.Unlock()
		inside += n
		most = max(most, inside)
	}
	full := make(chan struct{})
	sink.Behave(func(http.ResponseWriter, *http.Request, *rig.Arrival) {
		enter(1)
		<-full
		time.Sleep(30 * time.Millisecond)
		enter(-1)
	})
	for i := range 120 {
		site.Nodes[i%3].Soon(sink.ID, 0)
	}
	sink.Await(4)
	close(full)
	for i, n := range site.Nodes {
		sink.Await(20 * (i + 1))
		n.Quit()
		n.Start()
	}
	sink.Await(120)
	mu.Lock()
	defer mu.Unlock()
	if most != 4 {
		t.Errorf("the receiver had up to %d requests at once, want 4", most)
	}
}

func TestMaxPerSecondHoldsAcrossNodesAndRestarts(t *testing.T) {
	t.Parallel()
	const rate = 2
	site := rig.Start(t, pgtest.URL(t), 3)
	sink := site.NewSink(model.EndpointInput{MaxPerSecond: new(rate)})
	var created []model.ScheduleResult
	for i := range 10 {
		created = append(created, site.Nodes[i%3].Soon(sink.ID, 0))
	}
	for i, n := range site.Nodes {
		sink.Await(2 * (i + 1))
		n.Crash()
	}
	// A receiver's own times would also show how unevenly this machine ran its processes.
	var starts []time.Time
	for _, c := range created {
		site.Finished(c.Occurrence.ID)
		for _, attempt := range site.Attempts(c.Occurrence.ID) {
			starts = append(starts, attempt.StartedAt.Time)
		}
	}
	slices.SortFunc(starts, time.Time.Compare)
	for i := range starts[rate:] {
		if span := starts[i+rate].Sub(starts[i]); span < time.Second {
			t.Errorf("%d attempts started within %s", rate+1, span)
		}
	}
}

func TestARevokedKeyStopsWorkingOnEveryNodeWithinASecond(t *testing.T) {
	t.Parallel()
	site := rig.Start(t, pgtest.URL(t), 3)
	key := rig.Must[model.KeyToken](site.Client, "POST /v1/keys", model.KeyInput{Name: "leaked", Scopes: []string{model.SchedulesRead}})
	wantEverywhere := func(status int) {
		t.Helper()
		for _, n := range site.Nodes {
			if got := n.Insist("GET /v1/schedules", nil, "Authorization", "Bearer "+key.Token).Status; got != status {
				t.Errorf("%s answered %d, want %d", n.Addr, got, status)
			}
		}
	}
	wantEverywhere(http.StatusOK)
	site.Nodes[0].Insist("DELETE /v1/keys/"+key.Key.ID, nil)
	time.Sleep(time.Second)
	wantEverywhere(http.StatusUnauthorized)
}

func TestAnEndpointChangedOnOneNodeIsChangedForTheOneThatSends(t *testing.T) {
	t.Parallel()
	database := pgtest.URL(t)
	sender, editor := rig.NewNode(t, database), rig.NewNode(t, database)
	editor.Flags = []string{"--no-dispatch"}
	rig.StartNodes(t, sender, editor)
	sink := editor.NewSink(model.EndpointInput{})
	paths := make(chan string, 10)
	sink.Behave(func(_ http.ResponseWriter, r *http.Request, _ *rig.Arrival) { paths <- r.URL.Path })
	change := func(method, action string, body any) {
		rig.Must[model.EndpointResult](editor.Client, method+" /v1/endpoints/"+sink.ID+action, body)
	}
	for _, path := range []string{"/one", "/two", "/three"} {
		change("PATCH", "", model.EndpointInput{URL: sink.URL + path})
		editor.Finished(editor.Soon(sink.ID, 0).Occurrence.ID)
		if got := <-paths; got != path {
			t.Errorf("the callback went to %s, want %s", got, path)
		}
	}

	change("POST", "/pause", nil)
	held := editor.Soon(sink.ID, 0).Occurrence.ID
	editor.Finished(editor.Soon(editor.NewSink(model.EndpointInput{}).ID, 0).Occurrence.ID)
	if n := len(sink.Arrivals()); n != 3 {
		t.Errorf("a paused endpoint has had %d callbacks, want 3", n)
	}
	change("POST", "/resume", nil)
	editor.Finished(held)
}

func TestAStoppingNodeHandsOverTheLanesThatItHasFinishedWith(t *testing.T) {
	t.Parallel()
	database := pgtest.URL(t)
	leaving := rig.Start(t, database, 1).Nodes[0]
	slow, quick := leaving.NewSink(model.EndpointInput{}), leaving.NewSink(model.EndpointInput{})
	releaseSlow, releaseQuick := slow.Hold(), quick.Hold()
	long := leaving.Soon(slow.ID, 0).Occurrence.ID
	leaving.Soon(quick.ID, 0)
	slow.Await(1)
	quick.Await(1)
	staying := rig.Start(t, database, 1)

	leaving.Signal(syscall.SIGTERM)
	leaving.AwaitClosed()
	next := staying.Soon(quick.ID, 0).Occurrence.ID
	releaseQuick()
	staying.Finished(next)
	releaseSlow()
	if o := staying.Finished(long); o.Attempts != 1 || leaving.Wait() != 0 {
		t.Errorf("the slow callback took %d attempts: the other lane waited until the stop had cut it off", o.Attempts)
	}
}
