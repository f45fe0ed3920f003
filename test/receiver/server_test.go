package receiver_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/bide-dev/bide/internal/proctest"
)

type object = map[string]any

var apiKey = "bide_" + strings.Repeat("0123456789", 4)

// server is a running `bide serve`.
type server struct {
	t    *testing.T
	addr string
}

func startServer(t *testing.T, bide string) server {
	addr := proctest.FreeAddr(t)
	cmd := proctest.Command([]string{"BIDE_BOOTSTRAP_KEY=" + apiKey}, bide, "serve", "--data", t.TempDir(), "--listen", addr, "--allow-destinations", "127.0.0.0/8")
	proctest.Start(t, cmd).AwaitListening(addr)
	return server{t, addr}
}

func (s server) call(method, path string, body, answer any) {
	s.t.Helper()
	var payload io.Reader
	if body != nil {
		payload = bytes.NewReader(must(json.Marshal(body)))
	}
	request := must(http.NewRequest(method, "http://"+s.addr+path, payload))
	request.Header.Set("Authorization", "Bearer "+apiKey)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	if text := must(io.ReadAll(response.Body)); response.StatusCode/100 != 2 || json.Unmarshal(text, answer) != nil {
		s.t.Fatalf("%s %s: %s %s", method, path, response.Status, text)
	}
}

// createEndpoint keeps fewer requests in flight than it takes to open the breaker.
func (s server) createEndpoint(url string, settings object) (id, secret string) {
	s.t.Helper()
	settings["url"], settings["maxConcurrency"], settings["retry"] = url, 12, object{"initialSeconds": 1, "maxSeconds": 1}
	var created struct {
		Endpoint      struct{ ID string }
		SigningSecret string
	}
	s.call("POST", "/v1/endpoints", settings, &created)
	return created.Endpoint.ID, created.SigningSecret
}

// schedule makes n occurrences that are due now, and returns their ids.
func (s server) schedule(endpoint string, n int) (ids []string) {
	s.t.Helper()
	item := object{"endpoint": endpoint, "delaySeconds": 0, "data": object{"order": 17}}
	for items := range slices.Chunk(slices.Repeat([]object{item}, n), 1000) {
		var batch struct {
			Results []struct{ Occurrence struct{ ID string } }
		}
		s.call("POST", "/v1/schedules/batch", object{"items": items}, &batch)
		for _, result := range batch.Results {
			ids = append(ids, result.Occurrence.ID)
		}
	}
	return ids
}

func (s server) awaitSuccess(ids ...string) {
	s.t.Helper()
	for _, id := range ids {
		proctest.Eventually(s.t, id+" to succeed", func() bool {
			var read struct{ Occurrence struct{ State string } }
			s.call("GET", "/v1/occurrences/"+id, nil, &read)
			return read.Occurrence.State == "succeeded"
		})
	}
}
