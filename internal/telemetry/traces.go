package telemetry

import (
	"cmp"
	"context"
	"os"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"
)

// Tracer makes spans. The zero value exports none, and only passes trace context on.
type Tracer struct{ provider *sdk.TracerProvider }

// NewTracer exports over OTLP/HTTP if the standard OTEL_* variables name an endpoint.
func NewTracer(ctx context.Context) (Tracer, error) {
	endpoint := cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"), os.Getenv("OTEL_EXPORTER_OTLP_ENDPOINT"))
	if endpoint == "" || strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true") || os.Getenv("OTEL_TRACES_EXPORTER") == "none" {
		return Tracer{}, nil
	}
	exporter, err := otlptracehttp.New(ctx)
	if err != nil {
		return Tracer{}, err
	}
	service, err := resource.New(ctx, resource.WithAttributes(attribute.String("service.name", "bide")), resource.WithFromEnv())
	if err != nil {
		return Tracer{}, err
	}
	return Tracer{sdk.NewTracerProvider(sdk.WithBatcher(exporter), sdk.WithResource(service))}, nil
}

// Close sends the spans that are left.
func (t Tracer) Close(ctx context.Context) error {
	if t.provider == nil {
		return nil
	}
	return t.provider.Shutdown(ctx)
}

// Span is a request that Bide answers or sends. The zero value records nothing.
type Span struct {
	// TraceParent continues the trace from here. It is empty if there is no trace.
	TraceParent string
	span        trace.Span
}

// Serve starts the span of an API request. A parent that is not a valid traceparent is none.
func (t Tracer) Serve(operation, parent, requestID string) Span {
	return t.start(operation, parent, trace.SpanKindServer, attribute.String("bide.request_id", requestID))
}

// Send starts the span of an attempt.
func (t Tracer) Send(parent, deliveryID string) Span {
	return t.start("callback", parent, trace.SpanKindClient, attribute.String("bide.delivery_id", deliveryID))
}

func (t Tracer) start(name, parent string, kind trace.SpanKind, id attribute.KeyValue) Span {
	if t.provider == nil && parent == "" {
		return Span{}
	}
	var provider trace.TracerProvider = noop.NewTracerProvider()
	if t.provider != nil {
		provider = t.provider
	}
	var w3c propagation.TraceContext
	ctx := w3c.Extract(context.Background(), propagation.MapCarrier{"traceparent": parent})
	ctx, span := provider.Tracer("bide").Start(ctx, name, trace.WithSpanKind(kind), trace.WithAttributes(id))
	carrier := propagation.MapCarrier{}
	w3c.Inject(ctx, carrier)
	return Span{carrier["traceparent"], span}
}

// End finishes the span with an HTTP status, which is 0 if there was no answer.
func (s Span) End(status int, failed bool) {
	if s.span == nil {
		return
	}
	if status != 0 {
		s.span.SetAttributes(attribute.Int("http.response.status_code", status))
	}
	if failed {
		s.span.SetStatus(codes.Error, "")
	}
	s.span.End()
}
