// Package mcptest plays an agent, with the official MCP client.
package mcptest

import (
	"encoding/json"
	"net/http"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Agent is a connected client. It disconnects when the test ends.
type Agent struct {
	*mcp.ClientSession
	t testing.TB
}

type bearer string

func (token bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(token))
	return http.DefaultTransport.RoundTrip(r)
}

// HTTP reaches a server's /mcp with an API key.
func HTTP(baseURL, token string) mcp.Transport {
	return &mcp.StreamableClientTransport{Endpoint: baseURL + "/mcp", HTTPClient: &http.Client{Transport: bearer(token)}}
}

// Connect opens a session.
func Connect(t testing.TB, transport mcp.Transport) Agent {
	t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	return Agent{session, t}
}

// ToolNames lists the tools on offer.
func (a Agent) ToolNames() (names []string) {
	a.t.Helper()
	for tool, err := range a.Tools(a.t.Context(), nil) {
		if err != nil {
			a.t.Fatal(err)
		}
		names = append(names, tool.Name)
	}
	return names
}

// Call runs a tool with arguments in JSON, and returns the text of its result.
func (a Agent) Call(tool, arguments string) (text string, refused bool, err error) {
	result, err := a.CallTool(a.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	if err != nil {
		return "", false, err
	}
	return result.Content[0].(*mcp.TextContent).Text, result.IsError, nil
}

// Must is Call for a call that must succeed, and decodes the result.
func Must[T any](a Agent, tool, arguments string) (out T) {
	a.t.Helper()
	text, refused, err := a.Call(tool, arguments)
	if err != nil || refused || json.Unmarshal([]byte(text), &out) != nil {
		a.t.Fatalf("%s: %s %v", tool, text, err)
	}
	return out
}
