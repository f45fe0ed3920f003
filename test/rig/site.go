//go:build linux

// Package rig puts the real program on trial: it runs nodes, loads them over
// HTTP, plays their receivers, and then audits what they promised from outside.
package rig

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/bide-dev/bide/internal/pgtest"
	"github.com/bide-dev/bide/internal/proctest"
)

// The secrets that every site starts with.
const (
	Token     = "bide_0123456789abcdefghijklmnop"
	MasterKey = "MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3ODlhYmNkZWY="
)

var built func() (string, error)

// Main runs a package's tests, and removes the program and the database server that they shared.
func Main(m *testing.M) int {
	dir, err := os.MkdirTemp("", "rig-")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer os.RemoveAll(dir)
	built = sync.OnceValues(func() (string, error) { return proctest.BuildInto(dir, "cmd/bide") })
	// These tests mostly wait, for leases and due times, so more run at once than there are cores.
	if err := flag.Set("test.parallel", "6"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return pgtest.Main(m)
}

// Site is an installation: one node on the embedded store, or several on PostgreSQL.
type Site struct {
	*Client
	Nodes []*Node
}

// Start runs nodes on a database or, if that is empty, one on a new folder.
func Start(t *testing.T, database string, nodes int) *Site {
	t.Helper()
	var all []*Node
	for range nodes {
		all = append(all, NewNode(t, database))
	}
	return StartNodes(t, all...)
}

// StartNodes starts the nodes at the same moment, and waits until they are all ready.
func StartNodes(t *testing.T, nodes ...*Node) *Site {
	t.Helper()
	var urls []string
	for _, n := range nodes {
		n.Launch()
		urls = append(urls, n.URL)
	}
	for _, n := range nodes {
		n.AwaitListening(n.Addr)
		n.AwaitReady(http.StatusOK)
	}
	return &Site{Client: NewClient(t, urls...), Nodes: nodes}
}

// OnEachStore runs a test, in parallel with others, with no database and with a new one.
func OnEachStore(t *testing.T, test func(t *testing.T, database string)) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) { t.Parallel(); test(t, "") })
	t.Run("postgres", func(t *testing.T) { t.Parallel(); test(t, pgtest.URL(t)) })
}

// Node is `bide serve`. It keeps its address and its folder from one start to the next.
type Node struct {
	*proctest.Process
	*Client
	Addr, URL, Data string
	// Env and Flags are those of the next start, and Wrapper is a command that it runs under.
	Env, Flags, Wrapper []string

	t *testing.T
}

var hosts atomic.Uint32

// NewNode describes a node without starting it.
func NewNode(t *testing.T, database string) *Node {
	// Outgoing connections come from 127.0.0.1, so none can take this port while the node is down.
	n := hosts.Add(1)
	addr := proctest.FreeAddrOn(t, fmt.Sprintf("127.%d.%d.%d", 1+os.Getpid()%250, n/250, 1+n%250))
	node := &Node{Addr: addr, URL: "http://" + addr, Data: t.TempDir(), t: t, Env: []string{"BIDE_BOOTSTRAP_KEY=" + Token}}
	if database != "" {
		node.Env = append(node.Env, "BIDE_DATABASE="+database, "BIDE_MASTER_KEY="+MasterKey)
	}
	node.Client = NewClient(t, node.URL)
	return node
}

// Launch starts the process and does not wait for it.
func (n *Node) Launch() {
	n.t.Helper()
	program, err := built()
	if err != nil {
		n.t.Fatal(err)
	}
	serve := []string{program, "serve", "--data", n.Data, "--listen", n.Addr, "--allow-destinations", "127.0.0.0/8", "--log-level", "warn"}
	args := slices.Concat(n.Wrapper, serve, n.Flags)
	cmd := proctest.Command(n.Env, args[0], args[1:]...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} // A test that times out runs no cleanups.
	n.Process = proctest.Start(n.t, cmd)
}

// Start starts the process and waits until it listens.
func (n *Node) Start() {
	n.t.Helper()
	n.Launch()
	n.AwaitListening(n.Addr)
}

// Crash kills the process and starts another.
func (n *Node) Crash() {
	n.t.Helper()
	n.Kill()
	n.Start()
}

// Quit stops the process cleanly, which must exit with 0.
func (n *Node) Quit() {
	n.t.Helper()
	if status := n.Stop(); status != 0 {
		n.t.Errorf("SIGTERM gave exit status %d", status)
	}
}

// Refusal starts a process that must not start, and returns what it said.
func (n *Node) Refusal() string {
	n.t.Helper()
	n.Launch()
	proctest.Eventually(n.t, "the start to be refused", n.Exited)
	if n.Wait() == 0 {
		n.t.Error("a refused start gave exit status 0")
	}
	return n.Output()
}

// FillDisk makes every write fail that would reach past an offset in its file, until free is called.
func (n *Node) FillDisk(offset uint64) (free func()) {
	var before unix.Rlimit
	limit := func(to, was *unix.Rlimit) {
		if err := unix.Prlimit(n.Pid(), unix.RLIMIT_FSIZE, to, was); err != nil {
			n.t.Fatal(err)
		}
	}
	limit(nil, &before)
	limit(&unix.Rlimit{Cur: offset, Max: before.Max}, nil)
	return func() { limit(&before, nil) }
}
