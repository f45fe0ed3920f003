package main

import (
	"crypto/rand"
	"encoding/base64"
	"errors"
	"os"
	"os/exec"
	"slices"
	"syscall"
)

// A node is one bide process, which may be stopped and started again.
type node struct {
	stack          *stack
	client         *client
	data, database string
	env, settings  []string
	cmd            *exec.Cmd
}

// startBide starts the first node, and its PostgreSQL if it has one.
func startBide(b *bench) (err error) {
	masterKey := make([]byte, 32)
	_, _ = rand.Read(masterKey)
	b.node = &node{
		stack: b.stack, client: b.client, data: b.stack.path("bide"), settings: b.target.settings,
		env: []string{"BIDE_BOOTSTRAP_KEY=" + b.client.key, "BIDE_MASTER_KEY=" + base64.StdEncoding.EncodeToString(masterKey)},
	}
	if b.target.postgres {
		if b.node.database, err = postgres(b.stack); err != nil {
			return err
		}
	}
	return b.node.start("serve")
}

// start runs `bide serve` or `bide dev`, and waits until it is ready.
func (n *node) start(command string, flags ...string) error {
	args := []string{command, "--data", n.data, "--listen", n.client.addr, "--allow-destinations", "127.0.0.0/8"}
	if n.database != "" {
		args = append(args, "--database", n.database)
	}
	n.cmd = exec.Command(bidePath(), slices.Concat(args, n.settings, flags)...)
	n.cmd.Env = append(os.Environ(), n.env...)
	if err := n.stack.start(n.cmd); err != nil {
		return err
	}
	return n.stack.await("bide", n.client.answers("/readyz"))
}

// stop signals the node and waits for its end, which must be clean after SIGTERM.
func (n *node) stop(sig syscall.Signal) error {
	n.client.http.CloseIdleConnections()
	if err := n.stack.stop(n.cmd, sig); err != nil && sig == syscall.SIGTERM {
		return errors.Join(err, errors.New(n.stack.logTail()))
	}
	return nil
}

func (n *node) restart(command string, flags ...string) error {
	if err := n.stop(syscall.SIGTERM); err != nil {
		return err
	}
	return n.start(command, flags...)
}

// sibling is another node on the same database, not yet started.
func (n *node) sibling() *node {
	other := *n
	other.client, other.data = newClient(freeAddr(), n.client.key, n.client.endpointExtra), n.data+"-2"
	return &other
}
