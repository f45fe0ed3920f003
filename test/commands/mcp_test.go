package commands_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/bide-dev/bide/internal/mcp/mcptest"
	"github.com/bide-dev/bide/internal/proctest"
	"github.com/bide-dev/bide/internal/server"
	"github.com/bide-dev/bide/internal/servertest"
	"github.com/bide-dev/bide/model"
)

func (p program) mcp(t *testing.T) {
	const data = `{"z":9223372036854775807,"a":1.50}`
	s, sink := servertest.Start(t, func(c *server.Config) { c.Listen = proctest.FreeAddr(t) }), servertest.NewSink(t)
	endpoint := servertest.Must[model.EndpointSecret](s, "POST /v1/endpoints", model.EndpointInput{URL: sink.URL}).Endpoint.ID
	key := servertest.Must[model.KeyToken](s, "POST /v1/keys", model.KeyInput{Name: "agent", Scopes: []string{model.SchedulesWrite}})
	keyFile := filepath.Join(t.TempDir(), "key")
	useKey := func(token string) {
		if err := os.WriteFile(keyFile, []byte(token), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	useKey(key.Token)
	agent := mcptest.Connect(t, &mcp.CommandTransport{Command: p.command(t, []string{"BIDE_API_URL=" + s.URL, "BIDE_API_KEY_FILE=" + keyFile}, "mcp")})
	if names := agent.ToolNames(); !slices.Contains(names, "schedules_create") || slices.Contains(names, "schedules_list") {
		t.Errorf("offered %s", names)
	}
	create := `{"delaySeconds":0,"endpoint":"` + endpoint + `","data":` + data + `}`
	refused := func(arguments, want string) {
		t.Helper()
		_, _, err := agent.Call("schedules_create", arguments)
		wantMatch(t, fmt.Sprint(err), want)
	}

	refused(`{"data":"`+strings.Repeat("x", 1<<20)+`"}`, "payload_too_large")
	s.Stop()
	refused(create, "No answer from Bide")
	s.Restart()
	useKey("") // As a pipe reads the second time.
	made := mcptest.Must[model.ScheduleResult](agent, "schedules_create", create)
	if got := sink.Wait(1)[0].Data; string(got) != data || string(made.Schedule.Data) != data {
		t.Errorf("received %s, and the agent was shown %s", got, made.Schedule.Data)
	}
	servertest.Must[any](s, "DELETE /v1/keys/"+key.Key.ID, nil)
	refused(create, "revoked")
	useKey(s.Token)
	mcptest.Must[model.ScheduleResult](agent, "schedules_create", create)
}

// mcpByHand speaks an earlier version of the protocol, and ends its input at once.
func (p program) mcpByHand(t *testing.T) {
	s, elsewhere := servertest.Start(t), servertest.NewSink(t)
	redirect := httptest.NewServer(http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect))
	defer redirect.Close()
	for url, want := range map[string]string{s.URL: `"protocolVersion":"2025-06-18"`, redirect.URL: "something else answered 307"} {
		cmd := p.command(t, []string{"BIDE_API_KEY=" + s.Token}, "mcp", "--api-url", url)
		cmd.Stdin = strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"schedules_list"}}
`)
		output := string(must(cmd.Output()))
		if wantMatch(t, output, want); strings.Count(output, "\n") != 2 || strings.Contains(output, `"error"`) != (url != s.URL) {
			t.Errorf("answered %s", output)
		}
	}
	if len(elsewhere.Calls()) > 0 {
		t.Error("the key followed a redirect")
	}
}
