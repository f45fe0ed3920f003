package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/bide-dev/bide/model"
)

// Bridge relays the messages on standard input and output to a server, until
// the input or ctx ends. It reads no arguments or results, so no number is rounded.
// It asks for the key at each request, since a `bide dev` that restarts has a new one.
func Bridge(ctx context.Context, baseURL string, apiKey func() string) error {
	agent, err := new(mcp.StdioTransport).Connect(ctx)
	if err != nil {
		return err
	}
	defer agent.Close()
	server := &mcp.StreamableClientTransport{Endpoint: baseURL + Path, HTTPClient: &http.Client{Transport: keyed(apiKey)}}
	var relaying sync.WaitGroup
	defer relaying.Wait()
	for {
		message, err := agent.Read(ctx)
		if err != nil {
			if errors.Is(err, io.EOF) || errors.Is(err, context.Canceled) {
				return nil
			}
			return fmt.Errorf("standard input must carry MCP messages, one a line: %w", err)
		}
		// A server without sessions has no use for notifications, and asks nothing.
		request, ok := message.(*jsonrpc.Request)
		if !ok || !request.IsCall() {
			continue
		}
		relaying.Go(func() {
			answer, err := relay(ctx, server, request)
			if err != nil {
				answer = &jsonrpc.Response{ID: request.ID, Error: explain(baseURL, err)}
			}
			_ = agent.Write(ctx, answer) // If the agent has gone, the next read says so.
		})
	}
}

// relay gives each request a logical connection of its own, since the SDK gives one up after a refusal.
func relay(ctx context.Context, server mcp.Transport, request *jsonrpc.Request) (jsonrpc.Message, error) {
	connection, err := server.Connect(ctx)
	if err != nil {
		return nil, err
	}
	defer connection.Close()
	if err := connection.Write(ctx, request); err != nil {
		return nil, err
	}
	for {
		message, err := connection.Read(ctx)
		if _, answered := message.(*jsonrpc.Response); answered || err != nil {
			return message, err
		}
	}
}

func explain(baseURL string, err error) *jsonrpc.Error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	} else if own, ok := errors.AsType[*jsonrpc.Error](err); ok {
		return own
	}
	if problem, ok := errors.AsType[*model.Problem](err); ok {
		return &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: problem.Error()}
	}
	return &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: fmt.Sprintf("No answer from Bide at %s: %v. Check that it is running, and BIDE_API_URL.", baseURL, err)}
}

// keyed sends an API key. It turns a refusal into an error, which the SDK would
// reduce to its status, and a redirect too, which would take the key elsewhere.
type keyed func() string

func (key keyed) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+key())
	response, err := http.DefaultTransport.RoundTrip(r)
	if err != nil || (response.StatusCode/100 != 3 && response.Header.Get("Content-Type") != problemType) {
		return response, err
	}
	defer response.Body.Close()
	var problem model.Problem
	if json.NewDecoder(response.Body).Decode(&problem) != nil || problem.Code == "" {
		return nil, fmt.Errorf("something else answered %d", response.StatusCode)
	}
	return nil, &problem
}
