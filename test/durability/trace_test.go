//go:build linux

package durability

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

// syncDelay holds back every sync, so that an answer that does not wait for one overtakes it.
const syncDelay = 5 * time.Millisecond

// tracer is a command that records a program's writes and syncs in dir, a file for each thread or process.
// With -D the program stays the test's child, and with -z only calls that succeeded are shown.
func tracer(dir string) []string {
	return []string{"strace", "-D", "-ff", "-y", "-z", "-ttt", "-T", "-s", "4000000", "--seccomp-bpf", "-o", filepath.Join(dir, "trace"),
		"-e", "trace=pwrite64,pwritev,write,writev,fsync,fdatasync", "-e", fmt.Sprint("inject=fsync,fdatasync:delay_enter=", syncDelay.Microseconds())}
}

// A systemCall's times were taken while its thread was stopped, so they order it against the calls of any other.
type systemCall struct {
	start, end       time.Time
	name, file, text string
}

// trace is in order of start.
type trace []systemCall

var (
	callHead = regexp.MustCompile(`^([\d.]+) (\w+)\(\d+<([^>]*)>`)
	logFile  = regexp.MustCompile(`-wal$|/pg_wal/[0-9A-F]{24}$`)
)

func readTrace(t *testing.T, dirs []string) (calls trace) {
	for _, dir := range dirs {
		files, _ := filepath.Glob(filepath.Join(dir, "trace.*"))
		for _, file := range files {
			text, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			calls = append(calls, parseTrace(string(text))...)
		}
	}
	slices.SortFunc(calls, func(a, b systemCall) int { return a.start.Compare(b.start) })
	return calls
}

func parseTrace(text string) (calls trace) {
	for line := range strings.Lines(text) {
		head := callHead.FindStringSubmatch(line[:min(len(line), 500)])
		if head == nil {
			continue
		}
		since, _ := time.ParseDuration(head[1] + "s")
		// The last line may be unfinished.
		if took, err := time.ParseDuration(strings.Replace(line[strings.LastIndex(line, "<")+1:], ">\n", "s", 1)); err == nil {
			start := time.Unix(0, 0).Add(since)
			calls = append(calls, systemCall{start, start.Add(took), head[2], head[3], line})
		}
	}
	return calls
}

func (c systemCall) syncs() bool { return strings.HasSuffix(c.name, "sync") }

func (calls trace) first(matches func(systemCall) bool) *systemCall {
	if i := slices.IndexFunc(calls, matches); i >= 0 {
		return &calls[i]
	}
	return nil
}

// answer finds the write that begins the response with a request id.
func (calls trace) answer(id string) *systemCall {
	return calls.first(func(c systemCall) bool {
		return strings.HasPrefix(c.file, "socket:") && strings.Contains(c.text, "Request-Id: "+id)
	})
}

// fault says how the promise was broken, if it was: the first write to the log that holds
// a request's mark is followed by a sync of that file, which starts after it and ends before the answer starts.
func (calls trace) fault(since time.Time, mark string, answered time.Time) string {
	written := calls.first(func(c systemCall) bool {
		return c.start.After(since) && !c.syncs() && strings.Contains(c.text, mark) && logFile.MatchString(c.file)
	})
	if written == nil || written.end.After(answered) {
		return "it was not in the log"
	}
	if calls.first(func(c systemCall) bool {
		return c.syncs() && c.file == written.file && !c.start.Before(written.end) && !c.end.After(answered)
	}) == nil {
		return "no sync of the log had both started after its write and ended"
	}
	return ""
}

func TestATraceShowsASyncThatDoesNotCoverAWrite(t *testing.T) {
	const written = "2.0 pwrite64(3</db-wal>, \"a mark\", 6, 0) = 6 <1.0>\n"
	for _, row := range []struct {
		name, trace string
		sound       bool
	}{
		{"a sync in between, on another descriptor", written + "4.0 fsync(9</db-wal>) = 0 (DELAYED) <1.0>\n", true},
		{"no sync", written, false},
		{"a sync that starts before the write ends", written + "2.5 fsync(3</db-wal>) = 0 <2.0>\n", false},
		{"a sync that ends after the answer starts", written + "4.0 fsync(3</db-wal>) = 0 <3.0>\n", false},
		{"a sync of another file", written + "4.0 fsync(4</db>) = 0 <1.0>\n", false},
		{"a sync of another request's write", strings.Replace(written, "a mark", "others", 1) + "4.0 fsync(3</db-wal>) = 0 <1.0>\n", false},
	} {
		if fault := parseTrace(row.trace).fault(time.Unix(1, 0), "mark", time.Unix(6, 0)); (fault == "") != row.sound {
			t.Errorf("%s: the fault is %q", row.name, fault)
		}
	}
}
