// Package service holds the operations: who may, idempotency, If-Match. It is
// the only way in for HTTP, MCP and the dashboard alike.
package service

import (
	"context"
	"errors"
	"log/slog"
	"net/url"
	"time"

	"golang.org/x/time/rate"

	"github.com/bide-dev/bide/internal/batch"
	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/delivery"
	"github.com/bide-dev/bide/internal/dispatch"
	"github.com/bide-dev/bide/internal/store"
	"github.com/bide-dev/bide/internal/telemetry"
	"github.com/bide-dev/bide/internal/vault"
	"github.com/bide-dev/bide/model"
)

// Past these bounds a write is refused at once, and not left to wait.
const (
	maxQueuedCreates = 16_384
	maxOtherWrites   = 1024
)

// Config is what a Service works with.
type Config struct {
	Store   *store.Store
	Vault   *vault.Vault
	Guard   *delivery.Guard
	Courier *dispatch.Courier
	Metrics *telemetry.Metrics
	Log     *slog.Logger
	// NoDispatch refuses what would send a request.
	NoDispatch bool
	// Advance moves the clock. It is nil except in `bide dev`.
	Advance func(context.Context, time.Duration) error
}

// Service is safe for concurrent use.
type Service struct {
	Config
	creates   *batch.Queue[[]*creation]
	writes    chan struct{}
	reports   reporter
	callers   callers
	outageLog rate.Sometimes
}

// New starts a service. Close stops it.
func New(config Config) *Service {
	s := &Service{Config: config, writes: make(chan struct{}, maxOtherWrites), outageLog: rate.Sometimes{Interval: 5 * time.Second}}
	s.reports = newReporter(s.Store.Read)
	s.creates = batch.New(batch.Config[[]*creation]{
		Commit: s.commitCreations, Size: core.MaxBatchItems, Capacity: maxQueuedCreates, Weight: weigh,
		Outage: func(err error) bool { return errors.Is(err, store.ErrUnavailable) },
	})
	return s
}

// Close commits the creates that are waiting.
func (s *Service) Close() { s.creates.Close() }

// Call is one request, from any surface.
type Call struct {
	// Token is the caller's API key.
	Token string
	// Param is the id, or name, in the operation's path.
	Param string
	Query url.Values
	// Body is JSON, and need stay valid only until Do returns.
	Body []byte
	// IdempotencyKey and IfMatch are nil when absent, which is not the same as empty.
	IdempotencyKey, IfMatch *string
	TraceParent             string
	// RequestID goes into logs and traces. Do makes one if it is empty.
	RequestID string
}

// Reply is the answer to a Call.
type Reply struct {
	Status int
	// Body is a pointer to the operation's Result type, a *model.Problem, or nil for none.
	Body any
	// Version is the ETag's, or 0.
	Version  int
	Replayed bool
}

// Problem returns the refusal, if the reply is one.
func (r Reply) Problem() *model.Problem {
	problem, _ := r.Body.(*model.Problem)
	return problem
}

// request is a Call on its way through an operation.
type request struct {
	context.Context
	*Call
	caller  *core.APIKey
	ifMatch core.Precondition
	reply   Reply
}

func (r *request) ref(kind core.Kind) core.Ref {
	return core.Ref{Env: r.caller.Env, Key: kind.Parse(r.Param)}
}

// NewRequestID makes the id by which a request is found in logs.
func (s *Service) NewRequestID() string { return core.RequestID.Of(s.Store.NewKey()) }

