package service_test

import (
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	collectorpb "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	"github.com/boonbane/boonbane/internal/testkit/hooktest"
	"github.com/boonbane/boonbane/internal/testkit/process"
	"github.com/boonbane/boonbane/internal/testkit/redistest"
	"github.com/boonbane/boonbane/service"
)

func TestMetricsCountBothTransportsByMethodAndReason(t *testing.T) {
	s := start(t, service.Config{MetricsAddr: "127.0.0.1:0"})
	s.call("POST", "/v1/sessions", ford).ok()
	s.call("GET", atFord, "").ok()
	_, err := apiv1.NewSessionServiceClient(s.dial()).GetSession(t.Context(), &apiv1.GetSessionRequest{SessionId: "ford"})
	must(t, err)
	s.call("GET", "/v1/sessions/fordable", "").refused(404, "SESSION_NOT_FOUND")
	s.call("GET", atFord+"?fording=1", "").blames("fording")
	s.call("GET", "/v1/fords", "").refused(404, "NOT_FOUND")
	s.call("GET", "/metrics", "").refused(404, "NOT_FOUND")
	s.open("GET", atFord+":watch", nil).ok()

	s.url = "http://" + s.MetricsAddr()
	metrics := s.call("GET", "/metrics", "").ok().text
	contains(t, metrics,
		`boonbane_calls_total{method="GetSession",reason="OK"} 2`,
		`boonbane_calls_total{method="GetSession",reason="SESSION_NOT_FOUND"} 1`,
		`boonbane_calls_total{method="GetSession",reason="INVALID_REQUEST"} 1`,
		`boonbane_call_duration_seconds_count{method="GetSession"} 3`,
		"boonbane_watchers 1", "go_goroutines")
	if strings.Contains(metrics, "ford") {
		t.Errorf("a caller's text is in a label:\n%s", metrics)
	}
}

func TestMetricsTellOfAFailingWebhook(t *testing.T) {
	receiver := hooktest.Start(t)
	receiver.AnswerWith(hooktest.Status(http.StatusBadGateway))
	s := start(t, service.Config{MetricsAddr: "127.0.0.1:0", AllowOutbound: []string{hooktest.Range}})
	s.call("POST", "/v1/webhooks", `{"url": "`+receiver.URL+`"}`).ok()
	s.call("POST", "/v1/sessions", ford).ok()

	s.url = "http://" + s.MetricsAddr()
	aboveZero := regexp.MustCompile(`(?m)^boonbane_webhook_(attempts_total|failures_total|oldest_undelivered_seconds) [1-9]`)
	process.Await(t, "all three metrics", func() bool {
		return len(aboveZero.FindAllString(s.call("GET", "/metrics", "").ok().text, -1)) == 3
	})
}

func TestTheLogHasAddressesAndIDsButNoToken(t *testing.T) {
	s := startAtFord(t)
	token := s.call("POST", atFord+"/seats", `{"role": "director"}`).ok().at("token")
	s.call("POST", atFord+":awardGrit", inspire, "Authorization", "Bearer "+token, "Idempotency-Key", "r1").ok()
	contains(t, s.log.String(), s.HTTPAddr(), s.GRPCAddr(), "games.db",
		`"level":"DEBUG","msg":"call","method":"AwardGrit","session_id":"ford","request_id":"r1","reason":"OK"`)
	if strings.Contains(s.log.String(), token) {
		t.Error("a seat's token is in the log")
	}
}

// A collector keeps the spans that it is sent, by either protocol.
type collector struct {
	collectorpb.UnimplementedTraceServiceServer
	mu    sync.Mutex
	spans []*tracepb.Span
	// inJSON is set once spans come as JSON, which it does not read.
	inJSON atomic.Bool
}

func (c *collector) Export(_ context.Context, request *collectorpb.ExportTraceServiceRequest) (*collectorpb.ExportTraceServiceResponse, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, resource := range request.GetResourceSpans() {
		for _, scope := range resource.GetScopeSpans() {
			c.spans = append(c.spans, scope.GetSpans()...)
		}
	}
	return &collectorpb.ExportTraceServiceResponse{}, nil
}

func (c *collector) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Content-Type") == "application/json" {
		c.inJSON.Store(true)
		return
	}
	var request collectorpb.ExportTraceServiceRequest
	if body, err := io.ReadAll(r.Body); err != nil || proto.Unmarshal(body, &request) != nil {
		w.WriteHeader(http.StatusBadRequest)
	}
	_, _ = c.Export(r.Context(), &request)
}

