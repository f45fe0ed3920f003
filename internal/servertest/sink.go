package servertest

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/bide-dev/bide/internal/proctest"
	"github.com/bide-dev/bide/model"
)

// Callback is a request that reached a Sink, with the envelope's fields if it had one.
type Callback struct {
	Method string      `json:"-"`
	Header http.Header `json:"-"`
	Body   []byte      `json:"-"`

	Type, DeliveryID, OccurrenceID, ScheduleID string
	PlannedFor                                 model.Time
	Attempt, Redelivery                        int
	Data                                       json.RawMessage
}

// Answer replies to a callback. The request's context ends when the sender, or the test, gives up.
type Answer func(w http.ResponseWriter, r *http.Request, c Callback)

// Status answers with a status, and headers given as names and values in turn.
func Status(status int, headers ...string) Answer {
	return func(w http.ResponseWriter, _ *http.Request, _ Callback) {
		for i := 0; i+1 < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
	}
}

// Hang gives no answer.
func Hang(_ http.ResponseWriter, r *http.Request, _ Callback) { <-r.Context().Done() }

// Sink is a receiver that records what it gets. It answers 204 until told otherwise.
type Sink struct {
	URL string
	t   testing.TB

	mu     sync.Mutex
	answer Answer
	calls  []Callback
}

// NewSink starts a receiver, which stops when the test ends.
func NewSink(t testing.TB) *Sink {
	s := &Sink{t: t, answer: Status(http.StatusNoContent)}
	server := httptest.NewServer(s)
	t.Cleanup(func() { server.Listener.Close(); server.CloseClientConnections(); server.Close() })
	s.URL = server.URL
	return s
}

func (s *Sink) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	c := Callback{Method: r.Method, Header: r.Header, Body: body}
	_ = json.Unmarshal(body, &c) // A direct callback need not be an object.
	s.mu.Lock()
	s.calls = append(s.calls, c)
	answer := s.answer
	s.mu.Unlock()
	answer(w, r, c)
}

// Answer sets how later callbacks are answered.
func (s *Sink) Answer(answer Answer) *Sink {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.answer = answer
	return s
}

// Calls returns the callbacks so far.
func (s *Sink) Calls() []Callback {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls)
}

// Wait returns the callbacks once there are at least n.
func (s *Sink) Wait(n int) []Callback {
	s.t.Helper()
	proctest.Eventually(s.t, "callbacks", func() bool { return len(s.Calls()) >= n })
	return s.Calls()
}
