package delivery

import (
	"bytes"
	"net"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"
)

func wantFailure(t *testing.T, got, want Result) {
	t.Helper()
	if got.Status != 0 || got.Ambiguous != want.Ambiguous || got.Stale != want.Stale || !strings.Contains(got.Error, want.Error) {
		t.Fatalf("got %+v, want %+v", got, want)
	}
	if strings.Contains(got.Error, "hunter2") || strings.Contains(got.Error, "127.0.0.1") {
		t.Errorf("the error repeats the URL or the answer: %s", got.Error)
	}
}

func TestNoAnswerIsAmbiguousAndNothingIsResent(t *testing.T) {
	closeAfter := func(text string) func(net.Conn) {
		return func(c net.Conn) {
			say(c, text)
			c.Close()
		}
	}
	reset := func(c net.Conn) {
		_ = c.(*net.TCPConn).SetLinger(0)
		c.Close()
	}
	for _, row := range []struct {
		name, wantError string
		fail            func(net.Conn)
		staleIfReused   bool
	}{
		{"closed", "connection closed", closeAfter(""), true},
		{"reset", "connection closed", reset, true},
		{"closed within the headers", "connection closed", closeAfter("HTTP/1.1 200 OK\r\nA"), false},
		{"closed after an interim answer", "connection closed", closeAfter("HTTP/1.1 100 Continue\r\n\r\n"), false},
		{"another protocol", "not HTTP", closeAfter("SSH-2.0-hunter2\r\n\r\n"), false},
		{"a status of 000", "not HTTP", closeAfter("HTTP/1.1 000 X\r\n\r\n"), false},
		{"silence", "timeout", func(net.Conn) {}, false},
		{"endless interim answers", "timeout", func(c net.Conn) {
			for say(c, "HTTP/1.1 102 Processing\r\n\r\n") {
				time.Sleep(10 * time.Millisecond)
			}
		}, false},
	} {
		for name, earlier := range map[string]int64{"new": 0, "reused": 1} {
			t.Run(row.name+" on a "+name+" connection", func(t *testing.T) {
				t.Parallel()
				server := serveRaw(t, func(c net.Conn, request int64) {
					if request == earlier+1 {
						row.fail(c)
					} else {
						say(c, noContent)
					}
				})
				sender, config := newSender(t, Config{}), TargetConfig{URL: server.url + "/hunter2?hunter2", Method: "GET"}
				for range earlier {
					wantStatus(t, newTarget(t, sender, config).Send(callback()), 204)
				}
				if row.wantError == "timeout" {
					config.Timeout = 500 * time.Millisecond
				}
				got := newTarget(t, sender, config).Send(callback())
				wantFailure(t, got, Result{Error: row.wantError, Ambiguous: true, Stale: earlier > 0 && row.staleIfReused})
				<-server.hangUps
				if n := server.requests.Load(); n != earlier+1 {
					t.Errorf("%d requests arrived, want %d", n, earlier+1)
				}
			})
		}
	}
}

func TestAFailureToConnectIsNotAmbiguous(t *testing.T) {
	stopped := httptest.NewServer(nil)
	stopped.Close()
	wantFailure(t, targetAt(t, stopped.URL).Send(callback()), Result{Error: "connection refused"})
	wantFailure(t, targetAt(t, "https://hunter2.invalid").Send(callback()), Result{Error: "DNS: the host name was not found"})
}

func TestCloseEndsSendsInFlight(t *testing.T) {
	for name, scheme := range map[string]string{"awaiting an answer": "http://", "in a handshake": "https://"} {
		t.Run(name, func(t *testing.T) {
			sender := newSender(t, Config{})
			address := listen(t, func(c net.Conn) {
				_, _ = c.Read(make([]byte, 1))
				sender.Close()
				<-t.Context().Done()
			})
			target := newTarget(t, sender, TargetConfig{URL: scheme + address})
			for range 2 {
				wantFailure(t, target.Send(callback()), Result{Error: "stopped", Ambiguous: true})
			}
		})
	}
}

func TestAFreshConnectionSkipsThePool(t *testing.T) {
	server := serveRaw(t, always(noContent))
	target, c := targetAt(t, server.url), callback()
	c.FreshConnection = true
	for range 2 {
		wantStatus(t, target.Send(c), 204)
	}
	if n := server.connections.Load(); n != 2 {
		t.Errorf("%d connections, want 2", n)
	}
}

func TestHundredsOfConnectionsToOneHostStayOpen(t *testing.T) {
	const width = 600
	var arrivals sync.WaitGroup
	server := serveRaw(t, func(c net.Conn, _ int64) {
		arrivals.Done()
		arrivals.Wait()
		say(c, noContent)
	})
	target := targetAt(t, server.url)
	for range 2 {
		arrivals.Add(width)
		var sends sync.WaitGroup
		for range width {
			sends.Go(func() {
				if got := target.Send(callback()); got.Status != 204 {
					t.Errorf("got %+v", got)
				}
			})
		}
		sends.Wait()
	}
	if n := server.connections.Load(); n != width {
		t.Errorf("%d connections, want %d", n, width)
	}
}

func TestIdleConnectionsAreBoundedOverAllHosts(t *testing.T) {
	sender := newSender(t, Config{MaxIdle: 2})
	for range 5 {
		wantStatus(t, newTarget(t, sender, TargetConfig{URL: serveRaw(t, always(noContent)).url}).Send(callback()), 204)
	}
	sender.pool.mu.Lock()
	defer sender.pool.mu.Unlock()
	if open, origins := len(sender.pool.open), len(sender.pool.idle); open > 2 || origins > 2 {
		t.Errorf("%d connections are open to %d origins, want 2 at most", open, origins)
	}
}

func TestAnIdleOriginLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	server := serveRaw(t, always(noContent))
	target := targetAt(t, server.url)
	wantStatus(t, target.Send(callback()), 204)
	<-server.hangUps

	p := target.sender.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.open) != 0 || len(p.idle) != 0 || p.idleCount != 0 || p.sweeper != nil {
		t.Errorf("the pool holds %d connections and %d origins; its timer is %v", len(p.open), len(p.idle), p.sweeper)
	}
}

// The server is in the same process, so its share is in the figures.
func BenchmarkSend(b *testing.B) {
	address := listen(b, func(c net.Conn) {
		request, answer := make([]byte, 4096), []byte(noContent)
		for {
			n, err := c.Read(request)
			if err != nil {
				return
			}
			if bytes.HasSuffix(request[:n], []byte("}}")) {
				_, _ = c.Write(answer)
			}
		}
	})
	target, c := targetAt(b, "http://"+address), callback()
	b.ReportAllocs()
	for b.Loop() {
		if got := target.Send(c); got.Status != 204 {
			b.Fatalf("got %+v", got)
		}
	}
}
