package cli

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/bide-dev/bide/internal/servertest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"bide": func() { os.Exit(Run(context.Background(), os.Args)) }})
}

// TestScripts gives each script a server of its own, and a receiver at $HOOK that fails on $HOOK/fail.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script", RequireUniqueNames: true,
		Setup: func(env *testscript.Env) error {
			t := env.T().(testing.TB)
			s, sink := servertest.Start(t), servertest.NewSink(t)
			sink.Answer(func(w http.ResponseWriter, r *http.Request, _ servertest.Callback) {
				switch r.URL.Path {
				case "/fail":
					http.Error(w, "gone \x1b[2J\u009b\u202e\nfor good", http.StatusGone)
				case "/long":
					w.WriteHeader(http.StatusAccepted)
				}
			})
			env.Values["sink"] = sink
			env.Vars = append(env.Vars, "BIDE_API_URL="+s.URL, "BIDE_API_KEY="+s.Token, "HOOK="+sink.URL, "HOME="+env.WorkDir, "TZ=UTC", "GORACE=atexit_sleep_ms=0")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": scriptExits, "capture": scriptCapture, "received": scriptReceived},
	})
}

// scriptExits is `exits STATUS COMMAND...`.
func scriptExits(ts *testscript.TestScript, _ bool, args []string) {
	status, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = exit.ExitCode(), nil
	}
	if ts.Check(err); strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// scriptCapture is `capture VARIABLE PATTERN`. It keeps the pattern's last group, from the last output.
func scriptCapture(ts *testscript.TestScript, _ bool, args []string) {
	match := regexp.MustCompile(args[1]).FindStringSubmatch(cmp.Or(ts.ReadFile("stdout"), ts.ReadFile("stderr")))
	if match == nil {
		ts.Fatalf("nothing matches %s", args[1])
	}
	ts.Setenv(args[0], match[len(match)-1])
}

// scriptReceived is `received COUNT`. It waits for that many callbacks, and prints their headers and bodies.
func scriptReceived(ts *testscript.TestScript, _ bool, args []string) {
	count, err := strconv.Atoi(args[0])
	ts.Check(err)
	var out strings.Builder
	calls := ts.Value("sink").(*servertest.Sink).Wait(count)
	for _, call := range calls {
		ts.Check(call.Header.Write(&out))
		out.WriteString(string(call.Body) + "\n")
	}
	_, err = ts.Stdout().Write([]byte(out.String()))
	if ts.Check(err); len(calls) != count {
		ts.Fatalf("%d callbacks, want %d", len(calls), count)
	}
}
