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

const (
	healthyPath = "/healthy"
	slowPath    = "/slow"
	slowAnswer  = 10 * time.Second
	verifyEvery = 50
)

// A sink receives callbacks and notes when each one reached the healthy path.
type sink struct {
	listener net.Listener
	closed   chan struct{}

	mu       sync.Mutex
	secret   string  // the healthy endpoint's
	arrivals []int64 // Unix nanoseconds by n; 0 until seen

	arrived, duplicated, early, invalid atomic.Int64
}

func newSink() (*sink, error) {
	l, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &sink{listener: l, closed: make(chan struct{})}
	server := &fasthttp.Server{Handler: s.handle, NoDefaultServerHeader: true, Logger: log.New(io.Discard, "", 0)}
	go func() { _ = server.Serve(l) }()
	return s, nil
}

func (s *sink) url(path string) string { return "http://" + s.listener.Addr().String() + path }

func (s *sink) close() {
	close(s.closed)
	s.listener.Close()
}

// expect readies the sink for callbacks numbered 0 to n-1.
func (s *sink) expect(n int, secret string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.secret, s.arrivals = secret, make([]int64, n)
}

func (s *sink) arrival(n int) (at time.Time, seen bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return time.Unix(0, s.arrivals[n]), s.arrivals[n] != 0
}

func (s *sink) handle(ctx *fasthttp.RequestCtx) {
	now, body := time.Now(), ctx.PostBody()
	ctx.SetStatusCode(204)
	if string(ctx.Path()) == slowPath {
		select {
		case <-time.After(slowAnswer):
		case <-s.closed:
		}
		return
	}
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
	default:
		s.arrivals[n] = now.UnixNano()
		s.arrived.Add(1)
	}
	if n%verifyEvery == 0 && !verify(s.secret, string(ctx.Request.Header.Peek("Waiver-Signature")), body) {
		s.invalid.Add(1)
	}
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
func verify(secret, header string, body []byte) bool {
	t, signatures, _ := strings.Cut(strings.TrimPrefix(header, "t="), ",")
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(t + "."))
	mac.Write(body)
	var callback struct{ Data struct{ Pad string } }
	return strings.Contains(signatures, "v1="+hex.EncodeToString(mac.Sum(nil))) &&
		json.Unmarshal(body, &callback) == nil && callback.Data.Pad == pad
}
