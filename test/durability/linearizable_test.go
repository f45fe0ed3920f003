//go:build linux

// Package durability tests what an answer promises: that it is in order, on disk, and survives being moved.
package durability

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/bide-dev/bide/internal/pgtest"
	"github.com/bide-dev/bide/model"
	"github.com/bide-dev/bide/test/rig"
)

func TestMain(m *testing.M) { os.Exit(rig.Main(m)) }

// A resource is what one idempotency key makes. Its value is a label, and body is the value that it was created with.
type resource struct {
	id                   string
	version, value, body int
}

type call struct {
	kind           string
	value, ifMatch int
}

type reply struct {
	status         int
	id             string
	version, value int
	replayed       bool
}

// step is the rules of idempotency keys and conditional writes, for one client at a time.
func step(r resource, in call, id string) (resource, reply) {
	want := reply{status: http.StatusOK}
	switch {
	case in.kind == "create" && r.id == "":
		r, want.status = resource{id, 1, in.value, in.value}, http.StatusCreated
	case in.kind == "create" && in.value != r.body:
		return r, reply{status: http.StatusUnprocessableEntity}
	case in.kind == "create":
		want.status, want.replayed = http.StatusCreated, true
	case in.kind == "update" && in.ifMatch != 0 && in.ifMatch != r.version:
		return r, reply{status: http.StatusConflict}
	case in.kind == "update":
		r.version, r.value = r.version+1, in.value
	}
	want.id, want.version, want.value = r.id, r.version, r.value
	return r, want
}

var contract = porcupine.Model{
	Init: func() any { return resource{} },
	Step: func(state, in, out any) (bool, any) {
		next, want := step(state.(resource), in.(call), out.(reply).id)
		return want == out, next
	},
}

func TestCreatesAndConditionalWritesAreLinearizable(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		name     string
		database func(testing.TB) string
		nodes    int
	}{
		{"one node on the embedded store", func(testing.TB) string { return "" }, 1},
		{"three nodes on PostgreSQL", pgtest.URL, 3},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			site := rig.Start(t, tc.database(t), tc.nodes)
			sink := site.NewSink(model.EndpointInput{})
			bodies := map[string]map[string]any{"schedule": {"endpoint": sink.ID, "delaySeconds": 3600}, "endpoint": {"url": sink.URL}}
			statuses := map[int]int{}
			for round := range 30 {
				noun := []string{"schedule", "endpoint"}[round%2]
				history := contend(t, site, noun, bodies[noun], uint64(round))
				if !porcupine.CheckOperations(contract, history) {
					t.Fatalf("no order of these calls on one %s explains their answers:\n%+v", noun, history)
				}
				for _, op := range history {
					statuses[op.Output.(reply).status]++
				}
			}
			if len(statuses) != 4 {
				t.Errorf("the answers were %v, so the clients did not race in every way", statuses)
			}
		})
	}
}

// contend has several clients create with one key, and then read, update and create again.
func contend(t *testing.T, site *rig.Site, noun string, fields map[string]any, seed uint64) (history []porcupine.Operation) {
	key, began := rig.NewKey(), time.Now()
	var mu sync.Mutex
	var clients sync.WaitGroup
	for client := range 6 {
		clients.Go(func() {
			random := rand.New(rand.NewPCG(seed, uint64(client)))
			var known reply
			for turn := range 12 {
				in := call{kind: "create", value: random.IntN(2)}
				route, body, headers := "POST /v1/"+noun+"s", maps.Clone(fields), []string{"Idempotency-Key", key}
				switch roll := random.IntN(8); {
				case known.id == "" || roll == 0:
				case roll < 3:
					in, route, body = call{kind: "read"}, "GET /v1/"+noun+"s/"+known.id, nil
				default:
					in, route, body = call{kind: "update", value: 100*(client+1) + turn}, "PATCH /v1/"+noun+"s/"+known.id, map[string]any{}
					if roll > 3 {
						in.ifMatch, headers = known.version, []string{"If-Match", fmt.Sprintf(`"%d"`, known.version)}
					}
				}
				var sent any
				if body != nil {
					body["labels"], sent = map[string]string{"value": strconv.Itoa(in.value)}, body
				}
				op := porcupine.Operation{ClientId: client, Input: in, Call: int64(time.Since(began))}
				answer, err := site.Try(time.Minute, route, sent, headers...)
				op.Return = int64(time.Since(began))
				if err != nil {
					t.Error(err)
					return
				}
				out := parse(t, answer, noun)
				if op.Output = out; out.id != "" {
					known = out
				}
				mu.Lock()
				history = append(history, op)
				mu.Unlock()
			}
		})
	}
	clients.Wait()
	return history
}

func parse(t *testing.T, answer rig.Answer, noun string) reply {
	out := reply{status: answer.Status, replayed: answer.Header.Get("Idempotency-Replayed") != ""}
	if answer.Status/100 == 2 {
		shown := rig.Decode[struct {
			ID     string            `json:"id"`
			Labels map[string]string `json:"labels"`
		}](t, rig.Answer{Body: rig.Decode[map[string]json.RawMessage](t, answer)[noun]})
		// What is not a number stays 0, which the model never expects of a version.
		out.id = shown.ID
		out.version, _ = strconv.Atoi(strings.Trim(answer.Header.Get("ETag"), `"`))
		out.value, _ = strconv.Atoi(shown.Labels["value"])
	}
	return out
}
