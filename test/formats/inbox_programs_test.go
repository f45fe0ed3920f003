package formats_test

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/bide-dev/bide/internal/proctest"
	"github.com/bide-dev/bide/receiver"
)

// An inboxProgram starts an inbox with one worker, and returns its URL.
type inboxProgram func(t *testing.T, db inboxDatabase, work func(key, data string) error) (url string)

func goInbox(t *testing.T, db inboxDatabase, work func(key, data string) error) string {
	inbox, err := receiver.New(t.Context(), receiver.Config{
		DB: db.DB, Secrets: []string{inboxSecret}, Concurrency: 1, Lease: 2 * time.Second, Retention: forever, Logger: slog.New(slog.DiscardHandler),
		Handle: func(_ context.Context, c receiver.Callback) error { return work(c.RunKey, string(c.Data)) },
	})
	check(t, err)
	t.Cleanup(func() { inbox.Close() })
	return serve(t, inbox.ServeHTTP)
}

//go:embed inbox.mjs
var inboxScript string

func typeScriptInbox(t *testing.T, db inboxDatabase, work func(key, data string) error) string {
	const sdk = "../../sdk/typescript"
	if _, err := os.Stat(sdk + "/node_modules"); err != nil {
		t.Skip("needs Node 20 or later, and make setup")
	}
	handler := serve(t, func(w http.ResponseWriter, r *http.Request) {
		data, _ := io.ReadAll(r.Body) // A short read shows as wrong data.
		switch err := work(path.Base(r.URL.Path), string(data)); {
		case errors.Is(err, receiver.ErrPermanent):
			w.WriteHeader(http.StatusGone)
		case errors.Is(err, receiver.ErrInterrupted):
			w.WriteHeader(http.StatusGatewayTimeout)
		}
	})
	addr := proctest.FreeAddr(t)
	_, port, _ := net.SplitHostPort(addr)
	node := proctest.Command([]string{
		"ADDRESS=" + db.address, "SECRET=" + inboxSecret, "PORT=" + port, "HANDLER=" + handler, fmt.Sprint("RETENTION_MS=", forever.Milliseconds()),
	}, "node", "--import=tsx", "--input-type=module")
	node.Dir, node.Stdin = sdk, strings.NewReader(inboxScript)
	proctest.Start(t, node).AwaitListening(addr)
	return "http://" + addr
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}
