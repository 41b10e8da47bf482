package telemetry

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"path"
	"runtime/debug"
	"strings"
	"time"

	"go.opentelemetry.io/otel/attribute"
	otelcodes "go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/genproto/googleapis/rpc/code"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"

	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/rpc"
)

// Observe is the middleware that records each call's metrics, span and log line. It also
// recovers a panic, which then fails only that call.
func (t *Telemetry) Observe(method *rpc.Method, next rpc.Handler) rpc.Handler {
	series := seriesOf(method)
	return func(stream grpc.ServerStream) (err error) {
		observed := &observedStream{ServerStream: stream}
		observed.call.begin(stream.Context(), t, series)
		observed.call.timed = method.IsUnary()
		defer func() { err = observed.call.end(err, recover()) }()
		return next(observed)
	}
}

// Refused records a call that a transport refused before it reached the middleware.
func (t *Telemetry) Refused(ctx context.Context, method *rpc.Method, err error) {
	var c call
	c.begin(ctx, t, seriesOf(method))
	_ = c.end(err, nil)
}

// A series holds one method's metric attributes, which are built once because that is slow.
type series struct {
	fullMethod string // from the method table, never from the request, so labels are bounded
	accepted   []metric.AddOption
	durations  []metric.RecordOption
}

const accepted = "OK"

func seriesOf(method *rpc.Method) *series {
	s := &series{fullMethod: method.FullName}
	s.accepted, s.durations = s.callAttributes(accepted), []metric.RecordOption{metric.WithAttributes(s.method())}
	return s
}

func (s *series) method() attribute.KeyValue {
	return attribute.String("method", path.Base(s.fullMethod))
}

func (s *series) callAttributes(reason string) []metric.AddOption {
	if reason == accepted && s.accepted != nil {
		return s.accepted
	}
	return []metric.AddOption{metric.WithAttributes(s.method(), attribute.String("reason", reason))}
}

type observedStream struct {
	grpc.ServerStream
	call call
}

func (s *observedStream) Context() context.Context { return s.call.ctx }

func (s *observedStream) RecvMsg(request any) error {
	err := s.ServerStream.RecvMsg(request)
	if err == nil && s.call.request == nil {
		s.call.request = request
	}
	return err
}

type call struct {
	*Telemetry
	*series
	ctx     context.Context
	start   time.Time
	span    trace.Span
	request any
	timed   bool
}

func (c *call) begin(ctx context.Context, t *Telemetry, series *series) {
	*c = call{Telemetry: t, ctx: ctx, series: series, start: time.Now()}
	if t.tracer != nil {
		parent := propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{
			"traceparent": header(ctx, "traceparent"), "tracestate": header(ctx, "tracestate"),
		})
		c.ctx, c.span = t.tracer.Start(parent, c.fullMethod[1:], trace.WithSpanKind(trace.SpanKindServer))
	}
}

func header(ctx context.Context, key string) string {
	return cmp.Or(metadata.ValueFromIncomingContext(ctx, key)...)
}

// end records the call's result, and returns the error for the caller.
func (c *call) end(err error, panicked any) error {
	if panicked != nil {
		c.log(slog.LevelError, "a call panicked", slog.Any("panic", panicked), slog.String("stack", string(debug.Stack())))
		err = fault.Status(fmt.Errorf("panic: %v", panicked)).Err()
	}
	logged := c.logger.Enabled(c.ctx, slog.LevelDebug)
	if !logged && c.calls == nil && c.span == nil {
		return err
	}

	elapsed := time.Since(c.start)
	reason, serverFault := outcome(err)
	if logged {
		c.log(slog.LevelDebug, "call", slog.String("reason", reason), slog.Duration("duration", elapsed))
	}
	if c.calls != nil {
		c.calls.Add(c.ctx, 1, c.callAttributes(reason)...)
		if c.timed {
			c.duration.Record(c.ctx, elapsed.Seconds(), c.durations...)
		}
	}
	if c.span != nil {
		c.endSpan(reason, serverFault)
	}
	return err
}

// outcome returns a call's reason label, and whether it failed through the server's fault.
func outcome(err error) (reason string, serverFault bool) {
	if err == nil {
		return accepted, false
	}
	status := fault.Status(err)
	return cmp.Or(string(fault.ReasonOf(status)), code.Code(status.Code()).String()), fault.IsOurs(status)
}

func (c *call) endSpan(reason string, failed bool) {
	session, request := idsOf(c.ctx, c.request)
	c.span.SetAttributes(
		attribute.String("rpc.method", c.fullMethod[1:]),
		attribute.String("boonbane.reason", reason),
		attribute.String("boonbane.session_id", session),
		attribute.String("boonbane.request_id", request),
	)
	if failed {
		c.span.SetStatus(otelcodes.Error, reason)
	}
	c.span.End()
}

func (c *call) log(level slog.Level, message string, more ...slog.Attr) {
	c.logger.LogAttrs(c.ctx, level, message, append(Identify(c.ctx, c.fullMethod, c.request), more...)...)
}

// Identify returns the attributes that every log line about a call has.
func Identify(ctx context.Context, fullMethod string, request any) []slog.Attr {
	sessionID, requestID := idsOf(ctx, request)
	attrs := []slog.Attr{slog.String("method", path.Base(fullMethod)), slog.String("session_id", sessionID), slog.String("request_id", requestID)}
	if span := trace.SpanContextFromContext(ctx); span.HasTraceID() {
		attrs = append(attrs, slog.String("trace_id", span.TraceID().String()))
	}
	return attrs
}

// idsOf returns the only parts of a request that are logged or traced. It clips them, since
// they may not have been validated.
func idsOf(ctx context.Context, message any) (session, request string) {
	if r, ok := message.(interface{ GetSessionId() string }); ok {
		session = r.GetSessionId()
	}
	if r, ok := message.(interface{ GetRequestId() string }); ok {
		request = r.GetRequestId()
	}
	return clip(session), clip(cmp.Or(request, header(ctx, "idempotency-key")))
}

func clip(id string) string {
	return strings.ToValidUTF8(fmt.Sprintf("%.200s", id), "\uFFFD")
}