func (c *collector) childrenOf(spanID string) (children []*tracepb.Span) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, span := range c.spans {
		if hex.EncodeToString(span.GetParentSpanId()) == spanID {
			children = append(children, span)
		}
	}
	return children
}

func startCollector(t *testing.T, protocol string) *collector {
	c := &collector{}
	t.Setenv("OTEL_EXPORTER_OTLP_PROTOCOL", protocol)
	if !strings.EqualFold(protocol, "grpc") {
		server := httptest.NewServer(c)
		t.Cleanup(server.Close)
		t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", server.URL)
		return c
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	server := grpc.NewServer()
	collectorpb.RegisterTraceServiceServer(server, c)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", "http://"+listener.Addr().String())
	return c
}

const traceID, restSpan, grpcSpan = "0123456789abcdef0123456789abcdef", "1111111111111111", "2222222222222222"

func traceparent(spanID string) string { return "00-" + traceID + "-" + spanID + "-01" }

func TestATraceContinuesFromEitherTransportToRedis(t *testing.T) {
	for _, protocol := range []string{"http/protobuf", "grpc"} {
		t.Run(protocol, func(t *testing.T) {
			spans := startCollector(t, protocol)
			s := start(t, service.Config{RedisURL: redistest.Start(t).URL})
			s.call("POST", "/v1/sessions", ford).ok()
			s.call("POST", atFord+":advanceRound", "", "traceparent", traceparent(restSpan)).ok()
			ctx := metadata.AppendToOutgoingContext(t.Context(), "traceparent", traceparent(grpcSpan))
			_, err := apiv1.NewRulesServiceClient(s.dial()).AdvanceRound(ctx, &apiv1.AdvanceRoundRequest{SessionId: "ford"})
			must(t, err)
			must(t, s.stop())

			for _, parent := range []string{restSpan, grpcSpan} {
				calls := spans.childrenOf(parent)
				if len(calls) != 1 || calls[0].GetName() != "boonbane.api.v1.RulesService/AdvanceRound" || hex.EncodeToString(calls[0].GetTraceId()) != traceID {
					t.Fatalf("under %s got %v", parent, calls)
				}
				contains(t, fmt.Sprint(spans.childrenOf(hex.EncodeToString(calls[0].GetSpanId()))), "evalsha")
			}
			contains(t, s.log.String(), `"trace_id":"`+traceID)
		})
	}
}

func TestTracesAreOffUnlessAskedFor(t *testing.T) {
	for name, value := range map[string]string{"OTEL_SDK_DISABLED": "true", "OTEL_TRACES_EXPORTER": "none"} {
		t.Run(name, func(t *testing.T) {
			spans := startCollector(t, "")
			t.Setenv(name, value)
			s := start(t, service.Config{})
			s.call("GET", "/v1/me", "", "traceparent", traceparent(restSpan)).ok()
			must(t, s.stop())
			if got := spans.childrenOf(restSpan); len(got) > 0 {
				t.Errorf("got %v", got)
			}
		})
	}
}

func TestOddTraceSettingsAreAWarningAtWorst(t *testing.T) {
	for _, test := range []struct{ exporter, protocol, warning string }{
		{"otlp,console", "", "OTEL_TRACES_EXPORTER"},
		{" OTLP ", "GRPC", ""},
		{"", "http/json", ""},
		{"", "pigeon", "OTEL_EXPORTER_OTLP_PROTOCOL"},
	} {
		t.Run(test.exporter+test.protocol, func(t *testing.T) {
			spans := startCollector(t, test.protocol)
			t.Setenv("OTEL_TRACES_EXPORTER", test.exporter)
			s := start(t, service.Config{})
			s.call("GET", "/v1/me", "", "traceparent", traceparent(restSpan)).ok()
			must(t, s.stop())
			if inJSON := test.protocol == "http/json"; spans.inJSON.Load() != inJSON || !inJSON && len(spans.childrenOf(restSpan)) != 1 {
				t.Error("the call's span did not arrive as asked")
			}
			if log := s.log.String(); strings.Contains(log, "OTEL_") != (test.warning != "") || !strings.Contains(log, test.warning) {
				t.Errorf("want the warning %q, got %s", test.warning, log)
			}
		})
	}
}
