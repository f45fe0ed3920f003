// Package formats_test holds every build to the files that earlier ones wrote.
//
// The fixtures in testdata/1 are stored format 1. Once a build with that format
// is in use they must not change: a new format gets a migration and a folder of its own.
//
//	go test ./test/formats -write    # rewrites them all with this build, after make setup
package formats_test

import (
	"archive/zip"
	"bufio"
	"bytes"
	"flag"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/bide-dev/bide/internal/pgtest"
	"github.com/bide-dev/bide/internal/server"
	"github.com/bide-dev/bide/internal/servertest"
)

const (
	day = 24 * time.Hour
	// forever is a retention under which nothing in a fixture is removed.
	forever = 200 * 365 * day
	// receiverHost is never resolved: the test's receiver is the server's proxy.
	// So stored URLs, and the secret headers that are bound to them, serve unchanged.
	receiverHost = "receiver.test"
)

var write = flag.Bool("write", false, "rewrite the fixtures with this build")

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// parallel is t.Parallel, and keeps -write from passing when it has left a fixture as it was.
func parallel(t *testing.T) {
	t.Parallel()
	t.Cleanup(func() {
		if *write && t.Skipped() {
			t.Error("a fixture was not rewritten")
		}
	})
}

func fixture(name string) string { return filepath.Join("testdata", "1", name) }

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// pack stores a folder as it is now, which is what a crash would leave.
func pack(t *testing.T, dir, name string) {
	t.Helper()
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	check(t, archive.AddFS(os.DirFS(dir)))
	check(t, archive.Close())
	check(t, os.WriteFile(fixture(name), packed.Bytes(), 0o644))
}

func unpack(t *testing.T, name string) (dir string) {
	t.Helper()
	archive, err := zip.OpenReader(fixture(name))
	check(t, err)
	defer archive.Close()
	dir = t.TempDir()
	check(t, os.CopyFS(dir, archive))
	return dir
}

// tunnels grants each connection's CONNECT, and hands it on as if it were direct.
type tunnels struct{ net.Listener }

func (l tunnels) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err == nil {
		// A connection that fails here fails again in the server's first read.
		_, _ = http.ReadRequest(bufio.NewReader(conn))
		_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n")
	}
	return conn, err
}

// startAt starts a server whose clock begins at an instant, and all of whose callbacks reach the sink.
func startAt(t *testing.T, now time.Time, option servertest.Option) (*servertest.Server, *servertest.Sink) {
	sink := servertest.NewSink(t)
	proxy := httptest.NewUnstartedServer(sink)
	proxy.Listener = tunnels{proxy.Listener}
	proxy.Start()
	t.Cleanup(proxy.Close)
	return servertest.Start(t, option, func(c *server.Config) {
		c.Proxy, c.AllowDestinations, c.Retention = proxy.URL, []string{receiverHost}, forever
		c.Clock = clockFrom(now)
	}), sink
}

func clockFrom(now time.Time) func() time.Time {
	began := time.Now()
	return func() time.Time { return now.Add(time.Since(began)) }
}
