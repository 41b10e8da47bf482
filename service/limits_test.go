package service_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/service"
)

func TestRESTTakesARequestAtTheLimitAndNoMore(t *testing.T) {
	s := start(t, service.Config{})
	for path, mebibytes := range map[string]int{"/v1/sessions": 1, "/v1/evaluate": 4} {
		body := map[int]string{1: `{}`, 4: `{"session": {}}`}[mebibytes]
		body += strings.Repeat(" ", mebibytes<<20-len(body))
		s.call("POST", path, body).ok()
		named := fmt.Sprint(mebibytes, " MiB")
		s.call("POST", path, body+" ").refused(400, "LIMIT_EXCEEDED", named)
		ofUnknownLength := io.MultiReader(strings.NewReader(body + " "))
		s.open("POST", path, ofUnknownLength).read().refused(400, "LIMIT_EXCEEDED", named)
	}
}

// post writes a request by hand, declaring one length and sending another, and
// only then reads the answer.
func post(t *testing.T, s *server, declared, sent int) *answer {
	conn, err := net.Dial("tcp", s.HTTPAddr())
	must(t, err)
	defer conn.Close()
	_, err = fmt.Fprintf(conn, "POST /v1/sessions HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s", declared, strings.Repeat(" ", sent))
	must(t, err)
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	must(t, err)
	defer response.Body.Close()
	return (&answer{t: t, Response: response}).read()
}

func TestAnOversizedBodyIsRefusedBeforeItIsSent(t *testing.T) {
	s := start(t, service.Config{})
	post(t, s, 50<<20, 0).refused(400, "LIMIT_EXCEEDED")
	post(t, s, 2<<20, 0).refused(400, "LIMIT_EXCEEDED")
}

func TestAClientThatSendsEverythingFirstStillLearnsWhy(t *testing.T) {
	post(t, start(t, service.Config{}), 8<<20, 8<<20).refused(400, "LIMIT_EXCEEDED")
}

func TestDeepJSONIsPastALimit(t *testing.T) {
	start(t, service.Config{}).call("POST", "/v1/sessions", strings.Repeat(`{"scene":`, 10_000)).refused(400, "LIMIT_EXCEEDED", "32")
}

// padded returns a copy of a message, grown to size with an unknown field.
func padded(message proto.Message, size int) proto.Message {
	message = proto.Clone(message)
	room := size - proto.Size(message) - protowire.SizeTag(999)
	padding := make([]byte, room-protowire.SizeVarint(uint64(room)))
	message.ProtoReflect().SetUnknown(protowire.AppendBytes(protowire.AppendTag(nil, 999, protowire.BytesType), padding))
	return message
}

func TestGRPCTakesARequestAtTheLimitAndNoMore(t *testing.T) {
	s := startAtFord(t)
	conn := s.dial()
	for _, c := range []struct {
		method          string
		request, answer proto.Message
		mebibytes       int
	}{
		{apiv1.SessionService_GetSession_FullMethodName, &apiv1.GetSessionRequest{SessionId: "ford"}, &apiv1.GetSessionResponse{}, 1},
		{apiv1.SessionService_WatchSession_FullMethodName, &apiv1.WatchSessionRequest{SessionId: "absent"}, &apiv1.WatchSessionResponse{}, 1},
		{apiv1.EngineService_Evaluate_FullMethodName, &apiv1.EvaluateRequest{Session: &gamev1.Session{}}, &apiv1.EvaluateResponse{}, 4},
	} {
		err := conn.Invoke(t.Context(), c.method, padded(c.request, c.mebibytes<<20), c.answer)
		if c.method == apiv1.SessionService_WatchSession_FullMethodName {
			wantReason(t, err, "SESSION_NOT_FOUND")
		} else {
			must(t, err)
		}
		err = conn.Invoke(t.Context(), c.method, padded(c.request, c.mebibytes<<20+1), c.answer)
		wantReason(t, err, "LIMIT_EXCEEDED", fmt.Sprint(c.mebibytes, " MiB"))
	}
}

func TestGRPCReadsNoMessagePastEightMiB(t *testing.T) {
	sessions := apiv1.NewSessionServiceClient(start(t, service.Config{}).dial())
	get := func(size int) error {
		_, err := sessions.GetSession(t.Context(), padded(&apiv1.GetSessionRequest{}, size).(*apiv1.GetSessionRequest))
		return err
	}
	wantReason(t, get(8<<20), "LIMIT_EXCEEDED", "1 MiB")
	if err := get(8<<20 + 1); status.Code(err) != codes.ResourceExhausted {
		t.Errorf("got %v, want ResourceExhausted", err)
	}
}

func TestAFloodOfEmptyObjectsIsRefusedBeforeItIsParsed(t *testing.T) {
	s := start(t, service.Config{})
	const flood = 250_000
	s.call("POST", "/v1/evaluate", `{"session": {"characters": [`+strings.Repeat("{},", flood)+`{}]}}`).refused(400, "LIMIT_EXCEEDED", "objects")
	_, err := apiv1.NewEngineServiceClient(s.dial()).Evaluate(t.Context(),
		&apiv1.EvaluateRequest{Session: &gamev1.Session{Characters: slices.Repeat([]*gamev1.Character{{}}, flood)}})
	wantReason(t, err, "LIMIT_EXCEEDED", "objects")
}

func TestTooManyStreamsSayWhenToRetry(t *testing.T) {
	s := startAtFord(t)
	token := "Bearer " + s.call("POST", atFord+"/seats", `{"role": "spectator"}`).ok().at("token")
	for range 20 {
		s.open("GET", atFord+":watch", nil, "Authorization", token).ok()
	}
	got := s.call("GET", atFord+":watch", "", "Authorization", token).refused(429, "RATE_LIMITED").
		has("details.1.@type", "type.googleapis.com/google.rpc.RetryInfo")
	if seconds, err := strconv.Atoi(got.Header.Get("Retry-After")); err != nil || seconds < 1 {
		t.Errorf("Retry-After is %q", got.Header.Get("Retry-After"))
	}
}
