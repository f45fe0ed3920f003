package inbox_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/bide-dev/bide/internal/inbox"
	"github.com/bide-dev/bide/receiver"
)

var callback = receiver.Callback{RunKey: "occ_1-r2", Body: []byte(`{"text":"$(exit 1) 日本"}`)}

func verdict(err error) receiver.State {
	switch {
	case err == nil:
		return receiver.Succeeded
	case errors.Is(err, receiver.ErrInterrupted):
		return receiver.Interrupted
	}
	return receiver.Failed
}

func TestCommand(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("needs sh")
	}
	t.Setenv(inbox.SecretVariable, "whsec_hidden")
	for _, row := range []struct {
		name, script, output string
		timeout              time.Duration
		want                 receiver.State
	}{
		{name: "it gets the body and the key, and not the secret", script: `cat; echo " $BIDE_RUN_KEY$BIDE_SIGNING_SECRET"`, output: string(callback.Body) + " occ_1-r2\n", want: receiver.Succeeded},
		{name: "it need not read its input", script: "exec <&-", want: receiver.Succeeded},
		{name: "another exit status is a failure", script: "exit 3", want: receiver.Failed},
		{name: "death by a signal is an interruption", script: "kill -9 $$", want: receiver.Interrupted},
		{name: "a timeout ends its children too", script: "(sleep 0.8; echo late) & wait", timeout: 50 * time.Millisecond, want: receiver.Interrupted},
	} {
		t.Run(row.name, func(t *testing.T) {
			if row.timeout == 0 {
				row.timeout = time.Minute
			}
			var output bytes.Buffer
			handle, err := inbox.Command([]string{"sh", "-c", row.script}, row.timeout, &output, &output)
			if err != nil {
				t.Fatal(err)
			}
			if err := handle(t.Context(), callback); verdict(err) != row.want || output.String() != row.output {
				t.Errorf("got %v and %q, want %s and %q", err, &output, row.want, row.output)
			}
		})
	}
}

func TestForward(t *testing.T) {
	for _, row := range []struct {
		name    string
		answer  http.HandlerFunc // nil if nothing listens
		timeout time.Duration
		want    receiver.State
	}{
		{name: "2xx is success", answer: func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusAccepted) }, want: receiver.Succeeded},
		{name: "any other answer is a failure", answer: http.NotFound, want: receiver.Failed},
		{name: "a redirect is not followed", answer: http.RedirectHandler("/elsewhere", http.StatusFound).ServeHTTP, want: receiver.Failed},
		{name: "a refused connection is a failure", want: receiver.Failed},
		{name: "a dropped connection is an interruption", answer: func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, want: receiver.Interrupted},
		{name: "so is a timeout", answer: func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, timeout: 300 * time.Millisecond, want: receiver.Interrupted},
	} {
		t.Run(row.name, func(t *testing.T) {
			var requests atomic.Int32
			app := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				requests.Add(1)
				if body, _ := io.ReadAll(r.Body); !bytes.Equal(body, callback.Body) || r.Header.Get("Idempotency-Key") != callback.RunKey {
					t.Errorf("got %s with %v", body, r.Header)
				}
				row.answer(w, r)
			}))
			defer app.Close()
			if row.answer == nil {
				app.Close()
			}
			handle, err := inbox.Forward(app.URL+"/?token=hidden", row.timeout)
			if err != nil {
				t.Fatal(err)
			}
			err = handle(t.Context(), callback)
			if verdict(err) != row.want || requests.Load() > 1 || strings.Contains(fmt.Sprint(err), "hidden") {
				t.Errorf("got %v after %d requests, want %s", err, requests.Load(), row.want)
			}
		})
	}
}
