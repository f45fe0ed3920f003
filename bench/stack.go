package main

import (
	"context"
	"fmt"
	"log"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"
)

// A stack is one run's scratch folder and the processes started for it.
type stack struct {
	ctx context.Context
	dir string
	log *os.File

	mu    sync.Mutex
	procs []*exec.Cmd
}

func newStack(ctx context.Context) (*stack, error) {
	dir, err := os.MkdirTemp("", "bide-bench-")
	if err != nil {
		return nil, err
	}
	if err := os.Chmod(dir, 0o711); err != nil { // lets the postgres user through
		return nil, err
	}
	out, err := os.Create(filepath.Join(dir, "log"))
	return &stack{ctx: ctx, dir: dir, log: out}, err
}

func (st *stack) path(name string) string { return filepath.Join(st.dir, name) }

func (st *stack) start(cmd *exec.Cmd) error {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Pdeathsig = syscall.SIGKILL
	cmd.Stdout, cmd.Stderr = st.log, st.log
	if err := cmd.Start(); err != nil {
		return err
	}
	st.mu.Lock()
	defer st.mu.Unlock()
	st.procs = append(st.procs, cmd)
	return nil
}

// stop signals a process and waits for its end.
func (st *stack) stop(cmd *exec.Cmd, sig syscall.Signal) error {
	st.mu.Lock()
	st.procs = slices.DeleteFunc(st.procs, func(each *exec.Cmd) bool { return each == cmd })
	st.mu.Unlock()
	_ = cmd.Process.Signal(sig) // If it has ended already, Wait says how.
	return cmd.Wait()
}

// await polls ready for up to a minute; the error carries the end of the log.
func (st *stack) await(what string, ready func() bool) error {
	for end := time.Now().Add(time.Minute); time.Now().Before(end); time.Sleep(5 * time.Millisecond) {
		if ready() || st.ctx.Err() != nil {
			return st.ctx.Err()
		}
	}
	return fmt.Errorf("gave up waiting for %s:\n%s", what, st.logTail())
}

func (st *stack) logTail() string {
	text, _ := os.ReadFile(st.log.Name())
	return string(text[max(0, len(text)-2000):])
}

// close ends the processes, newest first, and removes the scratch folder.
func (st *stack) close() {
	for _, cmd := range slices.Backward(slices.Clone(st.procs)) {
		sig := syscall.SIGKILL
		if filepath.Base(cmd.Path) == "postgres" {
			sig = syscall.SIGQUIT // immediate, but ends its backends and frees shared memory
		}
		_ = st.stop(cmd, sig)
	}
	st.log.Close()
	os.RemoveAll(st.dir)
}

func freeAddr() string {
	l, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		log.Panic(err)
	}
	defer l.Close()
	return l.Addr().String()
}

func portOf(addr string) string {
	_, port, _ := net.SplitHostPort(addr)
	return port
}

func listening(addr string) func() bool {
	return func() bool {
		conn, err := net.Dial("tcp4", addr)
		if err == nil {
			conn.Close()
		}
		return err == nil
	}
}
