//go:build !unix

package delivery

import "net"

// quietProbe has no read that cannot block here, so a closed connection shows as a stale attempt.
func quietProbe(*net.TCPConn) func() bool { return func() bool { return true } }
