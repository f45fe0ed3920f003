package delivery

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

const tlsSessions = 4096

var errUnreachable = errors.New("no allowed address took the connection")

// A handshakeError is a failure to set up TLS.
type handshakeError struct{ error }

func (e handshakeError) Unwrap() error { return e.error }

type dialer struct {
	guard    *Guard
	proxy    *url.URL
	resolver *net.Resolver
	roots    func() (*x509.CertPool, error)
	sessions tls.ClientSessionCache
}

func newDialer(guard *Guard, proxy *url.URL, certFile string) *dialer {
	return &dialer{
		guard:    guard,
		proxy:    proxy,
		roots:    sync.OnceValues(func() (*x509.CertPool, error) { return loadRoots(certFile) }),
		sessions: tls.NewLRUClientSessionCache(tlsSessions),
	}
}

var errCertFile = errors.New("SSL_CERT_FILE does not name a readable file of PEM certificates")

// loadRoots reads the file itself because crypto/x509 ignores
// SSL_CERT_FILE on macOS and Windows, and a mistake in it everywhere.
func loadRoots(certFile string) (*x509.CertPool, error) {
	roots, err := x509.SystemCertPool()
	if err != nil || certFile == "" {
		return roots, err
	}
	if pem, err := os.ReadFile(certFile); err != nil || !roots.AppendCertsFromPEM(pem) {
		return nil, errCertFile
	}
	return roots, nil
}

// dial returns a connection that is ready for a request.
func (d *dialer) dial(ctx context.Context, o origin, deadline time.Time) (*conn, error) {
	if err := d.guard.checkOrigin(o, d.proxy != nil); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()

	open := d.direct
	if d.proxy != nil {
		open = d.tunnel
	}
	socket, stream, err := open(ctx, o)
	if err != nil {
		return nil, err
	}
	if stream, err = d.secure(ctx, stream, o); err != nil {
		socket.Close()
		return nil, err
	}
	return &conn{origin: o, socket: socket, stream: stream, quiet: quietProbe(socket.(*net.TCPConn))}, nil
}

// direct asks the guard about each address just before connecting to it, so DNS has no second say.
func (d *dialer) direct(ctx context.Context, o origin) (socket, stream net.Conn, err error) {
	var admitted atomic.Bool
	guarded := net.Dialer{Resolver: d.resolver, Control: func(_, address string, _ syscall.RawConn) error {
		addr, err := netip.ParseAddrPort(address)
		if err == nil {
			err = d.guard.checkAddr(o, addr.Addr())
		}
		if err == nil {
			admitted.Store(true)
		}
		return err
	}}
	socket, err = guarded.DialContext(ctx, "tcp", o.address())
	// Only the first address's error comes back, and the guard is not the cause if it let another through.
	if _, forbidden := errors.AsType[*ForbiddenError](err); forbidden && admitted.Load() {
		err = errUnreachable
	}
	return socket, socket, err
}

// secure adds TLS if the origin asks for it.
func (d *dialer) secure(ctx context.Context, stream net.Conn, o origin) (net.Conn, error) {
	if !o.secure {
		return stream, nil
	}
	roots, err := d.roots()
	if err != nil {
		return nil, handshakeError{err}
	}
	client := tls.Client(stream, &tls.Config{
		ServerName:         o.host,
		RootCAs:            roots,
		ClientSessionCache: d.sessions,
		NextProtos:         []string{"http/1.1"},
	})
	if err := client.HandshakeContext(ctx); err != nil {
		return nil, handshakeError{err}
	}
	return client, nil
}
