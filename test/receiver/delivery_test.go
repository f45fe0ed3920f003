package receiver_test

import (
	"context"
	"database/sql"
	"flag"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/bide-dev/bide/internal/pgtest"
	"github.com/bide-dev/bide/internal/proctest"
	"github.com/bide-dev/bide/internal/servertest"
	"github.com/bide-dev/bide/model"
	"github.com/bide-dev/bide/receiver"
)

var occurrences = flag.Int("occurrences", 300, "how many occurrences go to the receiver that is being killed")

func TestAgainstTheServer(t *testing.T) {
	t.Parallel()
	bide := proctest.Build(t, "cmd/bide")
	for name, test := range map[string]func(*testing.T, server){
		"exactly once on SQLite":     func(t *testing.T, s server) { testExactlyOnce(t, s, "sqlite", sqliteFile(t)) },
		"exactly once on PostgreSQL": func(t *testing.T, s server) { testExactlyOnce(t, s, "pgx", pgtest.URL(t)) },
		"a failing store":            testFailingStore,
		"every kind of request":      testEveryKindOfRequest,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, startServer(t, bide))
		})
	}
}

func sqliteFile(t *testing.T) string {
	return filepath.Join(t.TempDir(), "app.db") + "?_pragma=busy_timeout(10000)"
}

func openEffects(t *testing.T, driver, source string) *sql.DB {
	db := must(sql.Open(driver, source))
	t.Cleanup(func() { db.Close() })
	must(db.Exec("CREATE TABLE effects (occurrence text, redelivery integer)"))
	return db
}

// awaitEffects waits until the inbox has nothing left to do, and counts each run's effects.
func awaitEffects(t *testing.T, db *sql.DB) map[string]int {
	proctest.Eventually(t, "the inbox to drain", func() bool {
		var left int
		return db.QueryRow("SELECT count(*) FROM bide_inbox WHERE state IN ('pending', 'running')").Scan(&left) == nil && left == 0
	})
	rows, effects := must(db.Query("SELECT occurrence || '/' || redelivery FROM effects")), map[string]int{}
	defer rows.Close()
	for rows.Next() {
		var run string
		if err := rows.Scan(&run); err != nil {
			t.Fatal(err)
		}
		effects[run]++
	}
	return effects
}

// lossyProxy drops one answer in ten, and asks for about 15 kills in each span of requests.
type lossyProxy struct {
	span    int
	kills   chan struct{}
	dropped atomic.Int64

	mu     sync.Mutex
	random *rand.Rand
}

func (p *lossyProxy) oneIn(n int) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.random.IntN(max(n, 1)) == 0
}

func (p *lossyProxy) to(addr string) http.Handler {
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: addr})
	proxy.Transport = &http.Transport{DisableKeepAlives: true}
	proxy.ErrorHandler = func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) }
	proxy.ModifyResponse = func(*http.Response) error {
		if p.oneIn(min(p.span/15, 200)) {
			select {
			case p.kills <- struct{}{}:
			default:
			}
		}
		if p.oneIn(10) {
			p.dropped.Add(1)
			return http.ErrAbortHandler
		}
		return nil
	}
	return proxy
}

