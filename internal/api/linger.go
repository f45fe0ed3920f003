package api

import (
	"io"
	"net"
	"sync/atomic"
	"time"
)

type lingeringListener struct{ net.Listener }

func (l lingeringListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if tcp, ok := conn.(*net.TCPConn); ok {
		return &lingeringConn{TCPConn: tcp}, nil
	}
	return conn, err
}

// lingeringConn can read on for a moment when it closes. Closing with input
// unread resets the connection, and a client that is still sending never sees the refusal.
type lingeringConn struct {
	*net.TCPConn
	linger atomic.Bool
}

func (c *lingeringConn) Close() error {
	if c.linger.Swap(false) && c.CloseWrite() == nil && c.SetReadDeadline(time.Now().Add(lingerTimeout)) == nil {
		_, _ = io.Copy(io.Discard, c.TCPConn)
	}
	return c.TCPConn.Close()
}
