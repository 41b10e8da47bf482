package main

import (
	"encoding/json"
	"strings"
	"syscall"
	"testing"
)

func TestOpenTelemetryLogsInOurFormatWithNoHeaderValue(t *testing.T) {
	server := startServe(t, t.TempDir(), []string{
		"OTEL_EXPORTER_OTLP_ENDPOINT=http://127.0.0.1:1",
		"OTEL_EXPORTER_OTLP_HEADERS=Authorization: Bearer sesame", // A colon in place of "=" goes to OpenTelemetry's logger.
		"OTEL_TRACES_SAMPLER=sometimes",                           // This goes to its error handler.
	}, "--log-format=json")
	server.Await("the start-up line", func() bool { return strings.Contains(server.Output(), `"serving"`) })
	server.Signal(syscall.SIGTERM)
	server.Wait()

	log := server.Output()
	for line := range strings.Lines(log) {
		if !json.Valid([]byte(line)) {
			t.Errorf("not JSON: %s", line)
		}
	}
	if !strings.Contains(log, "parse headers") || !strings.Contains(log, "unsupported sampler") || strings.Contains(log, "sesame") {
		t.Errorf("want both errors and no secret, in:\n%s", log)
	}
}
