package cli

import (
	"context"
	"io"
	"strings"
	"sync"
	"testing"

	"github.com/bide-dev/bide/internal/inbox"
	"github.com/bide-dev/bide/internal/servertest"
)

type writerFunc func([]byte)

func (f writerFunc) Write(p []byte) (int, error) { f(p); return len(p), nil }

// startInbox returns once `bide inbox serve` is listening, or has failed.
func startInbox(t *testing.T, dir string, work ...string) (stop func(), err error) {
	ctx, cancel := context.WithCancel(t.Context())
	started := make(chan error, 2)
	root := rootCommand()
	root.Writer, root.ErrWriter = io.Discard, writerFunc(func(line []byte) {
		if strings.Contains(string(line), "is listening") {
			started <- nil
		}
	})
	var running sync.WaitGroup
	running.Go(func() {
		started <- root.Run(ctx, append([]string{"bide", "inbox", "serve", "--data", dir, "--listen", "127.0.0.1:0"}, work...))
	})
	stop = func() { cancel(); running.Wait() }
	t.Cleanup(stop)
	return stop, <-started
}

func TestAnInboxFolderServesOneCommandAtATime(t *testing.T) {
	t.Setenv(inbox.SecretVariable, "whsec_test")
	dir, app := t.TempDir(), servertest.NewSink(t).URL
	a, b := []string{"--", "bide", "version"}, []string{"--", "bide", "help"}
	start := func(work ...string) (stop func()) {
		t.Helper()
		stop, err := startInbox(t, dir, work...)
		if err != nil {
			t.Fatal(err)
		}
		return stop
	}
	refused := func(work ...string) {
		t.Helper()
		if _, err := startInbox(t, dir, work...); err == nil || !strings.Contains(err.Error(), "--data") {
			t.Fatalf("%q: got %v, want a refusal", work, err)
		}
	}

	stopFirst, stopSecond := start(a...), start(a...)
	refused(b...)
	stopFirst()
	refused(b...)
	refused("--forward", app)
	stopSecond()
	start(b...)()
	start("--forward", app)
	refused("--forward", app+"/other")
}
