// Package server wires Bide's parts together, and starts and stops them.
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/bide-dev/bide/internal/api"
	"github.com/bide-dev/bide/internal/dashboard"
	"github.com/bide-dev/bide/internal/delivery"
	"github.com/bide-dev/bide/internal/dispatch"
	"github.com/bide-dev/bide/internal/service"
	"github.com/bide-dev/bide/internal/store"
	"github.com/bide-dev/bide/internal/store/sqlite"
	"github.com/bide-dev/bide/internal/telemetry"
)

// Server is a running Bide.
type Server struct {
	// URL is where this machine reaches it, and Data is its folder.
	URL, Data string
	Store     *store.Store
	Service   *service.Service

	config     Config
	dispatcher *dispatch.Dispatcher
	http       *api.Server
	dashboard  *dashboard.Dashboard
	readiness  readiness
	// closers undo the start, last first.
	closers []func() error
}

// Start returns once the server is listening.
func Start(ctx context.Context, config Config) (*Server, error) {
	config.Patience = cmp.Or(config.Patience, 25*time.Second)
	s := &Server{config: config}
	if err := s.start(ctx); err != nil {
		return nil, errors.Join(err, s.Stop())
	}
	return s, nil
}

func (s *Server) start(ctx context.Context) error {
	c := &s.config
	if c.Retention <= 0 {
		return errors.New("a server needs a retention")
	}
	secure, err := c.tls()
	if err != nil {
		return err
	}
	guard, err := delivery.ParseGuard(c.AllowDestinations)
	if err != nil {
		return err
	}
	// An embedded store's lock is the clearer refusal for a second process, so it comes before the port.
	if c.Data != "" {
		if err := s.openStore(ctx); err != nil {
			return err
		}
	}
	listener, err := net.Listen("tcp", c.Listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	s.onStop(func() error { _ = listener.Close(); return nil })
	// With the port open it looks started, so a signal now must lead to a clean stop and not to a failed start.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 30*time.Second)
	defer cancel()
	s.URL = localURL(listener, secure != nil)
	if c.Data == "" {
		if err := s.openThrowaway(ctx, listener.Addr().(*net.TCPAddr).Port); err != nil {
			return err
		}
	}
	if err := s.startService(ctx, guard); err != nil {
		return err
	}
	if err := s.serveMetrics(); err != nil {
		return err
	}
	inFlight, _, clients := c.budget()
	// Whoever has this host's port now has replaced any node that had it before.
	host, _ := os.Hostname()
	if name := host + " " + listener.Addr().String(); c.NoDispatch {
		err = s.joinIdle(ctx, name)
	} else {
		err = s.startDispatcher(ctx, name, inFlight)
	}
	if err != nil {
		return err
	}
	s.http = api.Serve(listener, api.Config{Service: s.Service, Ready: s.ready, Pages: s.pages(), TLS: secure, MaxConnections: clients})
	return nil
}

func (s *Server) onStop(closer func() error) { s.closers = append(s.closers, closer) }

func (s *Server) openStore(ctx context.Context) (err error) {
	if s.Store, err = s.config.Open(ctx); err != nil {
		return err
	}
	s.onStop(s.Store.Engine.Close)
	if s.Data = s.config.Data; s.config.Clock != nil {
		s.Store.Clock = s.config.Clock
	}
	return nil
}

// openThrowaway clears what a `bide dev` that was killed may have left.
func (s *Server) openThrowaway(ctx context.Context, port int) error {
	dir, err := DevFolder(port)
	if err != nil {
		return err
	}
	lock, err := sqlite.Lock(dir)
	if err != nil {
		return err
	}
	if err := errors.Join(lock.Close(), os.RemoveAll(dir)); err != nil {
		return err
	}
	s.config.Data = dir
	s.onStop(func() error { return os.RemoveAll(dir) })
	return s.openStore(ctx)
}

func (s *Server) startService(ctx context.Context, guard *delivery.Guard) error {
	c := &s.config
	config := service.Config{Store: s.Store, Guard: guard, Log: c.Log, NoDispatch: c.NoDispatch, Metrics: telemetry.NewMetrics(s.gauges)}
	if c.Dev {
		movable, err := newDevClock(ctx, s)
		if err != nil {
			return err
		}
		s.Store.Clock, config.Advance = movable.Now, movable.advance
	}
	s.Store.OnCommit = s.observe(config.Metrics)
	proxy, proxyErr := delivery.ParseProxy(c.Proxy)
	publicURL, urlErr := c.publicURL(s.URL)
	if err := errors.Join(proxyErr, urlErr); err != nil {
		return err
	}
	var err error
	if config.Vault, err = install(ctx, c, s.Store); err != nil {
		return err
	}
	tracer, err := telemetry.NewTracer(ctx)
	if err != nil {
		return fmt.Errorf("setting up traces from the OTEL_* variables: %w", err)
	}
	_, idle, _ := c.budget()
	sender := delivery.NewSender(delivery.Config{Guard: guard, Proxy: proxy, UserAgent: "Bide/" + BuildVersion(), MaxIdle: idle})
	config.Courier = &dispatch.Courier{Sender: sender, Vault: config.Vault, Tracer: tracer, PublicURL: publicURL}
	s.Service = service.New(config)
	s.onStop(func() error {
		s.Service.Close()
		sender.Close()
		ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
		defer cancel()
		if err := tracer.Close(ctx); err != nil {
			c.Log.Warn("the last traces were not exported", "error", err)
		}
		return nil
	})
	return nil
}

// joinIdle takes a lease and no lanes, so that `bide copy` sees a node that takes writes.
func (s *Server) joinIdle(ctx context.Context, name string) error {
	leave, err := s.Store.Join(ctx, name, func(store.Notice) {})
	if err == nil {
		s.onStop(func() error { leave(); return nil })
	}
	return err
}

func (s *Server) startDispatcher(ctx context.Context, name string, capacity int) (err error) {
	s.dispatcher, err = dispatch.Start(ctx, dispatch.Config{
		Store: s.Store, Courier: s.Service.Courier, Log: s.config.Log,
		Name: name, Capacity: capacity, Patience: s.config.Patience,
	})
	if err != nil {
		return err
	}
	running, stop := context.WithCancel(context.Background())
	var janitor sync.WaitGroup
	janitor.Go(func() { s.keepTidy(running) })
	s.onStop(func() error { stop(); janitor.Wait(); return nil })
	return nil
}

// Stop ends intake, lets attempts in flight finish, records them, and closes the store.
func (s *Server) Stop() (err error) {
	var draining sync.WaitGroup
	if s.dispatcher != nil {
		draining.Go(s.dispatcher.Stop)
	}
	if s.http != nil {
		ctx, cancel := context.WithTimeout(context.Background(), s.config.Patience)
		defer cancel()
		s.http.Stop(ctx)
	}
	draining.Wait()
	for _, closer := range slices.Backward(s.closers) {
		err = errors.Join(err, closer())
	}
	s.dispatcher, s.http, s.closers = nil, nil, nil
	return err
}
