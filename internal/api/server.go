package api

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/bide-dev/bide/internal/core"
	"github.com/bide-dev/bide/internal/service"
	"github.com/bide-dev/bide/model"
)

// No client holds a connection for longer than these without getting on with it.
const (
	headerTimeout = 10 * time.Second
	bodyTimeout   = 60 * time.Second
	writeTimeout  = 60 * time.Second
	idleTimeout   = 75 * time.Second // Longer than that of most load balancers, so that they close first.
	lingerTimeout = 2 * time.Second

	headerBytes = 16 << 10
	smallBody   = 16 << 10
	// keptBody is the largest buffer that a connection keeps between requests.
	keptBody = 128 << 10
)

// Config is what a Server serves.
type Config struct {
	Service *service.Service
	// Ready says why the store cannot take a write, if it cannot.
	Ready func() error
	// Pages, if set, gets every path that is not the API's.
	Pages http.Handler
	// TLS is nil for plain HTTP.
	TLS            *tls.Config
	MaxConnections int
}

// Server is the HTTP server.
type Server struct {
	http     *fasthttp.Server
	listener net.Listener
	done     chan struct{}
}

// Serve answers on a listener until Stop.
func Serve(listener net.Listener, config Config) *Server {
	fasthttp.SetBodySizePoolLimit(keptBody, keptBody)
	h := newHandler(config)
	s := &Server{done: make(chan struct{}), http: &fasthttp.Server{
		Handler: h.serve, ErrorHandler: h.unreadable, HeaderReceived: h.limits,
		Concurrency: config.MaxConnections, ReadBufferSize: headerBytes, MaxRequestBodySize: core.MaxRequestBytes,
		ReadTimeout: headerTimeout, WriteTimeout: writeTimeout, IdleTimeout: idleTimeout,
		NoDefaultServerHeader: true, NoDefaultContentType: true, DisablePreParseMultipartForm: true,
		CloseOnShutdown: true, SecureErrorLogMessage: true, Logger: debugLog{config.Service},
	}}
	listener = lingeringListener{listener}
	if config.TLS != nil {
		listener = tls.NewListener(listener, config.TLS)
	}
	go func() {
		defer close(s.done)
		if err := s.http.Serve(listener); err != nil {
			config.Service.Log.Error("the API has stopped listening", "error", err)
		}
	}()
	s.listener = listener
	return s
}

// Stop takes no more requests, and waits for those under way until ctx ends.
func (s *Server) Stop(ctx context.Context) {
	_ = s.http.ShutdownWithContext(ctx)
	_ = s.listener.Close() // In case Serve has yet to take it.
	<-s.done
}

// limits gives a large body more time, and lets only a known caller's batch be over the usual size.
func (h *handler) limits(header *fasthttp.RequestHeader) (limits fasthttp.RequestConfig) {
	limits.MaxRequestBodySize = core.MaxRequestBytes
	if length := header.ContentLength(); length != -1 && length <= smallBody {
		return limits
	}
	limits.ReadTimeout = bodyTimeout
	path, _, _ := bytes.Cut(header.RequestURI(), []byte("?"))
	if r, _ := match(path); r != nil && r.operations[0].MaxBody() > core.MaxRequestBytes {
		if _, err := h.service.Authenticate(context.Background(), Bearer(string(header.Peek("Authorization")))); core.AsRefusal(err) == nil {
			limits.MaxRequestBodySize = r.operations[0].MaxBody()
		}
	}
	return limits
}

// unreadable answers a request that could not be read. Its connection then closes.
func (h *handler) unreadable(ctx *fasthttp.RequestCtx, err error) {
	h.stamp(ctx)
	problem := core.Refuse(model.InvalidRequest, "The request is not valid HTTP/1.1, or came too slowly. Check its headers for control characters.")
	if errors.Is(err, fasthttp.ErrBodyTooLarge) {
		problem = core.RefuseField(model.PayloadTooLarge, "body", "of a request may be at most 1 MiB, or 16 MiB for a batch with a valid API key")
	} else if _, long := errors.AsType[*fasthttp.ErrSmallBuffer](err); long {
		problem = core.Refuse(model.InvalidRequest, "A request's URL and headers may be at most 16 KiB together.")
	}
	write(ctx, refusal(problem))
	conn := ctx.Conn()
	if secure, ok := conn.(*tls.Conn); ok {
		conn = secure.NetConn()
	}
	if lingering, ok := conn.(*lingeringConn); ok {
		lingering.linger.Store(true)
	}
}

// debugLog takes fasthttp's messages, which are about clients' faults. It leaves out their arguments, which may quote a request.
type debugLog struct{ service *service.Service }

func (l debugLog) Printf(format string, _ ...any) {
	text, _, _ := strings.Cut(format, "%")
	l.service.Log.Debug("http: " + text)
}