func testExactlyOnce(t *testing.T, bide server, driver, source string) {
	db := openEffects(t, driver, source)
	// The test holds the socket, so requests queue between a kill and the next start.
	listener := must(net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}))
	defer listener.Close()
	socket := must(listener.File())
	defer socket.Close()
	lossy := &lossyProxy{span: *occurrences, kills: make(chan struct{}), random: rand.New(rand.NewPCG(1, 2))}
	proxy := httptest.NewServer(lossy.to(listener.Addr().String()))
	defer proxy.Listener.Close()
	endpoint, secret := bide.createEndpoint(proxy.URL, object{})

	start := func() *proctest.Process {
		cmd := proctest.Command([]string{"RECEIVER_DRIVER=" + driver, "RECEIVER_SOURCE=" + source, "RECEIVER_SECRET=" + secret}, must(os.Executable()))
		cmd.ExtraFiles = []*os.File{socket}
		must(cmd.StdinPipe())
		return proctest.Start(t, cmd)
	}
	var killer sync.WaitGroup
	var kills atomic.Int64
	killing, stopKilling := context.WithCancel(t.Context())
	defer killer.Wait()
	defer stopKilling()
	killer.Go(func() {
		for process := start(); ; process = start() {
			select {
			case <-lossy.kills:
				process.Kill()
				kills.Add(1)
			case <-killing.Done():
				return
			}
		}
	})

	want, ids := map[string]int{}, bide.schedule(endpoint, *occurrences)
	bide.awaitSuccess(ids...)
	for i, id := range ids {
		want[id+"/0"] = 1
		if i%10 == 0 {
			servertest.Must[any](bide.Server, "POST /v1/occurrences/"+id+"/redeliver", nil)
			want[id+"/1"] = 1
		}
	}
	bide.awaitSuccess(ids...)
	if diff := cmp.Diff(want, awaitEffects(t, db)); diff != "" {
		t.Errorf("effects by run (-want +got):\n%s", diff)
	}
	var repeated int
	if err := db.QueryRow("SELECT count(*) FROM bide_inbox WHERE attempts > 1").Scan(&repeated); err != nil {
		t.Fatal(err)
	}
	t.Logf("%d runs, %d answers dropped, %d kills, %d runs cut off and repeated", len(want), lossy.dropped.Load(), kills.Load(), repeated)
	if lossy.dropped.Load() == 0 || kills.Load() == 0 {
		t.Error("no fault was injected, so nothing was shown")
	}
}

// startInbox serves an inbox in this process, behind a new endpoint.
func startInbox(t *testing.T, bide server, settings object, config receiver.Config) (endpoint string) {
	app := httptest.NewUnstartedServer(nil)
	endpoint, secret := bide.createEndpoint("http://"+app.Listener.Addr().String(), settings)
	config.Secrets, config.Logger = []string{secret}, slog.New(slog.DiscardHandler)
	inbox := must(receiver.New(t.Context(), config))
	t.Cleanup(func() { inbox.Close() })
	app.Config.Handler = inbox
	app.Start()
	t.Cleanup(app.Close)
	return endpoint
}

func testFailingStore(t *testing.T, bide server) {
	db := openEffects(t, "sqlite", sqliteFile(t))
	endpoint := startInbox(t, bide, object{}, receiver.Config{DB: db, HandleTx: effect})
	must(db.Exec("CREATE TRIGGER broken BEFORE INSERT ON bide_inbox BEGIN SELECT RAISE(ABORT, 'the disk is full'); END"))
	id := bide.schedule(endpoint, 1)[0]
	proctest.Eventually(t, "an attempt answered 503", func() bool {
		return slices.ContainsFunc(servertest.List[model.Attempt](bide.Server, "/v1/occurrences/"+id+"/attempts"), func(a model.Attempt) bool {
			return a.ResponseStatus != nil && *a.ResponseStatus == http.StatusServiceUnavailable
		})
	})
	must(db.Exec("DROP TRIGGER broken"))
	bide.awaitSuccess(id)
	if diff := cmp.Diff(map[string]int{id + "/0": 1}, awaitEffects(t, db)); diff != "" {
		t.Error(diff)
	}
}

func testEveryKindOfRequest(t *testing.T, bide server) {
	for _, row := range []struct {
		settings object
		data     string
	}{
		{object{}, `{"order":17}`},
		{object{"bodyMode": "direct"}, `{"order":17}`},
		{object{"method": "GET"}, "null"},
	} {
		ran := make(chan string, 2)
		endpoint := startInbox(t, bide, row.settings, receiver.Config{
			DB: openEffects(t, "sqlite", sqliteFile(t)), Inline: true,
			Handle: func(_ context.Context, c receiver.Callback) error {
				ran <- fmt.Sprintf("%s %s", c.RunKey, c.Data)
				return nil
			},
		})
		test := servertest.Must[model.AttemptResult](bide.Server, "POST /v1/endpoints/"+endpoint+"/test", nil)
		if test.Attempt.Outcome != "succeeded" || len(ran) > 0 {
			t.Fatalf("%v: the endpoint's test %s, and ran the handler %d times", row.settings, test.Attempt.Outcome, len(ran))
		}
		id := bide.schedule(endpoint, 1)[0]
		bide.awaitSuccess(id)
		if got := <-ran; got != id+" "+row.data {
			t.Errorf("%v: ran %q, want %s with %q", row.settings, got, id, row.data)
		}
	}
}
