//go:build unix

package delivery

import (
	"errors"
	"net"
	"syscall"
)

// quietProbe returns a function that reports, without waiting, whether the peer has neither
// closed an idle socket nor written to it. A socket that fails the probe must not be used again.
func quietProbe(socket *net.TCPConn) func() bool {
	raw, err := socket.SyscallConn()
	var readErr error
	read := func(fd uintptr) {
		var b [1]byte
		_, readErr = syscall.Read(int(fd), b[:])
	}
	return func() bool { return err == nil && raw.Control(read) == nil && errors.Is(readErr, syscall.EAGAIN) }
}
