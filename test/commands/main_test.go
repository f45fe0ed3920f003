// Package commands_test runs the commands that work on this machine, through the real program.
package commands_test

import (
	"bytes"
	"errors"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/bide-dev/bide/internal/pgtest"
	"github.com/bide-dev/bide/internal/proctest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// program is the path of the bide program.
type program string

// TestCommands builds the program once for all.
func TestCommands(t *testing.T) {
	bide := program(proctest.Build(t, "cmd/bide"))
	for name, test := range map[string]func(*testing.T){
		"demo":                    bide.demo,
		"backup and restore":      bide.backupAndRestore,
		"copy between folders":    bide.copyBetweenFolders,
		"copy through PostgreSQL": bide.copyThroughPostgres,
		"keys recover":            bide.recoverKey,
		"refusals":                bide.refusals,
		"mcp":                     bide.mcp,
		"mcp by hand":             bide.mcpByHand,
		"version":                 func(t *testing.T) { wantMatch(t, bide.succeed(t, "version"), `^bide \S+ \(go1`) },
	} {
		t.Run(name, func(t *testing.T) { t.Parallel(); test(t) })
	}
}

// command keeps the program away from the developer's own folders.
func (p program) command(t *testing.T, env []string, args ...string) *exec.Cmd {
	home := t.TempDir()
	cmd := proctest.Command(append([]string{"HOME=" + home, "XDG_CACHE_HOME=" + home, "TMPDIR=" + home}, env...), string(p), args...)
	cmd.Dir = home
	return cmd
}

// succeed returns what the program wrote to standard output.
func (p program) succeed(t *testing.T, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := p.command(t, nil, args...)
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil || strings.ContainsAny(stderr.String(), "\r\x1b") {
		t.Fatalf("bide %s: %v\n%q", args[0], err, &stderr)
	}
	return string(output)
}

// fail returns all that the program wrote.
func (p program) fail(t *testing.T, env []string, args ...string) string {
	t.Helper()
	output, err := p.command(t, env, args...).CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		t.Fatalf("bide %s did not fail: %v\n%s", args[0], err, output)
	}
	return string(output)
}

// wantMatch returns the pattern's last group.
func wantMatch(t *testing.T, text, pattern string) string {
	t.Helper()
	groups := regexp.MustCompile(pattern).FindStringSubmatch(text)
	if groups == nil {
		t.Fatalf("want %s in:\n%s", pattern, text)
	}
	return groups[len(groups)-1]
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
