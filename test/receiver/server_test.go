package receiver_test

import (
	"slices"
	"testing"

	"github.com/bide-dev/bide/internal/proctest"
	"github.com/bide-dev/bide/internal/servertest"
	"github.com/bide-dev/bide/internal/service"
	"github.com/bide-dev/bide/model"
)

type object = map[string]any

// server is a running `bide serve`.
type server struct {
	*servertest.Server
	t *testing.T
}

func startServer(t *testing.T, bide string) server {
	addr, token := proctest.FreeAddr(t), service.NewToken()
	cmd := proctest.Command([]string{"BIDE_BOOTSTRAP_KEY=" + token}, bide, "serve", "--data", t.TempDir(), "--listen", addr, "--allow-destinations", "127.0.0.0/8")
	proctest.Start(t, cmd).AwaitListening(addr)
	return server{servertest.Attach(t, "http://"+addr, token), t}
}

// createEndpoint keeps fewer requests in flight than it takes to open the breaker.
func (s server) createEndpoint(url string, settings object) (id, secret string) {
	s.t.Helper()
	settings["url"], settings["maxConcurrency"], settings["retry"] = url, 12, object{"initialSeconds": 1, "maxSeconds": 1}
	created := servertest.Must[model.EndpointSecret](s.Server, "POST /v1/endpoints", settings)
	return created.Endpoint.ID, created.SigningSecret
}

// schedule makes n occurrences that are due now, and returns their ids.
func (s server) schedule(endpoint string, n int) (ids []string) {
	s.t.Helper()
	item := object{"endpoint": endpoint, "delaySeconds": 0, "data": object{"order": 17}}
	for items := range slices.Chunk(slices.Repeat([]object{item}, n), 1000) {
		for _, result := range servertest.Must[model.BatchResults](s.Server, "POST /v1/schedules/batch", object{"items": items}).Results {
			ids = append(ids, result.Occurrence.ID)
		}
	}
	return ids
}

func (s server) awaitSuccess(ids ...string) {
	s.t.Helper()
	for _, id := range ids {
		proctest.Eventually(s.t, id+" to succeed", func() bool {
			return servertest.Must[model.OccurrenceResult](s.Server, "GET /v1/occurrences/"+id, nil).Occurrence.State == model.Succeeded
		})
	}
}
