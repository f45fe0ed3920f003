//go:build unix

package delivery

import (
	"net"
	"syscall"
	"testing"
)

func TestAConnectionSpoiledWhileIdleCostsNoAttempt(t *testing.T) {
	for name, spoil := range map[string]func(net.Conn){
		"closed":             func(c net.Conn) { c.Close() },
		"an unasked-for 408": func(c net.Conn) { say(c, sized(408, "", "")) },
	} {
		t.Run(name, func(t *testing.T) {
			served := make(chan net.Conn, 2)
			server := serveRaw(t, func(c net.Conn, _ int64) {
				served <- c
				say(c, noContent)
			})
			target := targetAt(t, server.url)
			wantStatus(t, target.Send(callback()), 204)

			idle := target.sender.pool.pop(target.origin)
			spoil(<-served)
			awaitReadable(t, idle.socket)
			target.sender.pool.put(idle)
			wantStatus(t, target.Send(callback()), 204)
		})
	}
}

func awaitReadable(t *testing.T, socket net.Conn) {
	raw, err := socket.(*net.TCPConn).SyscallConn()
	if err == nil {
		err = raw.Read(func(fd uintptr) bool {
			_, _, err := syscall.Recvfrom(int(fd), make([]byte, 1), syscall.MSG_PEEK)
			return err == nil
		})
	}
	if err != nil {
		t.Fatal(err)
	}
}
