package service_test

import (
	"compress/gzip"
	"context"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/stats"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
)

// startWithLargeFord gives the session 4 KB that compress well.
func startWithLargeFord(t *testing.T) *server {
	s := startAtFord(t)
	s.call("PATCH", atFord, `{"metadata": {"notes": "`+strings.Repeat("ford", 1000)+`"}}`).ok()
	return s
}

func TestLargeAnswersAreCompressedButNotWatchesOrSecrets(t *testing.T) {
	s := startWithLargeFord(t)
	for _, path := range []string{atFord, atFord + "/changes", atFord + ":export"} {
		plain := s.call("GET", path, "", "Accept-Encoding", "gzip;q=0").ok().hasHeader("Content-Encoding", "")
		packed := s.call("GET", path, "", "Accept-Encoding", "br, gzip").ok().hasHeader("Content-Encoding", "gzip")
		contains(t, strings.Join(packed.Header.Values("Vary"), ","), "Accept-Encoding")
		reader, err := gzip.NewReader(strings.NewReader(packed.text))
		must(t, err)
		text, err := io.ReadAll(reader)
		must(t, err)
		if string(text) != plain.text || len(packed.text) > len(text)/2 {
			t.Errorf("%s: %d bytes unpack to %.200q, want %.200q", path, len(packed.text), text, plain.text)
		}
	}
	s.call("GET", "/v1/me", "", "Accept-Encoding", "gzip").ok().hasHeader("Content-Encoding", "")
	s.open("GET", atFord+":watch", nil, "Accept-Encoding", "gzip").ok().hasHeader("Content-Encoding", "")

	name := strings.Repeat("🎲", 200)
	seat := `{"role": "player", "name": "` + name + `", "characterIds": ["ida"` + strings.Repeat(`, "ida"`, 200) + `]}`
	for path, body := range map[string]string{atFord + "/seats": seat, atFord + ":revealDice": ""} {
		if secret := s.call("POST", path, body, "Accept-Encoding", "gzip").ok().hasHeader("Content-Encoding", ""); len(secret.text) <= 1024 {
			t.Errorf("%s gave only %d bytes, which tests nothing", path, len(secret.text))
		}
	}
}

// A compressionMeter notes whether the last message that a client received was compressed.
type compressionMeter struct{ compressed atomic.Bool }

func (*compressionMeter) TagRPC(ctx context.Context, _ *stats.RPCTagInfo) context.Context { return ctx }
func (*compressionMeter) TagConn(ctx context.Context, _ *stats.ConnTagInfo) context.Context {
	return ctx
}
func (*compressionMeter) HandleConn(context.Context, stats.ConnStats) {}
func (m *compressionMeter) HandleRPC(_ context.Context, event stats.RPCStats) {
	if in, ok := event.(*stats.InPayload); ok {
		m.compressed.Store(in.CompressedLength != in.Length)
	}
}

func TestGRPCCompressesAnswersButNotWatchesOrSecrets(t *testing.T) {
	meter := &compressionMeter{}
	client := apiv1.NewSessionServiceClient(startWithLargeFord(t).dial(
		grpc.WithStatsHandler(meter), grpc.WithDefaultCallOptions(grpc.UseCompressor("gzip"))))
	want := func(what string, compressed bool, err error) {
		t.Helper()
		if must(t, err); meter.compressed.Load() != compressed {
			t.Errorf("%s: compressed is %t", what, !compressed)
		}
	}
	_, err := client.GetSession(t.Context(), &apiv1.GetSessionRequest{SessionId: "ford"})
	want("a session", true, err)
	_, err = client.CreateSeat(t.Context(), &apiv1.CreateSeatRequest{SessionId: "ford", Seat: &apiv1.Seat{Role: apiv1.Role_ROLE_PLAYER}})
	want("a token", false, err)
	watch, err := client.WatchSession(t.Context(), &apiv1.WatchSessionRequest{SessionId: "ford"})
	must(t, err)
	_, err = watch.Recv()
	want("a watch", false, err)
}

func TestEveryTokenAndSecretOfTheAPIIsMarked(t *testing.T) {
	protoregistry.GlobalFiles.RangeFilesByPackage("boonbane.api.v1", func(file protoreflect.FileDescriptor) bool {
		for i := range file.Messages().Len() {
			for j, fields := 0, file.Messages().Get(i).Fields(); j < fields.Len(); j++ {
				field := fields.Get(j)
				name := string(field.Name())
				looksSecret := strings.Contains(name, "secret") || strings.HasSuffix(name, "token") && !strings.HasSuffix(name, "page_token")
				if looksSecret && !field.Options().(*descriptorpb.FieldOptions).GetDebugRedact() {
					t.Errorf("%s needs [debug_redact = true], or its answer would be compressed", field.FullName())
				}
			}
		}
		return true
	})
}

func TestMethodOverrideTurnsAPostIntoAPatch(t *testing.T) {
	s, override := startAtFord(t), "X-HTTP-Method-Override"
	s.call("POST", atFord+"/characters/ida", `{"grit": 0}`, override, "patch").ok()
	s.call("GET", atFord+"/characters/ida", "", override, "PATCH").ok().has("character.grit", "0", "character.name", "Ida")

	s.call("POST", atFord+"/characters", `{"name": "Odo"}`, override, "PATCH").refused(http.StatusMethodNotAllowed, "INVALID_REQUEST")
	s.call("POST", atFord, "", override, "DELETE").refused(http.StatusMethodNotAllowed, "INVALID_REQUEST")
	s.call("GET", atFord, "").ok().has("session.revision", "2")
}
