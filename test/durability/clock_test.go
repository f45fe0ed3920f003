//go:build linux

package durability

import (
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/bide-dev/bide/internal/clock"
	"github.com/bide-dev/bide/internal/server"
	"github.com/bide-dev/bide/internal/servertest"
	"github.com/bide-dev/bide/model"
	"github.com/bide-dev/bide/test/rig"
)

func TestSteppingTheWallClockLosesDoublesAndHastensNothing(t *testing.T) {
	rig.OnEachStore(t, func(t *testing.T, database string) {
		wall := &clock.Movable{Base: time.Now}
		running := servertest.Start(t, func(c *server.Config) {
			c.Database, c.Dev, c.Clock, c.BootstrapKey = database, false, wall.Now, rig.Token
		})
		client := rig.NewClient(t, running.URL)
		sink := client.NewSink(model.EndpointInput{MaxPerSecond: new(1000)})
		var seen sync.Map
		sink.Behave(func(_ http.ResponseWriter, _ *http.Request, a *rig.Arrival) {
			if _, twice := seen.LoadOrStore(a.Schedule+a.PlannedFor.String(), true); twice || wall.Now().Before(a.PlannedFor) {
				t.Errorf("the run for %s arrived at %s; twice: %t", a.PlannedFor, wall.Now(), twice)
			}
		})
		const hour = 3600
		hourly := client.Create(model.ScheduleInput{Trigger: model.Trigger{EverySeconds: new(hour)}, Endpoint: sink.ID, CatchUp: "all"})
		client.Soon(sink.ID, 2*hour)
		client.Soon(sink.ID, 5*hour)

		callbacks := 0
		for _, step := range []struct {
			name string
			by   time.Duration
			due  int
		}{
			{"back before anything has run", -time.Hour, 0},
			{"forward over three runs and a one-shot", 4*time.Hour + time.Minute, 4},
			{"back over the runs that were made", -3 * time.Hour, 0},
			{"forward over them again", 3 * time.Hour, 0},
			{"forward over two more and the other one-shot", 2 * time.Hour, 3},
			{"back a year", -365 * 24 * time.Hour, 0},
		} {
			wall.Move(step.by)
			sink.Await(callbacks + step.due)
			// What is made after the step is due by the new time, and goes behind anything that is wrongly due.
			client.Finished(client.Soon(sink.ID, 0).Occurrence.ID)
			if callbacks += step.due + 1; len(sink.Arrivals()) != callbacks {
				t.Fatalf("%s: %d callbacks so far, want %d", step.name, len(sink.Arrivals()), callbacks)
			}
		}
		next := rig.Must[model.ScheduleResult](client, "GET /v1/schedules/"+hourly.Schedule.ID, nil).Occurrence.PlannedFor
		if want := hourly.Occurrence.PlannedFor.Add(5 * time.Hour); !next.Equal(want) {
			t.Errorf("the next run is at %s, want %s", next, want)
		}
	})
}

func TestALimitedEndpointGoesOnAfterTheClockStepsBack(t *testing.T) {
	t.Parallel()
	wall := &clock.Movable{Base: time.Now}
	running := servertest.Start(t, func(c *server.Config) { c.Dev, c.Clock, c.BootstrapKey = false, wall.Now, rig.Token })
	client := rig.NewClient(t, running.URL)
	sink := client.NewSink(model.EndpointInput{MaxPerSecond: new(1)})
	for i := range 2 {
		client.Create(model.ScheduleInput{Trigger: model.Trigger{At: time.Now().Add(-time.Duration(2+i) * time.Hour).Format(time.RFC3339)}, Endpoint: sink.ID})
	}
	client.Finished(sink.Await(1)[0].Occurrence)
	wall.Move(-time.Hour)
	sink.Await(2)
}
