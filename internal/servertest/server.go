// Package servertest runs a real server, in the test's own process, and plays both ends of the wire.
package servertest

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/bide-dev/bide/internal/pgtest"
	"github.com/bide-dev/bide/internal/server"
	"github.com/bide-dev/bide/internal/service"
	"github.com/bide-dev/bide/internal/vault"
	"github.com/bide-dev/bide/model"
)

// Option changes how the server starts.
type Option func(*server.Config)

// Server has a movable clock and may call loopback. It stops when the test ends.
type Server struct {
	*server.Server
	Config server.Config
	// Token is the key that Call sends.
	Token  string
	t      testing.TB
	client *http.Client
}

// Start starts a server on a new embedded store.
func Start(t testing.TB, options ...Option) *Server {
	t.Helper()
	token := service.NewToken()
	s := Attach(t, "", token)
	s.Config = server.Config{
		Location: server.Location{Data: t.TempDir()}, Listen: "127.0.0.1:0", AllowDestinations: []string{"127.0.0.0/8"},
		Retention: server.DefaultRetention, MasterKey: vault.NewKey(), BootstrapKey: token, Dev: true, Patience: 100 * time.Millisecond,
		Log: slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelError})),
	}
	for _, option := range options {
		option(&s.Config)
	}
	s.Restart()
	t.Cleanup(s.Stop)
	return s
}

// Attach calls a server that runs in another process. Only its URL is known.
func Attach(t testing.TB, url, token string) *Server {
	return &Server{Server: &server.Server{URL: url}, Token: token, t: t, client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}}}
}

// OnPostgres puts the server on a new database. The package's TestMain must call pgtest.Main.
func OnPostgres(t testing.TB) Option {
	url := pgtest.URL(t)
	return func(c *server.Config) { c.Database = url }
}

// OnEachEngine runs a test once for each store, in parallel with others.
func OnEachEngine(t *testing.T, test func(*testing.T, *Server), options ...Option) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) { t.Parallel(); test(t, Start(t, options...)) })
	t.Run("postgres", func(t *testing.T) { t.Parallel(); test(t, Start(t, append([]Option{OnPostgres(t)}, options...)...)) })
}

// Stop stops the server cleanly, if it is running.
func (s *Server) Stop() {
	s.client.CloseIdleConnections()
	if s.Server != nil {
		if err := s.Server.Stop(); err != nil {
			s.t.Errorf("stopping the server: %v", err)
		}
	}
}

// Restart starts the server again on the same store, with Config as it is now.
func (s *Server) Restart() {
	s.t.Helper()
	s.Stop()
	running, err := server.Start(context.Background(), s.Config)
	if err != nil {
		s.t.Fatalf("starting the server: %v", err)
	}
	s.Server = running
}

// As is the same server for another key, or for a subtest.
func (s *Server) As(t testing.TB, token string) *Server {
	other := *s
	other.t, other.Token = t, token
	return &other
}

// Response is an answer of the API.
type Response struct {
	Status int
	Header http.Header
	Body   []byte
}

// Problem is the refusal in the body, or a zero one.
func (r Response) Problem() (problem model.Problem) {
	if r.Status >= http.StatusBadRequest {
		_ = json.Unmarshal(r.Body, &problem) // A body that is none shows as a missing code.
	}
	return problem
}

// Call makes a request such as "POST /v1/schedules". A body that is a string
// goes as it is, and any other as JSON. Headers are names and values in turn.
func (s *Server) Call(route string, body any, headers ...string) Response {
	s.t.Helper()
	var raw []byte
	var err error
	if text, ok := body.(string); ok {
		raw = []byte(text)
	} else if body != nil {
		raw, err = json.Marshal(body)
		s.check(err)
	}
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequest(method, s.URL+path, bytes.NewReader(raw))
	s.check(err)
	request.Header.Set("Authorization", "Bearer "+s.Token)
	for i := 0; i+1 < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := s.client.Do(request)
	s.check(err)
	defer response.Body.Close()
	raw, err = io.ReadAll(response.Body)
	s.check(err)
	return Response{response.StatusCode, response.Header, raw}
}

func (s *Server) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// Must is Call for a request that must succeed, and decodes the answer.
func Must[T any](s *Server, route string, body any, headers ...string) (out T) {
	s.t.Helper()
	response := s.Call(route, body, headers...)
	if response.Status/100 != 2 {
		s.t.Fatalf("%s: %d %s", route, response.Status, response.Body)
	}
	if len(response.Body) > 0 {
		s.check(json.Unmarshal(response.Body, &out))
	}
	return out
}

// List reads every page of a list, such as "/v1/schedules?status=paused".
func List[T any](s *Server, path string) (items []T) {
	s.t.Helper()
	if !strings.Contains(path, "?") {
		path += "?"
	}
	for cursor := new(""); cursor != nil; {
		page := Must[model.Page[T]](s, "GET "+path+"&cursor="+*cursor, nil)
		items, cursor = append(items, page.Items...), page.NextCursor
	}
	return items
}

// Advance moves the clock, and returns when every attempt on the way has had its outcome. By 0 it only waits.
func (s *Server) Advance(by time.Duration) time.Time {
	s.t.Helper()
	return Must[model.Clock](s, "POST /v1/dev/clock", model.ClockAdvance{AdvanceSeconds: int(by / time.Second)}).Now.Time
}