// Do runs an operation. Every failure comes back as a refusal.
func (s *Service) Do(ctx context.Context, op *Operation, call *Call) Reply {
	started := time.Now()
	if call.RequestID == "" {
		call.RequestID = s.NewRequestID()
	}
	span := s.Courier.Tracer.Serve(op.ID, call.TraceParent, call.RequestID)
	call.TraceParent = span.TraceParent
	r := &request{Context: ctx, Call: call, reply: Reply{Status: op.Status}}
	if err := s.perform(op, r); err != nil {
		problem := s.Refusal(err, call.RequestID)
		r.reply = Reply{Status: problem.Status, Body: problem}
	}
	took := time.Since(started)
	span.End(r.reply.Status, r.reply.Status >= 500)
	s.Metrics.Request(op.ID, r.reply.Status, took)
	if s.Log.Enabled(ctx, slog.LevelDebug) {
		s.Log.Debug("request", "requestId", call.RequestID, "operation", op.ID, "status", r.reply.Status, "took", took)
	}
	return r.reply
}

func (s *Service) perform(op *Operation, r *request) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = store.Panicked(fault, nil)
		}
	}()
	if !s.Offers(op) {
		return core.Refuse(model.NotFound, "Only `bide dev` has a clock that can be moved.")
	}
	if op.Scope != "" {
		if r.caller, err = s.admit(r, r.Token); err != nil {
			return err
		}
		if err := r.caller.Need(op.Scope); err != nil {
			return err
		}
	}
	if op.Conditional && r.IfMatch != nil {
		if r.ifMatch, err = core.ParseIfMatch(*r.IfMatch); err != nil {
			return err
		}
	}
	if op.Idempotent && r.IdempotencyKey != nil {
		if err := core.CheckIdempotencyKey("header.Idempotency-Key", *r.IdempotencyKey); err != nil {
			return err
		}
	}
	if len(r.Body) > op.MaxBody() {
		return TooLarge(op)
	}
	r.reply.Body, err = op.run(s, r)
	return err
}

// Offers reports whether this server has an operation.
func (s *Service) Offers(op *Operation) bool { return !op.Dev || s.Advance != nil }

// TooLarge refuses a body for its size.
func TooLarge(op *Operation) *model.Problem {
	return core.RefuseField(model.PayloadTooLarge, "body", "of this request may be at most %d MiB", op.MaxBody()>>20)
}

// Refusal turns any error into what the caller is told.
func (s *Service) Refusal(err error, requestID string) *model.Problem {
	switch problem := core.AsRefusal(err); {
	case problem != nil:
		return problem
	case errors.Is(err, batch.ErrFull), errors.Is(err, batch.ErrClosed), errors.Is(err, store.ErrRace):
		return core.Refuse(model.ServiceUnavailable, "Bide has more writes waiting than it can take, and wrote nothing. Retry shortly.")
	case errors.Is(err, store.ErrUnavailable):
		s.outageLog.Do(func() { s.Log.Error("the store is unavailable", "requestId", requestID, "error", err) })
		return core.Refuse(model.ServiceUnavailable, "Bide's store is unavailable. Retry shortly; send a create with the same idempotency key and body.")
	}
	s.Log.Error("a request failed", "requestId", requestID, "error", err)
	return core.Refuse(model.Internal, "This is a fault in Bide. Its log has the cause, under the Request-Id.")
}

// write is Store.Write for all but creates.
func (s *Service) write(ctx context.Context, fn func(*store.Tx) error) error {
	select {
	case s.writes <- struct{}{}:
		defer func() { <-s.writes }()
		return s.Store.Write(ctx, fn)
	default:
		return batch.ErrFull
	}
}

// inSteps gives each step a transaction of its own, so that other writes get their turn.
func (s *Service) inSteps(ctx context.Context, step func(*store.Tx) (done bool, err error)) (err error) {
	for done := false; !done && err == nil; {
		err = s.write(ctx, func(tx *store.Tx) (err error) {
			done, err = step(tx)
			return err
		})
	}
	return err
}

// answer runs fn in a transaction of one kind or the other, and returns what it made.
func answer[T any](ctx context.Context, in func(context.Context, func(*store.Tx) error) error, fn func(*store.Tx) (*T, error)) (out *T, err error) {
	err = in(ctx, func(tx *store.Tx) (err error) {
		out, err = fn(tx)
		return err
	})
	return out, err
}
