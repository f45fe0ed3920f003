package api_test

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/bide-dev/bide/internal/api"
	"github.com/bide-dev/bide/internal/server"
	"github.com/bide-dev/bide/internal/servertest"
	"github.com/bide-dev/bide/internal/service"
	"github.com/bide-dev/bide/internal/store"
	"github.com/bide-dev/bide/model"
)

// hurried makes the server's deadlines come a hundred times as soon, and tells when it hangs up.
type hurried struct {
	net.Listener
	closed chan struct{}
}

type hurriedConn struct {
	net.Conn
	closed chan struct{}
}

func (l hurried) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return hurriedConn{conn, l.closed}, err
}

func sooner(t time.Time) time.Time {
	if t.IsZero() {
		return t
	}
	return time.Now().Add(time.Until(t) / 100)
}

func (c hurriedConn) SetReadDeadline(t time.Time) error  { return c.Conn.SetReadDeadline(sooner(t)) }
func (c hurriedConn) SetWriteDeadline(t time.Time) error { return c.Conn.SetWriteDeadline(sooner(t)) }
func (c hurriedConn) Close() error                       { c.closed <- struct{}{}; return c.Conn.Close() }

// serveBeside serves a server's API on a second listener.
func serveBeside(t *testing.T, config api.Config, wrap func(net.Listener) net.Listener) (address string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	second := api.Serve(wrap(listener), config)
	t.Cleanup(func() { second.Stop(context.Background()) })
	return listener.Addr().String()
}

// It is not parallel, since it weighs the whole process.
func TestIdleConnectionsLetGoOfLargeBodies(t *testing.T) {
	const connections, megabyte = 40, 1 << 20
	u := newUser(t, servertest.Start(t))
	item := u.body(inAnHour, member("data", strings.Repeat("x", megabyte/5)))
	body := `{"items":[` + strings.Repeat(item+",", 4) + item + "]}"
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // A sync.Pool outlives one.
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc) / megabyte
	}
	before := heap()
	for range connections {
		client := &http.Client{Transport: &http.Transport{}}
		defer client.CloseIdleConnections()
		req, _ := http.NewRequest(http.MethodPost, u.api.URL+"/v1/schedules/batch", strings.NewReader(body))
		req.Header.Set("Authorization", "Bearer "+u.api.Token)
		res, err := client.Do(req)
		if err != nil {
			t.Fatal(err)
		}
		if n, err := io.Copy(io.Discard, res.Body); errors.Join(err, res.Body.Close()) != nil || n < megabyte {
			t.Fatalf("the answer had %d bytes: %v", n, err)
		}
	}
	if grown := heap() - before; grown > connections/2 {
		t.Errorf("%d idle connections hold %d MiB", connections, grown)
	}
}

func TestSlowAndIdleClientsAreCutOff(t *testing.T) {
	t.Parallel()
	closed := make(chan struct{}, 100)
	address := serveBeside(t, api.Config{Service: servertest.Start(t).Service}, func(l net.Listener) net.Listener { return hurried{l, closed} })
	const post = "POST /v1/schedules HTTP/1.1\r\nHost: bide\r\n"
	clients := map[string]struct{ first, trickle string }{
		"says nothing":           {},
		"trickles a header":      {post + "Slow: ", "x"},
		"trickles a body":        {post + "Content-Length: 1000000\r\n\r\n", " "},
		"trickles chunks":        {post + "Transfer-Encoding: chunked\r\n\r\n", "1\r\n \r\n"},
		"idles after a request":  {"GET /healthz HTTP/1.1\r\nHost: bide\r\n\r\n", ""},
		"never reads its answer": {"", strings.Repeat("GET /openapi.json HTTP/1.1\r\nHost: bide\r\n\r\n", 10)},
	}
	for name, client := range clients {
		conn, err := net.Dial("tcp", address)
		if err != nil {
			t.Fatal(name, err)
		}
		defer conn.Close()
		go func() {
			for _, err := io.WriteString(conn, client.first); err == nil; _, err = io.WriteString(conn, client.trickle) {
				time.Sleep(5 * time.Millisecond) // This is the client's slowness, and no wait of the test's.
			}
		}()
	}
	for left := len(clients); left > 0; left-- {
		select {
		case <-closed:
		case <-time.After(20 * time.Second):
			t.Fatalf("%d clients still hold their connections", left)
		}
	}
}

func TestAFaultInAPageStopsNothing(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, func(c *server.Config) { c.Log = slog.New(slog.DiscardHandler) })
	faulty := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(os.ErrInvalid) })
	second := servertest.Attach(t, "http://"+serveBeside(t, api.Config{Service: s.Service, Pages: faulty}, func(l net.Listener) net.Listener { return l }), "")
	defer second.Stop()
	equal(t, "the answers", []int{second.Call("GET /page", nil).Status, second.Call("GET /healthz", nil).Status}, []int{500, 200})
}

func TestAFullWriteQueueRefusesAtOnce(t *testing.T) {
	t.Parallel()
	u := newUser(t, servertest.Start(t))
	stuck, release := make(chan struct{}), make(chan struct{})
	var flood sync.WaitGroup
	flood.Go(func() {
		_ = u.api.Store.Write(context.Background(), func(*store.Tx) error { close(stuck); <-release; return errors.ErrUnsupported })
	})
	<-stuck
	// Items that are refused fill the queue as well as any, and leave nothing to write.
	body, replies := []byte(`{"items":[0`+strings.Repeat(",0", 999)+`]}`), make(chan service.Reply, 20)
	for range cap(replies) {
		flood.Go(func() {
			replies <- u.api.Service.Do(context.Background(), service.Find("schedules.batch"), &service.Call{Token: u.api.Token, Body: body})
		})
	}
	equal(t, "the first reply, while the store is stuck", (<-replies).Problem().Code, model.ServiceUnavailable)
	must[any](u, "GET /v1/schedules", nil)
	close(release)
	flood.Wait()
	u.create(now)
}

func TestAStoppedServerLeavesNoGoroutine(t *testing.T) {
	for name, engine := range map[string]func(testing.TB) servertest.Option{
		"sqlite":   func(testing.TB) servertest.Option { return func(*server.Config) {} },
		"postgres": servertest.OnPostgres,
	} {
		t.Run(name, func(t *testing.T) {
			option := engine(t)
			// fasthttp keeps one clock for the process, and its pool's sweeper leaves only after its next sleep.
			before := []goleak.Option{
				goleak.IgnoreCurrent(), goleak.IgnoreAnyFunction("github.com/valyala/fasthttp.updateServerDate.func1"),
				goleak.IgnoreAnyFunction("github.com/valyala/fasthttp.(*workerPool).Start.func2"),
			}
			t.Cleanup(func() { goleak.VerifyNone(t, before...) })
			u := newUser(t, servertest.Start(t, option))
			u.create(now)
			u.settle()
			u.sink.Answer(servertest.Hang)
			u.create(now)
			u.sink.Wait(2)
		})
	}
}
