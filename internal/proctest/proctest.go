// Package proctest builds this module's programs and runs them in tests.
package proctest

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// Build compiles a main package, such as "cmd/bide", and returns the program's path.
// For cmd/bide it returns $BIDE_BIN instead, if that is set.
func Build(t testing.TB, pkg string) string {
	t.Helper()
	program, err := BuildInto(t.TempDir(), pkg)
	if err != nil {
		t.Fatal(err)
	}
	return program
}

// BuildInto is Build for a program that several tests share.
func BuildInto(dir, pkg string) (string, error) {
	if given := os.Getenv("BIDE_BIN"); given != "" && pkg == "cmd/bide" {
		return given, nil
	}
	program := filepath.Join(dir, path.Base(pkg))
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s", "-o", program, "github.com/bide-dev/bide/"+pkg)
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s: %w\n%s", pkg, err, output)
	}
	return program, nil
}

// Command is exec.Command with env in place of the developer's own BIDE_ variables.
func Command(env []string, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "BIDE_") }), env...)
	return cmd
}

// FreeAddr returns a loopback address that nothing listens on.
func FreeAddr(t testing.TB) string {
	t.Helper()
	return FreeAddrOn(t, "127.0.0.1")
}

// FreeAddrOn is FreeAddr for another loopback host.
func FreeAddrOn(t testing.TB, host string) string {
	t.Helper()
	listener, err := net.Listen("tcp", host+":0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

// Eventually waits for a condition, and fails the test if a minute does not bring it.
func Eventually(t testing.TB, what string, met func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !met(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// Process is a running program. It is killed when the test ends.
type Process struct {
	t      testing.TB
	cmd    *exec.Cmd
	log    string
	exited chan struct{}
}

// Start runs cmd, and shows its output if the test fails.
func Start(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "output"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	p := &Process{t: t, cmd: cmd, log: log.Name(), exited: make(chan struct{})}
	go func() {
		defer close(p.exited)
		_ = cmd.Wait() // Stop reports the status
	}()
	t.Cleanup(func() {
		p.Kill()
		if output := p.Output(); t.Failed() && output != "" {
			t.Logf("%s wrote:\n%s", filepath.Base(cmd.Path), output)
		}
	})
	return p
}

// Output is what the process has written so far, to either stream.
func (p *Process) Output() string {
	output, err := os.ReadFile(p.log)
	if err != nil {
		p.t.Error(err)
	}
	return string(output)
}

// AwaitListening waits until addr takes connections.
func (p *Process) AwaitListening(addr string) {
	p.t.Helper()
	Eventually(p.t, "a listener on "+addr, func() bool {
		if p.Exited() {
			p.t.Fatalf("%s ended: %s", p.cmd.Path, p.cmd.ProcessState)
		}
		conn, err := net.Dial("tcp", addr)
		return err == nil && conn.Close() == nil
	})
}

// Kill ends the process as a crash would.
func (p *Process) Kill() { p.end(os.Kill) }

// Stop sends SIGTERM and returns the exit status.
func (p *Process) Stop() int { return p.end(syscall.SIGTERM) }

func (p *Process) end(signal os.Signal) int {
	p.Signal(signal)
	return p.Wait()
}

// Signal sends a signal, unless the process has exited.
func (p *Process) Signal(signal os.Signal) { _ = p.cmd.Process.Signal(signal) }

// Wait returns the exit status once there is one.
func (p *Process) Wait() int {
	<-p.exited
	return p.cmd.ProcessState.ExitCode()
}

// Exited reports whether the process has ended.
func (p *Process) Exited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// Pid is the process's id.
func (p *Process) Pid() int { return p.cmd.Process.Pid }
