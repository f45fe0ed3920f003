//go:build linux

package rig

import (
	"context"
	"io"
	"net"
	"net/url"
	"sync"
	"testing"
)

// Relay stands between nodes and their database, so that their connections can be cut.
type Relay struct {
	// URL is the database's, by way of the relay.
	URL string

	mu    sync.Mutex
	era   context.Context
	end   context.CancelFunc
	block bool
}

// NewRelay relays to the server in a database URL.
func NewRelay(t *testing.T, database string) *Relay {
	t.Helper()
	u, err := url.Parse(database)
	if err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	target := u.Host
	u.Host = listener.Addr().String()
	r := &Relay{URL: u.String()}
	r.era, r.end = context.WithCancel(context.Background())
	t.Cleanup(func() { listener.Close(); r.Block(true) })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go r.carry(client, target)
		}
	}()
	return r
}

// Cut closes every connection, wherever it has got to.
func (r *Relay) Cut() { r.Block(false) }

// Block is Cut, and says whether new connections are turned away too.
func (r *Relay) Block(block bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.end()
	r.era, r.end = context.WithCancel(context.Background())
	r.block = block
}

func (r *Relay) carry(client net.Conn, target string) {
	defer client.Close()
	r.mu.Lock()
	era, block := r.era, r.block
	r.mu.Unlock()
	if block {
		return
	}
	server, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	defer server.Close()
	ctx, done := context.WithCancel(era)
	defer done()
	pipe := func(to, from net.Conn) {
		_, _ = io.Copy(to, from) // Either end's failure ends both.
		done()
	}
	go pipe(client, server)
	go pipe(server, client)
	<-ctx.Done()
}
