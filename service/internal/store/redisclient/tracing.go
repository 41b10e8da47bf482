package redisclient

import (
	"context"

	"github.com/redis/go-redis/extra/redisotel/v9"
	"github.com/redis/go-redis/v9"
	"go.opentelemetry.io/otel/trace"
)

func instrument(client redis.UniversalClient, provider trace.TracerProvider) error {
	if provider == nil {
		return nil
	}
	return redisotel.InstrumentTracing(client,
		redisotel.WithTracerProvider(childrenOnly{provider}),
		redisotel.WithDBStatement(false),
		redisotel.WithCommandsFilter(endsWithRoleQuery)) // Such a pipeline wraps one command, which has its own span.
}

// childrenOnly records only spans that have a parent, so that polls and probes start no traces.
type childrenOnly struct{ trace.TracerProvider }

func (p childrenOnly) Tracer(name string, options ...trace.TracerOption) trace.Tracer {
	return childTracer{p.TracerProvider.Tracer(name, options...)}
}

type childTracer struct{ trace.Tracer }

func (t childTracer) Start(ctx context.Context, name string, options ...trace.SpanStartOption) (context.Context, trace.Span) {
	if !trace.SpanContextFromContext(ctx).IsValid() {
		return ctx, trace.SpanFromContext(ctx) // It records nothing.
	}
	return t.Tracer.Start(ctx, name, options...)
}
