package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"

	"github.com/go-logr/logr"
	"github.com/redis/go-redis/v9"
	"go.opentelemetry.io/otel"
	"google.golang.org/grpc/grpclog"
)

// setGlobalLoggers sends the libraries' logs to logger. Their loggers are global to the
// process, so package service, which other programs embed, does not set them.
func setGlobalLoggers(logger *slog.Logger) {
	slog.SetDefault(logger)
	redis.SetLogger(redisLog{logger})
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { logger.Warn("OpenTelemetry", "error", err) }))
	otel.SetLogger(logr.FromSlogHandler(otelLog{logger.Handler()}))
	// gRPC logs routine events, such as a client's disconnect, as errors. Demote them to debug.
	grpcErrors := slog.NewLogLogger(logger.Handler(), slog.LevelDebug).Writer()
	grpclog.SetLoggerV2(grpclog.NewLoggerV2(io.Discard, io.Discard, grpcErrors))
}

// otelLog drops every attribute but the error from OpenTelemetry's own log. The others
// repeat settings that it could not parse, such as the token in OTEL_EXPORTER_OTLP_HEADERS.
type otelLog struct{ slog.Handler }

func (l otelLog) Handle(ctx context.Context, record slog.Record) error {
	redacted := slog.NewRecord(record.Time, min(record.Level, slog.LevelWarn), "OpenTelemetry: "+record.Message, record.PC)
	for attr := range record.Attrs {
		if attr.Key == "err" {
			redacted.Add("error", attr.Value)
		}
	}
	return l.Handler.Handle(ctx, redacted)
}

type redisLog struct{ logger *slog.Logger }

func (l redisLog) Printf(ctx context.Context, format string, args ...any) {
	l.logger.InfoContext(ctx, "go-redis", "said", fmt.Sprintf(format, args...))
}
