//go:build linux

package durability

import (
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/bide-dev/bide/internal/pgtest"
	"github.com/bide-dev/bide/internal/proctest"
	"github.com/bide-dev/bide/model"
	"github.com/bide-dev/bide/test/rig"
)

func needStrace(t *testing.T) {
	if _, err := exec.LookPath("strace"); err != nil {
		t.Skip("needs strace")
	}
}

// A kill leaves the page cache alone, so only the order of system calls shows that power loss is survived.
func TestEveryAcceptedWriteFollowsAnFsyncOfItsLog(t *testing.T) {
	t.Parallel()
	needStrace(t)
	t.Run("sqlite", func(t *testing.T) { t.Parallel(); wantSyncs(t, "") })
	for _, setting := range []string{"on", "off"} {
		t.Run("postgres with synchronous_commit="+setting, func(t *testing.T) {
			t.Parallel()
			server := pgtest.StartUnder(t, tracer("."), "synchronous_commit="+setting)
			wantSyncs(t, server.NewDatabase(t), server.Dir())
		})
	}
}

// A write is a request that got a 2xx. Its marks are texts that it stored and that nothing else has.
// One that stores no text has the empty mark, which any write to the log holds, and since is when it was sent.
type write struct {
	route, id string
	since     time.Time
	marks     []string
}

func wantSyncs(t *testing.T, database string, traces ...string) {
	node, dir := rig.NewNode(t, database), t.TempDir()
	node.Wrapper, node.Flags = tracer(dir), []string{"--no-dispatch"}
	node.Start()
	c := &caller{t: t, Client: node.Client}
	c.makeEachKindOfWrite()
	c.makeOverlappingWrites()

	var calls trace
	proctest.Eventually(t, "the trace to show every answer", func() bool {
		calls = readTrace(t, append(traces, dir))
		return !slices.ContainsFunc(c.writes, func(w write) bool { return calls.answer(w.id) == nil })
	})
	for _, w := range c.writes {
		for _, mark := range w.marks {
			if fault := calls.fault(w.since, mark, calls.answer(w.id).start); fault != "" {
				t.Errorf("%s was answered though %s", w.route, fault)
				break
			}
		}
	}
}

type caller struct {
	*rig.Client
	t        *testing.T
	endpoint string
	mu       sync.Mutex
	writes   []write
}

func (c *caller) write(route string, body any, marks ...string) rig.Answer {
	var since time.Time
	if marks[0] == "" {
		since = time.Now()
	}
	answer := c.Insist(route, body, "Idempotency-Key", "the key of a write "+marks[0]+".")
	if answer.Status/100 != 2 {
		c.t.Fatalf("%s: %d %s", route, answer.Status, answer.Body)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.writes = append(c.writes, write{route, answer.Header.Get("Request-Id"), since, marks})
	return answer
}

// marked has its mark twice, since the end of a page may split one.
func (c *caller) marked() (in model.ScheduleInput, mark string) {
	mark = "mark" + rig.NewKey()
	return model.ScheduleInput{Trigger: model.Trigger{At: time.Now().Add(time.Hour).Format(time.RFC3339)}, Endpoint: c.endpoint, Data: []byte(`"` + mark + strings.Repeat(" ", 500) + mark + `"`)}, mark
}

// makeEachKindOfWrite makes one at a time, so the empty mark finds a request's own write to the log.
func (c *caller) makeEachKindOfWrite() {
	made := c.write("POST /v1/endpoints", model.EndpointInput{URL: "http://127.0.0.1/never-called"}, "")
	c.endpoint = rig.Decode[model.EndpointSecret](c.t, made).Endpoint.ID
	in, mark := c.marked()
	path := " /v1/schedules/" + rig.Decode[model.ScheduleResult](c.t, c.write("POST /v1/schedules", in, mark)).Schedule.ID
	in, mark = c.marked()
	c.write("PATCH"+path, model.ScheduleInput{Data: in.Data}, mark)
	for _, route := range []string{"POST" + path + "/pause", "POST" + path + "/cancel", "DELETE" + path, "POST /v1/endpoints/" + c.endpoint + "/rotate-secret"} {
		c.write(route, nil, "")
	}
	c.write("POST /v1/keys", model.KeyInput{Name: "reader", Scopes: []string{model.SchedulesRead}}, "")
}

// makeOverlappingWrites staggers its callers, so that some write while another's sync is under way.
// Each request is made twice: the repeat writes nothing, and must still wait for the first one's sync.
func (c *caller) makeOverlappingWrites() {
	var callers sync.WaitGroup
	for i := range 8 {
		callers.Go(func() {
			for turn := range 10 {
				in, mark := c.marked()
				route := []string{"POST /v1/schedules", "PUT /v1/schedules/by-name/" + mark}[i%2]
				var twins sync.WaitGroup
				for _, quarters := range []int{i, i + turn} {
					twins.Go(func() {
						time.Sleep(syncDelay * time.Duration(quarters) / 4)
						c.write(route, in, mark)
					})
				}
				twins.Wait()
			}
		})
	}
	// This one takes several writes to the log.
	items, marks := make([]model.BatchItem, 400), make([]string, 400)
	for i := range items {
		items[i].ScheduleInput, marks[i] = c.marked()
	}
	defer callers.Wait()
	c.write("POST /v1/schedules/batch", model.Batch{Items: items}, marks...)
}
