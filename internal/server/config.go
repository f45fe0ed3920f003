package server

import (
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"runtime/debug"
	"strings"
	"time"

	"github.com/bide-dev/bide/internal/clock"
	"github.com/bide-dev/bide/model"
)

// The defaults of the flags.
const (
	DefaultData      = "bide-data"
	DefaultListen    = "127.0.0.1:7420"
	DefaultRetention = 720 * time.Hour
)

// Config is how a server runs. Its fields are the flags of `bide serve`.
type Config struct {
	Location
	Listen, MetricsListen string
	AllowDestinations     []string
	PublicURL, Proxy      string
	Retention             time.Duration
	NoDispatch            bool
	TLSCert, TLSKey       string
	// MaxInFlight bounds the callbacks on the wire. If 0, it follows from the limit on open files.
	MaxInFlight int

	MasterKey, BootstrapKey string

	// Dev gives it a clock that can be moved and, if Data is empty, throwaway data.
	Dev bool
	Log *slog.Logger
	// OnAttempt, if set, hears of each recorded attempt.
	OnAttempt func(model.Attempt)
	// Clock, if set, replaces the store's.
	Clock clock.Clock
	// Patience is how long a stop waits for attempts in flight: 25 s if 0.
	Patience time.Duration
}

// Version is set by the release build.
var Version string

// BuildVersion names this build.
func BuildVersion() string {
	if info, ok := debug.ReadBuildInfo(); Version == "" && ok && info.Main.Version != "" {
		return strings.Trim(info.Main.Version, "()")
	}
	return Version
}

func (c *Config) tls() (*tls.Config, error) {
	if c.TLSCert == "" && c.TLSKey == "" {
		return nil, nil
	}
	if c.TLSCert == "" || c.TLSKey == "" {
		return nil, errors.New("--tls-cert and --tls-key go together; give both")
	}
	pair, err := tls.LoadX509KeyPair(c.TLSCert, c.TLSKey)
	if err != nil {
		return nil, fmt.Errorf("reading --tls-cert and --tls-key: %w", err)
	}
	return &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}, nil
}

// localURL is where this machine reaches a listener.
func localURL(listener net.Listener, secure bool) string {
	address := *listener.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	if secure {
		return "https://" + address.String()
	}
	return "http://" + address.String()
}

func (c *Config) publicURL(local string) (string, error) {
	if c.PublicURL == "" {
		return local, nil
	}
	u, err := url.Parse(strings.TrimSpace(c.PublicURL))
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Host == "" || u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return "", errors.New("--public-url must be where receivers reach this server, such as https://bide.example.com")
	}
	return strings.TrimRight(u.String(), "/"), nil
}

// budget shares the open files between callbacks in flight, idle connections to receivers, and clients.
func (c *Config) budget() (inFlight, idle, clients int) {
	files := max(openFileLimit()-64, 16)
	inFlight = min(files/2, 8192)
	if c.MaxInFlight != 0 {
		inFlight = min(files/2, c.MaxInFlight)
	}
	idle = min(files/8, 2048)
	return inFlight, idle, files - inFlight - idle
}
