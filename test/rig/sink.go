//go:build linux

package rig

import (
	"bytes"
	"crypto/rand"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/bide-dev/bide/internal/proctest"
	"github.com/bide-dev/bide/model"
	"github.com/bide-dev/bide/signature"
)

// NewKey makes an idempotency key.
func NewKey() string { return rand.Text() }

// Arrival is a request that reached a sink.
type Arrival struct {
	Type       string    `json:"type"`
	Delivery   string    `json:"deliveryId"`
	Occurrence string    `json:"occurrenceId"`
	Schedule   string    `json:"scheduleId"`
	PlannedFor time.Time `json:"plannedFor"`
	Attempt    int       `json:"attempt"`
	Redelivery int       `json:"redelivery"`
	Data       Data      `json:"data"`

	At time.Time `json:"-"`
	// Refused is set by an answer that tells the sender that the work was not taken.
	Refused atomic.Bool `json:"-"`
}

// Data is what a load's schedules carry: which create made them, and how often they were updated.
type Data struct {
	Serial   int `json:"serial"`
	Revision int `json:"revision"`
}

// Behaviour answers a request, whose body can be read again.
type Behaviour func(http.ResponseWriter, *http.Request, *Arrival)

// Sink is an endpoint and its receiver. A request that does not verify with the endpoint's first secret fails the test.
type Sink struct {
	ID, URL, Secret string

	t        *testing.T
	mu       sync.Mutex
	verifier *signature.Verifier
	behave   Behaviour
	arrivals []*Arrival
}

// NewSink starts a receiver that answers 200, and creates an endpoint for it.
func (c *Client) NewSink(in model.EndpointInput) *Sink {
	c.t.Helper()
	s := &Sink{t: c.t}
	s.mu.Lock()
	defer s.mu.Unlock()
	server := httptest.NewServer(s)
	c.t.Cleanup(func() { server.CloseClientConnections(); _ = server.Config.Close() })
	in.URL = server.URL
	created := Must[model.EndpointSecret](c, "POST /v1/endpoints", in, "Idempotency-Key", NewKey())
	s.ID, s.URL, s.Secret = created.Endpoint.ID, server.URL, created.SigningSecret
	var err error
	if s.verifier, err = signature.NewVerifier(s.Secret); err != nil {
		c.t.Fatal(err)
	}
	return s
}

// Behave sets how it answers from now on.
func (s *Sink) Behave(behave Behaviour) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.behave = behave
}

// Hold keeps every request waiting until release is called or its sender goes.
func (s *Sink) Hold() (release func()) {
	released := make(chan struct{})
	s.Behave(func(_ http.ResponseWriter, r *http.Request, _ *Arrival) {
		select {
		case <-released:
		case <-r.Context().Done():
		}
	})
	return func() { close(released) }
}

func (s *Sink) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	a := &Arrival{At: time.Now()}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // Its sender died halfway.
	}
	if err := json.Unmarshal(body, a); err != nil {
		s.t.Errorf("%v in the callback %s", err, body)
	}
	s.mu.Lock()
	behave, verifier := s.behave, s.verifier
	if a.Type != "endpoint.test" {
		s.arrivals = append(s.arrivals, a)
	}
	s.mu.Unlock()
	if err := verifier.Verify(r.Header.Get(signature.Header), body, a.At); err != nil {
		s.t.Errorf("%s does not verify: %v", a.Delivery, err)
	}
	if got, want := r.Header.Get("Idempotency-Key"), runKey(a.Occurrence, a.Redelivery); got != want {
		s.t.Errorf("%s has the run key %s, want %s", a.Delivery, got, want)
	}
	if behave != nil {
		r.Body = io.NopCloser(bytes.NewReader(body))
		behave(w, r, a)
	}
}

func runKey(occurrence string, redelivery int) string {
	if redelivery == 0 {
		return occurrence
	}
	return occurrence + "-r" + strconv.Itoa(redelivery)
}

// Arrivals returns the callbacks so far.
func (s *Sink) Arrivals() []*Arrival {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clip(s.arrivals)
}

// Await waits until there have been at least n callbacks, and returns them.
func (s *Sink) Await(n int) []*Arrival {
	s.t.Helper()
	proctest.Eventually(s.t, strconv.Itoa(n)+" callbacks", func() bool { return len(s.Arrivals()) >= n })
	return s.Arrivals()
}
