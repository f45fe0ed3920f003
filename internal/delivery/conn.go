package delivery

import (
	"net"
	"time"
)

// A conn is one connection to an origin. It carries one attempt at a time.
type conn struct {
	origin origin
	socket net.Conn // closing this, unlike closing TLS, never waits on the peer
	stream net.Conn // the socket, or TLS over it
	quiet  func() bool

	idleSince time.Time

	// What the current attempt has read. The header parser keeps neither.
	answered bool
	readErr  error
}

func (c *conn) begin(deadline time.Time) {
	c.answered, c.readErr = false, nil
	c.limit(deadline)
}

func (c *conn) limit(deadline time.Time) {
	// It fails only on a closed connection, and then so does the next read or write.
	_ = c.socket.SetDeadline(deadline)
}

// drained reports whether TLS has nothing left of what it took from the socket.
func (c *conn) drained() bool {
	if c.stream == c.socket {
		return true
	}
	c.limit(time.Unix(1, 0))
	_, err := c.stream.Read(make([]byte, 1))
	c.limit(time.Time{})
	return isTimeout(err)
}

func (c *conn) Read(p []byte) (int, error) {
	n, err := c.stream.Read(p)
	if n > 0 {
		c.answered = true
	} else {
		c.readErr = err
	}
	return n, err
}
