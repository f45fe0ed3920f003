// Package delivery sends one signed request and reports its outcome. It never
// sends a request twice, and it guards the destinations that requests may reach.
//
// It keeps its own connections, because an HTTP client's pool cannot say
// whether a request that failed had gone out on a reused one.
package delivery

import (
	"cmp"
	"context"
	"net/url"
	"os"
)

const defaultMaxIdle = 1024

// Config is what all of a Sender's targets share.
type Config struct {
	// Guard decides where requests may go. Nil admits only public addresses, over HTTPS.
	Guard *Guard
	// Proxy, if set, is an http:// or https:// proxy through which every request is tunnelled.
	Proxy     *url.URL
	UserAgent string
	// MaxIdle bounds the idle connections over all hosts. The default is 1,024.
	MaxIdle int
}

// A Sender holds the connections of its targets. It is safe for concurrent use.
type Sender struct {
	userAgent string
	dialer    *dialer
	pool      *pool

	running context.Context
	stop    context.CancelFunc
}

// NewSender returns a Sender that trusts the system's authorities and those in SSL_CERT_FILE.
func NewSender(config Config) *Sender {
	s := &Sender{
		userAgent: cmp.Or(config.UserAgent, "Bide"),
		dialer:    newDialer(cmp.Or(config.Guard, &Guard{}), config.Proxy, os.Getenv("SSL_CERT_FILE")),
		pool:      newPool(cmp.Or(config.MaxIdle, defaultMaxIdle)),
	}
	s.running, s.stop = context.WithCancel(context.Background())
	return s
}

// Close closes every connection. Sends in flight, and any later, return at once as ambiguous.
func (s *Sender) Close() {
	s.stop()
	s.pool.close()
}
