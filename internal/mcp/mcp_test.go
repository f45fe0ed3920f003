package mcp_test

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/bide-dev/bide/internal/mcp/mcptest"
	"github.com/bide-dev/bide/internal/server"
	"github.com/bide-dev/bide/internal/servertest"
	"github.com/bide-dev/bide/model"
)

func keyWith(s *servertest.Server, scopes ...string) model.KeyToken {
	return servertest.Must[model.KeyToken](s, "POST /v1/keys", model.KeyInput{Name: "agent", Scopes: scopes})
}

func TestAnAgentSchedulesACallback(t *testing.T) {
	const data = `{"z":9223372036854775807,"a":[1.50,"é"]}`
	s, sink := servertest.Start(t), servertest.NewSink(t)
	agent := mcptest.Connect(t, mcptest.HTTP(s.URL, s.Token))
	create := `{"delaySeconds":60,"idempotencyKey":"order-17-reminder","url":"` + sink.URL + `","labels":{"a":"1","b":"2"},"data":` + data + `}`
	made := mcptest.Must[model.ScheduleResult](agent, "schedules_create", create)
	again := mcptest.Must[model.ScheduleResult](agent, "schedules_create", create)
	listed := mcptest.Must[model.Page[model.Schedule]](agent, "schedules_list", `{"label":["a:1","b:2"],"limit":5,"cursor":null}`)
	if again.Schedule.ID != made.Schedule.ID || len(listed.Items) != 1 || string(listed.Items[0].Data) != data {
		t.Fatalf("made %s and %s, listed %+v", made.Schedule.ID, again.Schedule.ID, listed.Items)
	}
	id := `"id":"` + made.Schedule.ID + `"`
	mcptest.Must[any](agent, "schedules_pause", `{`+id+`,"ifMatch":1}`)
	mcptest.Must[any](agent, "schedules_resume", `{`+id+`,"ifMatch":"\"2\""}`)
	if cleared := mcptest.Must[model.ScheduleResult](agent, "schedules_update", `{"labels":null,`+id+`,"ifMatch":"3"}`); len(cleared.Schedule.Labels) != 0 {
		t.Errorf("labels %v", cleared.Schedule.Labels)
	}
	s.Advance(time.Minute)
	attempts := mcptest.Must[model.Page[model.Attempt]](agent, "attempts_list", `{"id":"`+made.Occurrence.ID+`"}`)
	if calls := sink.Calls(); len(calls) != 1 || string(calls[0].Data) != data || len(attempts.Items) != 1 {
		t.Errorf("received %+v in attempts %+v", calls, attempts.Items)
	}
	mcptest.Must[struct{}](agent, "schedules_delete", `{`+id+`}`)
}

func TestRefusalsReachTheAgent(t *testing.T) {
	s, sink := servertest.Start(t), servertest.NewSink(t)
	agent := mcptest.Connect(t, mcptest.HTTP(s.URL, s.Token))
	made := mcptest.Must[model.ScheduleResult](agent, "schedules_put", `{"name":"a/b","everySeconds":3600,"url":"`+sink.URL+`"}`)
	tests := []struct{ name, tool, arguments, want string }{
		{"a misspelt field", "schedules_create", `{"delay_seconds":1}`, "write delaySeconds"},
		{"a misspelt filter", "schedules_list", `{"state":"active"}`, "state is not known"},
		{"a field twice", "schedules_update", `{"id":$ID,"name":"a","name":"b"}`, "given twice"},
		{"an id twice", "schedules_cancel", `{"id":$ID,"id":$ID}`, "given twice"},
		{"no id", "schedules_cancel", `{}`, "id is required"},
		{"an id that is a list", "schedules_cancel", `{"id":[$ID]}`, "must be a string"},
		{"arguments that are a list", "schedules_list", `[1]`, "must be a JSON object"},
		{"a stale version", "schedules_cancel", `{"id":$ID,"ifMatch":7}`, "version_conflict"},
		{"an empty version", "schedules_cancel", `{"id":$ID,"ifMatch":""}`, "invalid_request"},
		{"a key that would be ignored", "schedules_run", `{"id":$ID,"idempotencyKey":"order-17-reminder"}`, "idempotencyKey is not known"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			text, refused, err := agent.Call(tt.tool, strings.ReplaceAll(tt.arguments, "$ID", `"`+made.Schedule.ID+`"`))
			if err != nil || !refused || !strings.Contains(text, tt.want) {
				t.Errorf("got %s, %v; want a refusal with %q", text, err, tt.want)
			}
		})
	}
	if now := mcptest.Must[model.ScheduleResult](agent, "schedules_read", `{"id":"`+made.Schedule.ID+`"}`); now.Schedule.Version != 1 {
		t.Errorf("a refusal wrote: %+v", now.Schedule)
	}
}

