// Package telemetry sets up metrics and traces, and records every call in them and in the log.
package telemetry

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	otelprometheus "go.opentelemetry.io/otel/exporters/prometheus"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/metric/noop"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
)

const scope = "github.com/boonbane/boonbane/service"

// Telemetry is one server's instruments. None of them is global.
type Telemetry struct {
	// Meter records nothing if metrics are off.
	Meter metric.Meter
	// Metrics serves them to Prometheus. It is nil if they are off.
	Metrics http.Handler
	// TracerProvider is nil if traces are off.
	TracerProvider trace.TracerProvider

	logger   *slog.Logger
	calls    metric.Int64Counter
	duration metric.Float64Histogram
	tracer   trace.Tracer
	flush    func(context.Context) error
}

// New turns metrics on if asked, and traces if the standard OTEL_* variables ask.
func New(ctx context.Context, logger *slog.Logger, withMetrics bool) (*Telemetry, error) {
	t := &Telemetry{Meter: noop.Meter{}, logger: logger}
	service, err := resource.New(ctx,
		resource.WithAttributes(attribute.String("service.name", "boonbane")), resource.WithTelemetrySDK(), resource.WithFromEnv())
	if err != nil {
		logger.Warn("OTEL_RESOURCE_ATTRIBUTES is partly ignored", "error", err)
	}
	if withMetrics {
		if err := t.startMetrics(service); err != nil {
			return nil, fmt.Errorf("starting metrics: %w", err)
		}
	}
	exporter, err := traceExporter(ctx, logger)
	if err != nil {
		return nil, fmt.Errorf("starting traces: %w", err)
	}
	if exporter != nil {
		provider := sdktrace.NewTracerProvider(sdktrace.WithBatcher(exporter), sdktrace.WithResource(service))
		t.TracerProvider, t.tracer, t.flush = provider, provider.Tracer(scope), provider.Shutdown
	}
	return t, nil
}

// Close flushes the buffered spans.
func (t *Telemetry) Close(ctx context.Context) error {
	if t.flush == nil {
		return nil
	}
	return t.flush(ctx)
}

func (t *Telemetry) startMetrics(service *resource.Resource) error {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	exporter, err := otelprometheus.New(otelprometheus.WithRegisterer(registry), otelprometheus.WithoutScopeInfo())
	if err != nil {
		return err
	}
	t.Meter = sdkmetric.NewMeterProvider(sdkmetric.WithReader(exporter), sdkmetric.WithResource(service)).Meter(scope)
	t.Metrics = promhttp.HandlerFor(registry, promhttp.HandlerOpts{})

	t.calls, err = t.Meter.Int64Counter("boonbane.calls",
		metric.WithDescription("Calls that have ended, by method and by reason (OK if accepted)."))
	if err != nil {
		return err
	}
	t.duration, err = t.Meter.Float64Histogram("boonbane.call.duration",
		metric.WithDescription("The time taken by calls other than streams."), metric.WithUnit("s"),
		metric.WithExplicitBucketBoundaries(.0001, .00025, .0005, .001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5))
	return err
}

// traceExporter returns nil unless an exporter or an endpoint is named. The
// exporters read the rest of their variables themselves. As OpenTelemetry
// specifies, a value's case does not matter, and an unknown one is ignored.
func traceExporter(ctx context.Context, logger *slog.Logger) (sdktrace.SpanExporter, error) {
	if strings.EqualFold(strings.TrimSpace(os.Getenv("OTEL_SDK_DISABLED")), "true") {
		return nil, nil
	}
	wanted := otlpSetting("ENDPOINT") != ""
	for name := range strings.SplitSeq(strings.ToLower(os.Getenv("OTEL_TRACES_EXPORTER")), ",") {
		switch name = strings.TrimSpace(name); name {
		case "":
		case "otlp":
			wanted = true
		case "none":
			return nil, nil
		default:
			logger.Warn("OTEL_TRACES_EXPORTER is partly ignored, since the only exporter is otlp", "exporter", name)
		}
	}
	if !wanted {
		return nil, nil
	}
	switch protocol := strings.ToLower(otlpSetting("PROTOCOL")); protocol {
	case "grpc":
		return otlptracegrpc.New(ctx)
	case "http/json":
		return otlptracehttp.New(ctx, otlptracehttp.WithEncoding(otlptracehttp.EncodingJSON))
	case "", "http/protobuf":
	default:
		logger.Warn("OTEL_EXPORTER_OTLP_PROTOCOL is not grpc, http/protobuf or http/json, so http/protobuf is used", "protocol", protocol)
	}
	return otlptracehttp.New(ctx)
}

func otlpSetting(name string) string {
	return strings.TrimSpace(cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_"+name), os.Getenv("OTEL_EXPORTER_OTLP_"+name)))
}
