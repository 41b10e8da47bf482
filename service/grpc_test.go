package service_test

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"net/http"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/testkit/process"
	"github.com/boonbane/boonbane/internal/testkit/redistest"
	"github.com/boonbane/boonbane/service"
)

func TestReflectionDescribesTheAPIWithNoToken(t *testing.T) {
	s := start(t, service.Config{APIKeys: []string{apiKey}})
	stream, err := grpc_reflection_v1.NewServerReflectionClient(s.dial()).ServerReflectionInfo(t.Context())
	must(t, err)
	must(t, stream.Send(&grpc_reflection_v1.ServerReflectionRequest{
		MessageRequest: &grpc_reflection_v1.ServerReflectionRequest_FileContainingSymbol{FileContainingSymbol: "boonbane.api.v1.RulesService"},
	}))
	got, err := stream.Recv()
	must(t, err)

	var set descriptorpb.FileDescriptorSet
	for _, data := range got.GetFileDescriptorResponse().GetFileDescriptorProto() {
		set.File = append(set.File, &descriptorpb.FileDescriptorProto{})
		must(t, proto.Unmarshal(data, set.File[len(set.File)-1]))
	}
	files, err := protodesc.NewFiles(&set)
	must(t, err)
	_, err = files.FindDescriptorByName("boonbane.api.v1.RulesService.ResolveAction")
	must(t, err)
}

func TestGRPCRefusesTextThatIsNotUTF8(t *testing.T) {
	// Its one field has the number and wire type of session_id.
	request := wrapperspb.Bytes([]byte("f\xf6rd"))
	err := start(t, service.Config{}).dial().Invoke(t.Context(), apiv1.SessionService_GetSession_FullMethodName, request, &apiv1.GetSessionResponse{})
	wantReason(t, err, "INVALID_REQUEST", "UTF-8")
}

func TestGRPCDropsFieldsThatItDoesNotKnow(t *testing.T) {
	character := padded(&gamev1.Character{Id: "ida", Name: "Ida"}, 100).(*gamev1.Character)
	got, err := apiv1.NewSessionServiceClient(start(t, service.Config{}).dial()).CreateSession(t.Context(),
		&apiv1.CreateSessionRequest{Session: &gamev1.Session{Characters: []*gamev1.Character{character}}})
	must(t, err)
	if unknown := got.GetSession().GetCharacters()[0].ProtoReflect().GetUnknown(); len(unknown) > 0 {
		t.Errorf("%d unknown bytes were kept", len(unknown))
	}
}

func TestReadinessFollowsRedisAndLivenessDoesNot(t *testing.T) {
	redis := redistest.Start(t)
	redis.Kill()
	s := start(t, service.Config{RedisURL: redis.URL})
	health := grpc_health_v1.NewHealthClient(s.dial())
	watch, err := health.Watch(t.Context(), &grpc_health_v1.HealthCheckRequest{Service: "boonbane.api.v1.RulesService"})
	must(t, err)
	wantHealth := func(want string) {
		t.Helper()
		watched, err := watch.Recv()
		must(t, err)
		checked, err := health.Check(t.Context(), &grpc_health_v1.HealthCheckRequest{})
		must(t, err)
		if got := fmt.Sprint(watched.GetStatus(), checked.GetStatus()); got != want+" "+want {
			t.Errorf("got %s, want %s", got, want)
		}
	}

	wantHealth("NOT_SERVING")
	s.call("GET", "/healthz", "").ok()
	s.call("GET", "/readyz", "").refused(503, "STORE_UNAVAILABLE")
	s.call("POST", "/v1/sessions", ford).refused(503, "STORE_UNAVAILABLE")
	process.Await(t, "a warning", func() bool { return strings.Contains(s.log.String(), "Redis cannot be used yet") })

	redis.Restart()
	wantHealth("SERVING")
	s.call("GET", "/readyz", "").ok()

	_, err = health.Check(t.Context(), &grpc_health_v1.HealthCheckRequest{Service: "absent"})
	wantReason(t, err, "NOT_FOUND")
}

func TestUnfinishedGRPCMessagesTakeNoMoreThanAShare(t *testing.T) {
	withSmallServer(t, func(t *testing.T, s smallServer) {
		// A gRPC client sends only whole messages, so this is a plain HTTP/2 client.
		transport := &http.Transport{
			Protocols:   &http.Protocols{},
			DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) { return s.grpcPort.DialContext(ctx) },
		}
		transport.Protocols.SetUnencryptedHTTP2(true)
		const size, streams = 1 << 20, 40
		message := append(binary.BigEndian.AppendUint32([]byte{0}, size), make([]byte, size-1)...)
		var overloaded atomic.Int32
		for range streams {
			body, sender := io.Pipe()
			defer body.Close()
			request, err := http.NewRequestWithContext(t.Context(), "POST", "http://localhost"+apiv1.SessionService_CreateSession_FullMethodName, body)
			must(t, err)
			request.Header = http.Header{"Content-Type": {"application/grpc"}, "Authorization": {"Bearer " + flooderKey}}
			go func() { _, _ = sender.Write(message) }()
			go func() {
				if response, err := transport.RoundTrip(request); err == nil {
					if strings.Contains(response.Header.Get("Grpc-Message"), "too much to do") {
						overloaded.Add(1)
					}
					_ = response.Body.Close()
				}
			}()
			synctest.Wait()
		}
		s.wantInFlight(8, 32)
		if open := streams - int(overloaded.Load()); open*size > s.InFlight() {
			t.Errorf("%d messages of 1 MiB are buffered, and only %d bytes are reserved", open, s.InFlight())
		}
		s.wantOthersServed()
		time.Sleep(31 * time.Second)
		s.wantInFlight(0, 0)
	})
}

func TestGRPCStopsCompressingWhileCompressedAnswersAreUnread(t *testing.T) {
	withSmallServer(t, func(t *testing.T, s smallServer) {
		s.createLarge()
		meter := &compressionMeter{}
		sessions := apiv1.NewSessionServiceClient(s.dial(grpc.WithStatsHandler(meter)))
		isCompressed := func() bool {
			synctest.Wait()
			runtime.GC()
			_, err := sessions.GetSession(withToken(t.Context(), flooderKey), &apiv1.GetSessionRequest{SessionId: "large"}, grpc.UseCompressor("gzip"))
			must(t, err)
			return meter.compressed.Load()
		}
		unread := s.dial()
		s.requestWithoutReading(unread, 12, grpc.UseCompressor("gzip"))
		if isCompressed() {
			t.Error("an answer was compressed past the limit")
		}
		must(t, unread.Close())
		process.Await(t, "compression to resume", isCompressed)
	})
}

func TestGRPCTakesExactlyOneRequest(t *testing.T) {
	conn := startAtFord(t).dial()
	for _, requests := range []int{0, 2} {
		stream, err := conn.NewStream(t.Context(), &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, apiv1.SessionService_WatchSession_FullMethodName)
		must(t, err)
		for range requests {
			must(t, stream.SendMsg(&apiv1.WatchSessionRequest{SessionId: "ford"}))
		}
		must(t, stream.CloseSend())
		wantReason(t, stream.RecvMsg(&apiv1.WatchSessionResponse{}), "INVALID_REQUEST", "exactly one")
	}
}
