package delivery

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"syscall"
	"time"
)

// explain puts a failure in plain words. It never passes on a library's message,
// which can hold an internal address or bytes that the peer chose.
func explain(err error, awaited string, timeout time.Duration) string {
	if proxy, ok := errors.AsType[proxyError](err); ok {
		return "proxy: " + explain(proxy.error, awaited, timeout)
	}
	if forbidden, ok := errors.AsType[*ForbiddenError](err); ok {
		return "forbidden destination: " + forbidden.Error()
	}
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		return "DNS: " + explainDNS(dns)
	}
	switch {
	case isTimeout(err) && is[handshakeError](err):
		return fmt.Sprintf("timeout: no TLS handshake within %v", timeout)
	case isTimeout(err):
		return fmt.Sprintf("timeout: waited %v for %s", timeout, awaited)
	case is[handshakeError](err), tlsAlert(err) != nil:
		return "TLS: " + explainTLS(err)
	case is[tunnelRefusal](err), errors.Is(err, errProxyURL), errors.Is(err, errNotHTTP):
		return err.Error()
	case errors.Is(err, syscall.ECONNREFUSED):
		return "connection refused: nothing is listening on that port"
	case errors.Is(err, errUnreachable):
		return "connection refused or unreachable at every allowed address"
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, syscall.ECONNRESET), errors.Is(err, syscall.EPIPE):
		return "connection closed before an answer"
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return "connection failed: " + errno.Error()
	}
	return "connection failed"
}

func explainDNS(err *net.DNSError) string {
	switch {
	case err.IsNotFound:
		return "the host name was not found"
	case err.IsTimeout:
		return "timeout while looking up the host name"
	}
	return "the host name could not be looked up"
}

func explainTLS(err error) string {
	invalid, isInvalid := errors.AsType[x509.CertificateInvalidError](err)
	switch {
	case errors.Is(err, errCertFile):
		return errCertFile.Error()
	case is[x509.UnknownAuthorityError](err):
		return "the certificate is from an unknown authority; for a private CA, set SSL_CERT_FILE"
	case is[x509.HostnameError](err):
		return "the certificate is for another host"
	case isInvalid && invalid.Reason == x509.Expired:
		return "the certificate has expired or is not yet valid"
	case is[*tls.CertificateVerificationError](err):
		return "the certificate could not be verified"
	case is[tls.RecordHeaderError](err):
		return "the server does not speak TLS on that port"
	case tlsAlert(err) != nil:
		return "the server refused the connection (" + tlsAlert(err).Error() + ")"
	}
	return "the handshake failed"
}

// tlsAlert returns the alert that the peer sent, whose text is one of a fixed few, or nil.
func tlsAlert(err error) error {
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "remote error" {
		return op.Err
	}
	return nil
}

func isTimeout(err error) bool {
	netErr, ok := errors.AsType[net.Error](err)
	return ok && netErr.Timeout()
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
