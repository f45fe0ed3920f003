//go:build linux

package cluster

import (
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/bide-dev/bide/internal/pgtest"
	"github.com/bide-dev/bide/internal/proctest"
	"github.com/bide-dev/bide/model"
	"github.com/bide-dev/bide/test/rig"
)

const lockSchedules = "SELECT FROM schedules FOR UPDATE"

// begin runs a statement in a transaction that is slow to commit.
func begin(t *testing.T, database, statement string) (commit func()) {
	conn, err := pgx.Connect(t.Context(), database)
	if err == nil {
		_, err = conn.Exec(t.Context(), "BEGIN; "+statement)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close(t.Context()) })
	return func() {
		if _, err := conn.Exec(t.Context(), "COMMIT"); err != nil {
			t.Error(err)
		}
	}
}

func waitingForLocks(t *testing.T, database string) int64 {
	return pgtest.Exec(t, database, "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'")
}

func TestAPutThatWaitsWhileItsTwinRunsSendsNothingAgain(t *testing.T) {
	t.Parallel()
	database := pgtest.URL(t)
	site := rig.Start(t, database, 2)
	sink := site.NewSink(model.EndpointInput{})
	twin := model.ScheduleInput{Name: "twin", Trigger: model.Trigger{At: time.Now().Format(time.RFC3339)}, Endpoint: sink.ID}
	finished := twin
	finished.Name = "finished"
	site.Finished(site.Create(finished).Occurrence.ID)

	commit := begin(t, database, lockSchedules)
	var puts sync.WaitGroup
	var created atomic.Int32
	count := func(status int) {
		if status == http.StatusCreated {
			created.Add(1)
		}
	}
	puts.Go(func() {
		batch := map[string]any{"upsert": true, "items": []any{twin, finished}}
		count(rig.Must[model.BatchResults](site.Nodes[0].Client, "POST /v1/schedules/batch", batch).Results[0].Status)
	})
	proctest.Eventually(t, "the batch to wait", func() bool { return waitingForLocks(t, database) > 0 })
	puts.Go(func() { count(site.Nodes[1].Insist("PUT /v1/schedules/by-name/twin", twin).Status) })
	proctest.Eventually(t, "the twin to wait too, or to have run", func() bool {
		return waitingForLocks(t, database) > 1 || len(rig.List[model.Schedule](site.Client, "/v1/schedules?name=twin&status=completed")) > 0
	})
	commit()
	if puts.Wait(); created.Load() != 1 {
		t.Errorf("the two puts made %d schedules", created.Load())
	}
}

func TestAClaimThatWaitsPastTheExpirySendsNothing(t *testing.T) {
	t.Parallel()
	database := pgtest.URL(t)
	site := rig.Start(t, database, 1)
	sink := site.NewSink(model.EndpointInput{})
	rig.Must[any](site.Client, "POST /v1/endpoints/"+sink.ID+"/pause", nil)
	o := site.Create(model.ScheduleInput{Trigger: model.Trigger{DelaySeconds: new(0)}, Endpoint: sink.ID, ExpiresAfterSeconds: new(2)}).Occurrence

	commit := begin(t, database, lockSchedules)
	rig.Must[any](site.Client, "POST /v1/endpoints/"+sink.ID+"/resume", nil)
	time.Sleep(time.Until(o.PlannedFor.Add(2100 * time.Millisecond)))
	commit()
	if state := site.Finished(o.ID).State; state != model.SkippedStale || len(sink.Arrivals()) != 0 {
		t.Errorf("it ended %s, after %d requests", state, len(sink.Arrivals()))
	}
}

func TestABreakerThatOpensBesideAnAcknowledgementIsRecorded(t *testing.T) {
	t.Parallel()
	database := pgtest.URL(t)
	site := rig.Start(t, database, 1)
	sink := site.NewSink(model.EndpointInput{MaxConcurrency: new(1)})
	var failing atomic.Int32
	failing.Store(20)
	sink.Behave(func(w http.ResponseWriter, _ *http.Request, _ *rig.Arrival) {
		if failing.Add(-1) >= 0 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	commit := begin(t, database, "UPDATE endpoints SET streak = 1")
	var made []model.ScheduleResult
	for range 20 {
		made = append(made, site.Soon(sink.ID, 0))
	}
	proctest.Eventually(t, "the round to wait", func() bool { return waitingForLocks(t, database) > 0 })
	commit()
	for _, s := range made {
		site.Finished(s.Occurrence.ID)
	}
	if pgtest.Exec(t, database, "SELECT FROM tags") != 1 {
		t.Error("the endpoint has other tags than that of its URL")
	}
}
