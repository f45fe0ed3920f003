//go:build linux

package rig

import (
	"bytes"
	"context"
	"io"
	"math/rand/v2"
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/bide-dev/bide/internal/proctest"
	"github.com/bide-dev/bide/model"
)

// patience bounds every wait for something that must happen.
const patience = time.Minute

// Client calls any of some nodes. A method that fails the test also ends the goroutine that called it.
type Client struct {
	HTTP *http.Client
	// Token is the key that it sends.
	Token string
	// Flaky is the share of tries that Insist abandons within a few milliseconds, connection and all.
	Flaky float64

	t    *testing.T
	urls []string
}

// NewClient calls the given base URLs with the first key.
func NewClient(t *testing.T, urls ...string) *Client {
	transport := &http.Transport{MaxIdleConnsPerHost: 64}
	t.Cleanup(transport.CloseIdleConnections)
	return &Client{HTTP: &http.Client{Transport: transport}, Token: Token, t: t, urls: urls}
}

// Answer is a response of the API.
type Answer struct {
	Status int
	Header http.Header
	Body   []byte
	// Repeated is set if an earlier try failed, and so may have taken effect.
	Repeated bool
}

// Try makes one request, such as "POST /v1/schedules". Headers are names and values in turn.
func (c *Client) Try(timeout time.Duration, route string, body any, headers ...string) (Answer, error) {
	var raw []byte
	var err error
	if body != nil {
		if raw, err = json.Marshal(body); err != nil {
			c.t.Fatal(err)
		}
	}
	ctx, cancel := context.WithTimeout(c.t.Context(), timeout)
	defer cancel()
	method, target, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(ctx, method, c.urls[rand.N(len(c.urls))]+target, bytes.NewReader(raw))
	if err != nil {
		c.t.Fatal(err)
	}
	request.GetBody = nil // Or the transport may send it again unseen.
	request.Header.Set("Authorization", "Bearer "+c.Token)
	for i := 0; i+1 < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := c.HTTP.Do(request)
	if err != nil {
		return Answer{}, err
	}
	defer response.Body.Close()
	raw, err = io.ReadAll(response.Body)
	return Answer{Status: response.StatusCode, Header: response.Header, Body: raw}, err
}

// Insist repeats a request, as a client should, until it has an answer other than 503.
func (c *Client) Insist(route string, body any, headers ...string) Answer {
	c.t.Helper()
	deadline := time.Now().Add(patience)
	for try := 1; ; try++ {
		timeout := time.Duration(min(try, 10)) * 2 * time.Second
		if slices.Contains([]string{"pause", "resume"}, path.Base(route)) {
			// Given up on, it would be carried out when a frozen node wakes, after the one that undoes it.
			timeout = 20 * time.Second
		} else if rand.Float64() < c.Flaky {
			timeout = rand.N(5 * time.Millisecond)
		}
		answer, err := c.Try(timeout, route, body, headers...)
		switch {
		case err == nil && answer.Status == http.StatusInternalServerError:
			c.t.Fatalf("%s: 500 %s", route, answer.Body)
		case err == nil && answer.Status != http.StatusServiceUnavailable:
			answer.Repeated = try > 1
			return answer
		case time.Now().After(deadline) || c.t.Context().Err() != nil:
			c.t.Fatalf("%s: still no answer: %v %s", route, err, answer.Body)
		}
		time.Sleep(rand.N(time.Duration(min(try, 10)) * 10 * time.Millisecond))
	}
}

// Must is Insist for a request that must succeed, and decodes the answer.
func Must[T any](c *Client, route string, body any, headers ...string) T {
	c.t.Helper()
	answer := c.Insist(route, body, headers...)
	if answer.Status/100 != 2 {
		c.t.Fatalf("%s: %d %s", route, answer.Status, answer.Body)
	}
	return Decode[T](c.t, answer)
}

// Decode reads an answer's body.
func Decode[T any](t *testing.T, answer Answer) (out T) {
	t.Helper()
	if err := json.Unmarshal(answer.Body, &out); err != nil {
		t.Fatalf("%v in %d %s", err, answer.Status, answer.Body)
	}
	return out
}

// List reads every page of a list, such as "/v1/schedules?status=paused".
func List[T any](c *Client, path string) (items []T) {
	c.t.Helper()
	if !strings.Contains(path, "?") {
		path += "?"
	}
	for cursor := new(""); cursor != nil; {
		page := Must[model.Page[T]](c, "GET "+path+"&limit=500&cursor="+*cursor, nil)
		items, cursor = append(items, page.Items...), page.NextCursor
	}
	return items
}

// Create makes a schedule, once however many tries that takes.
func (c *Client) Create(in model.ScheduleInput) model.ScheduleResult {
	c.t.Helper()
	return Must[model.ScheduleResult](c, "POST /v1/schedules", in, "Idempotency-Key", NewKey())
}

// Soon makes a one-shot for an endpoint.
func (c *Client) Soon(endpoint string, seconds int) model.ScheduleResult {
	c.t.Helper()
	return c.Create(model.ScheduleInput{Trigger: model.Trigger{DelaySeconds: &seconds}, Endpoint: endpoint})
}

// Attempts lists an occurrence's attempts, newest first.
func (c *Client) Attempts(occurrence string) []model.Attempt {
	c.t.Helper()
	return List[model.Attempt](c, "/v1/occurrences/"+occurrence+"/attempts")
}

// Finished waits for an occurrence to finish, and returns it.
func (c *Client) Finished(occurrence string) (o model.Occurrence) {
	c.t.Helper()
	proctest.Eventually(c.t, occurrence+" to finish", func() bool {
		o = Must[model.OccurrenceResult](c, "GET /v1/occurrences/"+occurrence, nil).Occurrence
		return o.FinishedAt != nil
	})
	return o
}
