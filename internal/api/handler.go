// Package api serves the table of operations over HTTP, and describes it in OpenAPI.
package api

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/valyala/fasthttp"
	"github.com/valyala/fasthttp/fasthttpadaptor"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/service"
	"github.com/bide-dev/bide/model"
)

// handler answers every request.
type handler struct {
	service *service.Service
	ready   func() error
	pages   fasthttp.RequestHandler
	metrics fasthttp.RequestHandler
}

func newHandler(config Config) *handler {
	h := &handler{service: config.Service, ready: config.Ready, metrics: fasthttpadaptor.NewFastHTTPHandler(config.Service.Metrics.Handler())}
	if config.Pages != nil {
		h.pages = fasthttpadaptor.NewFastHTTPHandler(h.adapt(config.Pages))
	}
	return h
}

// adapt gives pages what net/http would: headers whose memory is not used again, and
// a panic that does not stop the process, and with it the callbacks.
func (h *handler) adapt(pages http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for _, values := range r.Header {
			for i, value := range values {
				values[i] = strings.Clone(value)
			}
		}
		defer func() {
			if fault := recover(); fault != nil {
				problem := h.service.Refusal(fmt.Errorf("panic in a page: %v\n%s", fault, debug.Stack()), r.Header.Get(RequestIDHeader))
				http.Error(w, problem.Detail, problem.Status)
			}
		}()
		pages.ServeHTTP(w, r)
	})
}

func (h *handler) serve(ctx *fasthttp.RequestCtx) {
	id := h.stamp(ctx)
	path := ctx.URI().PathOriginal()
	if bytes.HasPrefix(path, []byte("/v1/")) {
		write(ctx, h.call(ctx, path, id))
		return
	}
	plain := map[string]func() error{
		"/healthz":      func() error { return writeRaw(ctx, []byte(`{"status":"ok"}`), nil) },
		"/readyz":       func() error { return writeRaw(ctx, []byte(`{"status":"ready"}`), h.ready()) },
		"/openapi.json": func() error { return writeRaw(ctx, OpenAPI(), nil) },
		"/metrics":      func() error { return h.serveMetrics(ctx) },
	}[string(path)]
	var err error
	switch {
	case plain != nil && !ctx.IsGet() && !ctx.IsHead():
		err = notAllowed(ctx, http.MethodGet)
	case plain != nil:
		err = plain()
	case h.pages != nil:
		err = h.servePage(ctx, id)
	default:
		err = noRoute()
	}
	if err != nil {
		write(ctx, refusal(h.service.Refusal(err, id)))
	}
}

func (h *handler) servePage(ctx *fasthttp.RequestCtx, id string) error {
	if _, err := url.ParseRequestURI(string(ctx.RequestURI())); err != nil {
		return core.Refuse(model.InvalidRequest, "The URL must be percent-encoded; write %% as %%25.")
	}
	ctx.Request.Header.Set(RequestIDHeader, id)
	h.pages(ctx)
	return nil
}

// RequestIDHeader is on every response, and on the request that a page handler gets.
const RequestIDHeader = "Request-Id"

// stamp sets the headers that every response has, and returns the request's id.
func (h *handler) stamp(ctx *fasthttp.RequestCtx) string {
	id := h.service.NewRequestID()
	ctx.Response.Header.Set(RequestIDHeader, id)
	ctx.Response.Header.Set("Cache-Control", "no-store, no-transform")
	return id
}

func (h *handler) call(ctx *fasthttp.RequestCtx, path []byte, id string) service.Reply {
	r, param := match(path)
	if r == nil || !h.service.Offers(r.operations[0]) {
		return refusal(noRoute())
	}
	op := r.operation(ctx.Method())
	if op == nil {
		return refusal(notAllowed(ctx, r.allow()))
	}
	header := &ctx.Request.Header
	call := &service.Call{
		Token: Bearer(string(header.Peek("Authorization"))), Param: param, Body: ctx.PostBody(),
		TraceParent: string(header.Peek("Traceparent")), RequestID: id,
	}
	if op.Idempotent {
		call.IdempotencyKey = joined(header.PeekAll("Idempotency-Key"), "\n") // Two are no valid key.
	}
	if op.Conditional {
		call.IfMatch = joined(header.PeekAll("If-Match"), ",")
	}
	if query := ctx.URI().QueryString(); len(query) > 0 {
		var err error
		if call.Query, err = url.ParseQuery(string(query)); err != nil {
			return refusal(core.Invalid("query", "must be percent-encoded, with & between its parameters"))
		}
	}
	// A request runs to its end even if its caller or the server is going away.
	return h.service.Do(context.Background(), op, call)
}

// Bearer returns the token in an Authorization header, or nothing.
func Bearer(header string) string {
	if scheme, token, _ := strings.Cut(header, " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	return ""
}

func joined(values [][]byte, separator string) *string {
	if len(values) == 0 {
		return nil
	}
	return new(string(bytes.Join(values, []byte(separator))))
}

// serveMetrics needs an operator, since the figures cover every environment.
func (h *handler) serveMetrics(ctx *fasthttp.RequestCtx) error {
	key, err := h.service.Authenticate(context.Background(), Bearer(string(ctx.Request.Header.Peek("Authorization"))))
	if err != nil {
		return err
	}
	if !key.Operator {
		return core.Refuse(model.Forbidden, "Metrics cover every environment, so they need an operator key. Or serve them without one on --metrics-listen.")
	}
	h.metrics(ctx)
	return nil
}

func noRoute() *model.Problem {
	return core.Refuse(model.NotFound, "There is no such route. /openapi.json lists them all.")
}

func notAllowed(ctx *fasthttp.RequestCtx, allow string) *model.Problem {
	ctx.Response.Header.Set("Allow", allow)
	return core.Refuse(model.MethodNotAllowed, "This route takes %s.", allow)
}

func refusal(problem *model.Problem) service.Reply {
	return service.Reply{Status: problem.Status, Body: problem}
}

func writeRaw(ctx *fasthttp.RequestCtx, body []byte, err error) error {
	if err == nil {
		ctx.SetContentType("application/json")
		ctx.SetBody(body)
	}
	return err
}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func write(ctx *fasthttp.RequestCtx, reply service.Reply) {
	header := &ctx.Response.Header
	header.SetStatusCode(reply.Status)
	if reply.Version != 0 {
		header.Set("ETag", core.ETag(reply.Version))
	}
	if reply.Replayed {
		header.Set("Idempotency-Replayed", "true")
	}
	switch reply.Status {
	case http.StatusUnauthorized:
		header.Set("WWW-Authenticate", "Bearer")
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		header.Set("Retry-After", "1")
	}
	if reply.Body == nil {
		return
	}
	if header.SetContentType("application/json"); reply.Problem() != nil {
		header.SetContentType("application/problem+json")
	}
	buffer := buffers.Get().(*bytes.Buffer)
	defer func() {
		if buffer.Cap() <= core.MaxRequestBytes { // Or every buffer would grow to the largest answer.
			buffers.Put(buffer)
		}
	}()
	buffer.Reset()
	if err := service.Encode(buffer, reply.Body); err != nil {
		write(ctx, refusal(core.Refuse(model.Internal, "This is a fault in Bide: the answer could not be encoded (%T).", err)))
		return
	}
	ctx.SetBody(buffer.Bytes())
}
