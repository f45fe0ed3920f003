// Package inbox is `bide inbox`: package receiver as a sidecar, for programs in any language.
package inbox

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"time"

	_ "modernc.org/sqlite" // the driver

	"github.com/bide-dev/bide/receiver"
)

const (
	fileName    = "inbox.db"
	stopTimeout = 25 * time.Second
)

// Serve runs the inbox kept in dir until ctx ends, and then lets the work under way finish.
// work says what the handler does; only processes with the same work may serve dir together.
func Serve(ctx context.Context, listener net.Listener, dir string, work []string, config receiver.Config) (err error) {
	defer listener.Close()
	if _, err := receiver.NewVerifier(config); err != nil {
		return err
	}
	share, err := join(dir, work)
	if err != nil {
		return err
	}
	defer share.Close()
	if config.DB, err = create(dir); err != nil {
		return err
	}
	defer config.DB.Close()
	inbox, err := receiver.New(ctx, config)
	if err != nil {
		return err
	}
	server := &http.Server{Handler: withHealth(inbox), ReadTimeout: time.Minute, IdleTimeout: 2 * time.Minute}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	config.Logger.Info("the inbox is listening", "address", listener.Addr().String(), "data", dir)
	select {
	case err = <-failed:
	case <-ctx.Done():
	}

	stopping, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
	defer cancel()
	// The inbox stops first: a slow connection must not keep it starting work that there is no time to finish.
	if inbox.Shutdown(stopping) != nil {
		config.Logger.Warn("work was still running, and was cut off", "waited", stopTimeout)
	}
	if server.Shutdown(stopping) != nil {
		server.Close()
	}
	return err
}

// withHealth is not a ServeMux, which would redirect a path such as //hook.
func withHealth(inbox http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/healthz" && (r.Method == http.MethodGet || r.Method == http.MethodHead) {
			fmt.Fprintln(w, "ok")
			return
		}
		inbox.ServeHTTP(w, r)
	})
}

// create makes the file itself, since SQLite would let everyone read the stored bodies.
func create(dir string) (*sql.DB, error) {
	file, err := os.OpenFile(filepath.Join(dir, fileName), os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		err = file.Close()
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	return open(dir)
}

func open(dir string) (*sql.DB, error) {
	path := filepath.Join(dir, fileName)
	if _, err := os.Stat(path); err != nil {
		return nil, fmt.Errorf("there is no inbox in %s: give the --data folder of `bide inbox serve` (%w)", dir, err)
	}
	return sql.Open("sqlite", "file:"+url.PathEscape(path)+"?_pragma=busy_timeout(10000)")
}
