package delivery

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"
)

const (
	testSecret = "whsec_c2VjcmV0LWZvci1kZWxpdmVyeS10ZXN0cw=="
	noContent  = "HTTP/1.1 204 No Content\r\n\r\n"

	// forever is a timeout that outlasts the test run, so a Send that waits for it fails the test.
	forever = time.Hour
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func mustGuard(t testing.TB, allow ...string) *Guard {
	t.Helper()
	g, err := ParseGuard(allow)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// newSender allows loopback unless the config has a guard. Its DNS knows only the names under .test.
func newSender(t testing.TB, config Config) *Sender {
	if config.Guard == nil {
		config.Guard = mustGuard(t, "127.0.0.1")
	}
	s := NewSender(config)
	s.dialer.resolver = loopbackResolver()
	t.Cleanup(s.Close)
	return s
}

func newTarget(t testing.TB, s *Sender, config TargetConfig) *Target {
	t.Helper()
	if config.Secrets == nil {
		config.Secrets = []string{testSecret}
	}
	if config.Timeout == 0 {
		config.Timeout = forever
	}
	target, err := s.Target(config)
	if err != nil {
		t.Fatal(err)
	}
	return target
}

func targetAt(t testing.TB, url string) *Target {
	return newTarget(t, newSender(t, Config{}), TargetConfig{URL: url})
}

func callback() *Callback {
	return &Callback{
		Type: "occurrence.due", DeliveryID: "dlv_1", OccurrenceID: "occ_1", ScheduleID: "sch_1",
		PlannedFor: 1798902275000, Attempt: 1, Data: []byte(`{"order":17}`),
	}
}

func wantStatus(t testing.TB, got Result, want int) {
	t.Helper()
	if got.Status != want || got.Error != "" || got.Ambiguous || got.Stale {
		t.Fatalf("got %+v, want status %d", got, want)
	}
}

func serveHTTP(t testing.TB, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

// A rawServer lets a test write any bytes in answer to a request.
type rawServer struct {
	url                   string
	connections, requests atomic.Int64
	hangUps               chan struct{} // gets a value when a connection ends
}

// serveRaw calls answer with each request's number, from 1.
func serveRaw(t testing.TB, answer func(c net.Conn, request int64)) *rawServer {
	s := &rawServer{hangUps: make(chan struct{}, 1000)}
	s.url = "http://" + listen(t, func(c net.Conn) {
		s.connections.Add(1)
		defer func() { s.hangUps <- struct{}{} }()
		for r := bufio.NewReader(c); ; {
			request, err := http.ReadRequest(r)
			if err != nil {
				return
			}
			_, _ = io.Copy(io.Discard, request.Body)
			answer(c, s.requests.Add(1))
		}
	})
	return s
}

func always(response string) func(net.Conn, int64) {
	return func(c net.Conn, _ int64) { say(c, response) }
}

func say(c net.Conn, text string) bool {
	_, err := io.WriteString(c, text)
	return err == nil
}

// listen serves connections on loopback until the test ends, and returns the address.
func listen(t testing.TB, serve func(net.Conn)) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	var serving sync.WaitGroup
	serving.Go(func() {
		for {
			c, err := listener.Accept()
			if err != nil {
				return
			}
			serving.Go(func() {
				<-t.Context().Done()
				c.Close()
			})
			serving.Go(func() {
				defer c.Close()
				serve(c)
			})
		}
	})
	t.Cleanup(func() {
		listener.Close()
		serving.Wait()
	})
	return listener.Addr().String()
}