func TestAKeyGetsOnlyTheToolsInItsScopes(t *testing.T) {
	s := servertest.Start(t, func(c *server.Config) { c.Dev = false })
	tests := map[string]string{
		model.EndpointsRead:  "endpoints_list endpoints_read",
		model.EndpointsWrite: "endpoints_create endpoints_delete endpoints_pause endpoints_resume endpoints_test endpoints_update",
		model.SchedulesRead:  "attempts_feed attempts_list forecast_read occurrences_list occurrences_read schedules_list schedules_preview schedules_read stats_read",
	}
	for scope, want := range tests {
		t.Run(scope, func(t *testing.T) {
			key := keyWith(s, scope)
			agent := mcptest.Connect(t, mcptest.HTTP(s.URL, key.Token))
			if diff := cmp.Diff(strings.Fields(want), agent.ToolNames()); diff != "" {
				t.Error(diff)
			}
			if text, _, err := agent.Call("schedules_cancel", `{"id":"x"}`); err == nil {
				t.Errorf("a tool that is not offered answered %s", text)
			}
			servertest.Must[any](s, "DELETE /v1/keys/"+key.Key.ID, nil)
			if _, err := agent.ListTools(t.Context(), nil); err == nil {
				t.Error("a revoked key still works")
			}
		})
	}
	if got := s.As(t, "").Call("POST /mcp", "{}"); got.Problem().Code != model.Unauthenticated || got.Header.Get("WWW-Authenticate") != "Bearer" {
		t.Errorf("without a key: %d %s", got.Status, got.Body)
	}
}

func TestNoToolReturnsASecretOrManagesKeys(t *testing.T) {
	s, sink := servertest.Start(t), servertest.NewSink(t)
	agent := mcptest.Connect(t, mcptest.HTTP(s.URL, s.Token))
	for _, name := range agent.ToolNames() {
		if strings.HasPrefix(name, "keys_") || strings.Contains(name, "Secret") || name == "attempts_acknowledge" {
			t.Errorf("%s is offered", name)
		}
	}
	for _, call := range []string{"first", "replayed"} {
		result, err := agent.CallTool(t.Context(), &mcp.CallToolParams{Name: "endpoints_create", Arguments: map[string]any{
			"url": sink.URL, "idempotencyKey": "billing-endpoint-1", "secretHeaders": map[string]string{"X-Token": "hunter2"},
		}})
		whole, _ := json.Marshal(result)
		if err != nil || result.IsError || strings.Contains(string(whole), "whsec_") || strings.Contains(string(whole), "hunter2") {
			t.Errorf("%s call: %s, %v", call, whole, err)
		}
	}
}

func TestSchemasAndHints(t *testing.T) {
	s := servertest.Start(t)
	listed, err := mcptest.Connect(t, mcptest.HTTP(s.URL, s.Token)).ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	schemas := map[string]*jsonschema.Resolved{}
	for _, tool := range listed.Tools {
		var schema jsonschema.Schema
		text, _ := json.Marshal(tool.InputSchema)
		if err := json.Unmarshal(text, &schema); err != nil {
			t.Fatal(err)
		}
		if schemas[tool.Name], err = schema.Resolve(nil); err != nil {
			t.Fatalf("%s: %v", tool.Name, err)
		}
		_, verb, _ := strings.Cut(tool.Name, "_")
		hints := tool.Annotations
		if hints.ReadOnlyHint != slices.Contains([]string{"list", "read", "feed", "preview"}, verb) ||
			*hints.DestructiveHint != slices.Contains([]string{"update", "put", "cancel", "delete", "batch", "bulk"}, verb) {
			t.Errorf("%s: read-only %t, destructive %t", tool.Name, hints.ReadOnlyHint, *hints.DestructiveHint)
		}
	}
	tests := []struct {
		tool, arguments string
		valid           bool
	}{
		{"schedules_create", `{"cron":"0 9 * * *","url":"u","data":[{"a":1}],"retry":{"maxAttempts":3},"idempotencyKey":"order-17-reminder"}`, true},
		{"schedules_create", `{"retry":{"attempts":3}}`, false},
		{"schedules_update", `{"id":"x","ifMatch":3,"retry":null,"data":null}`, true},
		{"schedules_update", `{"name":"n"}`, false},
		{"schedules_batch", `{"items":[{"delaySeconds":1,"labels":{"a":"b"}}]}`, true},
		{"schedules_batch", `{"items":[{"delaySeconds":"1"}]}`, false},
		{"schedules_list", `{"label":["a:b"],"limit":5,"status":"paused"}`, true},
		{"schedules_list", `{"status":"gone"}`, false},
	}
	for _, tt := range tests {
		var arguments any
		if err := json.Unmarshal([]byte(tt.arguments), &arguments); err != nil {
			t.Fatal(err)
		}
		if err := schemas[tt.tool].Validate(arguments); (err == nil) != tt.valid {
			t.Errorf("%s %s: %v", tt.tool, tt.arguments, err)
		}
	}
}

func TestAPlainPostThroughAReverseProxy(t *testing.T) {
	s, sink := servertest.Start(t), servertest.NewSink(t)
	const data = `{"html":"<b>&</b>"}`
	body := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"schedules_create","arguments":{"delaySeconds":0,"url":"` + sink.URL + `","data":` + data + `}}}`
	request, err := http.NewRequest(http.MethodPost, s.URL+"/mcp", strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	request.Host = "bide.example.com"
	request.Header = http.Header{"Authorization": {"Bearer " + s.Token}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	response.Body.Close()
	if response.StatusCode != http.StatusOK {
		t.Fatal(response.Status)
	}
	if got := sink.Wait(1)[0].Data; string(got) != data {
		t.Errorf("received %s", got)
	}
}

func TestABatchIsRefused(t *testing.T) {
	answer := servertest.Start(t).Call("POST /mcp", ` [{"jsonrpc":"2.0","id":1,"method":"tools/list"}]`, "Content-Type", "application/json", "Accept", "application/json, text/event-stream")
	if !strings.Contains(answer.Problem().Detail, "batch") {
		t.Errorf("got %d %.200s", answer.Status, answer.Body)
	}
}
