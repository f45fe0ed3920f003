package main

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io"
	"log"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"
)

// The sink's paths. It notes the callbacks that reach the first three.
const (
	healthyPath = "/healthy" // answers at once
	laggingPath = "/lagging" // answers after laggingAnswer
	flakyPath   = "/flaky"   // fails every second request, until each callback has been tried
	slowPath    = "/slow"    // answers after slowAnswer
	hangingPath = "/hanging" // never answers
	quietPath   = "/quiet"   // answers at once, and only counts
	gonePath    = "/gone"    // answers 410, and only counts
)

const (
	laggingAnswer = 50 * time.Millisecond
	slowAnswer    = 10 * time.Second
	verifyEvery   = 50
)

// A sink receives callbacks and notes when each one arrived.
type sink struct {
	listener net.Listener
	origin   string
	closed   chan struct{}

	mu       sync.Mutex
	secrets  []string // callback n is signed with number n modulo their count
	pad      string
	arrivals []int64 // Unix nanoseconds by n; 0 until seen
	flaky    flakiness

	arrived, duplicated, early, invalid, hung, counted atomic.Int64
}

// flakiness follows the flaky path until each callback has been tried once.
type flakiness struct {
	tried    map[int64]bool
	attempts int
	ended    time.Time
}

func newSink() (*sink, error) {
	l, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &sink{closed: make(chan struct{})}
	s.serve("http", l)
	return s, nil
}

func (s *sink) serve(scheme string, l net.Listener) {
	s.listener, s.origin = l, scheme+"://"+l.Addr().String()
	server := &fasthttp.Server{Handler: s.handle, NoDefaultServerHeader: true, Logger: log.New(io.Discard, "", 0)}
	go func() { _ = server.Serve(l) }()
}

func (s *sink) url(path string) string { return s.origin + path }

func (s *sink) close() {
	close(s.closed)
	s.listener.Close()
}

// expect readies the sink for callbacks numbered 0 to n-1.
func (s *sink) expect(n int, pad string, secrets ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.secrets, s.pad, s.arrivals, s.flaky = secrets, pad, make([]int64, n), flakiness{tried: map[int64]bool{}}
	s.arrived.Store(0)
}

func (s *sink) arrival(n int) (at time.Time, seen bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return time.Unix(0, s.arrivals[n]), s.arrivals[n] != 0
}

func (s *sink) flakiness() flakiness {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.flaky
}

func (s *sink) handle(ctx *fasthttp.RequestCtx) {
	now := time.Now()
	ctx.SetStatusCode(fasthttp.StatusNoContent)
	switch string(ctx.Path()) {
	case healthyPath:
		s.note(ctx, now, false)
	case flakyPath:
		s.note(ctx, now, true)
	case laggingPath:
		s.note(ctx, now, false)
		time.Sleep(laggingAnswer)
	case slowPath:
		select {
		case <-time.After(slowAnswer):
		case <-s.closed:
		}
	case hangingPath:
		s.hung.Add(1)
		<-s.closed
	case gonePath:
		ctx.SetStatusCode(fasthttp.StatusGone)
		s.counted.Add(1)
	case quietPath:
		s.counted.Add(1)
	default:
		s.invalid.Add(1)
	}
}

func (s *sink) note(ctx *fasthttp.RequestCtx, now time.Time, flaky bool) {
	body := ctx.PostBody()
	_, data, _ := bytes.Cut(body, []byte(`"data"`))
	n, due := numberAfter(data, `"n":`), numberAfter(data, `"due":`)
	if now.UnixMilli() < due {
		s.early.Add(1)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case n < 0 || n >= int64(len(s.arrivals)) || due < 0:
		s.invalid.Add(1)
		return
	case s.arrivals[n] != 0:
		s.duplicated.Add(1)
	case flaky && s.flaky.fails(n, len(s.arrivals), now):
		ctx.SetStatusCode(fasthttp.StatusInternalServerError)
	default:
		s.arrivals[n] = now.UnixNano()
		s.arrived.Add(1)
	}
	if n%verifyEvery == 0 && !verify(s.secrets[int(n)%len(s.secrets)], string(ctx.Request.Header.Peek("Waiver-Signature")), s.pad, body) {
		s.invalid.Add(1)
	}
}

func (f *flakiness) fails(n int64, expected int, now time.Time) bool {
	if len(f.tried) == expected {
		return false
	}
	f.tried[n], f.ended = true, now
	f.attempts++
	return f.attempts%2 == 0
}

// numberAfter reads the whole number that follows key, or returns -1.
func numberAfter(text []byte, key string) int64 {
	_, rest, _ := bytes.Cut(text, []byte(key))
	n := int64(-1)
	for _, c := range bytes.TrimLeft(rest, " ") {
		if c < '0' || c > '9' {
			break
		}
		n = max(n, 0)*10 + int64(c-'0')
	}
	return n
}

// verify checks the signature, and that the data came back whole.
func verify(secret, header, pad string, body []byte) bool {
	t, signatures, _ := strings.Cut(strings.TrimPrefix(header, "t="), ",")
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(t + "."))
	mac.Write(body)
	var callback struct{ Data struct{ Pad string } }
	return strings.Contains(signatures, "v1="+hex.EncodeToString(mac.Sum(nil))) &&
		json.Unmarshal(body, &callback) == nil && callback.Data.Pad == pad
}
