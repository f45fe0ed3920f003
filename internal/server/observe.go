package server

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/store"
	"github.com/bide-dev/bide/internal/telemetry"
)

// observe passes each commit on to the metrics and the log.
func (s *Server) observe(metrics *telemetry.Metrics) func(time.Duration, *core.Changes) {
	c := &s.config
	return func(took time.Duration, changes *core.Changes) {
		metrics.Commit(took, changes)
		for _, event := range changes.Events {
			endpoint := core.EndpointID.Of(event.Endpoint)
			switch event.Type {
			case core.OccurrenceFailed:
				c.Log.Warn(event.Type, "endpoint", endpoint, "occurrence", event.Run.ID())
			case core.EndpointFailing:
				c.Log.Warn(event.Type, "endpoint", endpoint)
			default:
				c.Log.Info(event.Type, "endpoint", endpoint)
			}
		}
		if c.OnAttempt != nil {
			for _, attempt := range changes.Attempts {
				c.OnAttempt(attempt.View())
			}
		}
	}
}

func (s *Server) gauges() (g telemetry.Gauges, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	err = s.Store.Read(ctx, func(tx *store.Tx) error {
		backlog := tx.Backlog(0, 0)
		if g.Due, g.Dispatching = backlog.Due, backlog.Dispatching; backlog.OldestDueAt != nil {
			g.OldestDue = time.UnixMilli(tx.Now).Sub(backlog.OldestDueAt.Time)
		}
		return nil
	})
	return g, err
}

// readiness keeps the last answer for a moment: anyone may ask, and finding out takes a write.
type readiness struct {
	sync.Mutex
	at  time.Time
	err error
}

func (s *Server) ready() error {
	r := &s.readiness
	r.Lock()
	defer r.Unlock()
	if time.Since(r.at) > 100*time.Millisecond {
		ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
		defer cancel()
		r.err = s.Store.Engine.Ping(ctx)
		r.at = time.Now()
	}
	return r.err
}

func (s *Server) serveMetrics() error {
	if s.config.MetricsListen == "" {
		return nil
	}
	listener, err := net.Listen("tcp", s.config.MetricsListen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --metrics-listen", err)
	}
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", s.Service.Metrics.Handler())
	server := &http.Server{Handler: mux, ReadTimeout: 10 * time.Second, WriteTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }() // It returns only when closed.
	s.onStop(server.Close)
	return nil
}
