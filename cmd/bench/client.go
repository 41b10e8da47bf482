package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

// A server is the service or the floor, with clients for gRPC and REST.
type server struct {
	pid      int
	url      string
	conn     *grpc.ClientConn
	rules    apiv1.RulesServiceClient
	sessions apiv1.SessionServiceClient
	http     *http.Client
}

func connect(grpcAddr, httpAddr string, pid int) (*server, error) {
	conn, err := grpc.NewClient(grpcAddr, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithPerRPCCredentials(bearer{}))
	if err != nil {
		return nil, err
	}
	return &server{
		pid: pid, url: "http://" + httpAddr, conn: conn,
		rules: apiv1.NewRulesServiceClient(conn), sessions: apiv1.NewSessionServiceClient(conn),
		http: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: callers, DisableCompression: true}},
	}, nil
}

func (s *server) close() {
	_ = s.conn.Close()
	s.http.CloseIdleConnections()
}

type tokenKey struct{}

// asCaller returns a context whose calls use token instead of apiKey.
func asCaller(ctx context.Context, token string) context.Context {
	return context.WithValue(ctx, tokenKey{}, token)
}

func authorization(ctx context.Context) string {
	token, _ := ctx.Value(tokenKey{}).(string)
	return "Bearer " + cmp.Or(token, apiKey)
}

type bearer struct{}

func (bearer) GetRequestMetadata(ctx context.Context, _ ...string) (map[string]string, error) {
	return map[string]string{"authorization": authorization(ctx)}, nil
}
func (bearer) RequireTransportSecurity() bool { return false }

// A move is a command, prepared for both gRPC and REST.
type move struct {
	command *gamev1.Command
	verb    string
	json    []byte
}

func movesOf(script []*gamev1.Command) []move {
	moves := make([]move, len(script))
	for i, command := range script {
		message := command.ProtoReflect()
		verb := message.WhichOneof(message.Descriptor().Oneofs().Get(0))
		body := protojson.MarshalOptions{}.Format(message.Get(verb).Message().Interface())
		moves[i] = move{command: command, verb: verb.JSONName(), json: []byte(body)}
	}
	return moves
}

func (m move) path(session, requestID string) string {
	return "/v1/sessions/" + session + ":" + m.verb + "?requestId=" + requestID
}

// A sender sends a move, and fails unless it is accepted.
type sender func(ctx context.Context, session, requestID string, m move) error

func (s *server) overGRPC(ctx context.Context, session, requestID string, m move) error {
	_, err := s.call(ctx, session, requestID, m)
	return err
}

type answer interface {
	proto.Message
	GetChange() *gamev1.Change
}

func (s *server) call(ctx context.Context, session, requestID string, m move) (answer, error) {
	switch verb := m.command.GetVerb().(type) {
	case *gamev1.Command_ResolveAction:
		return s.rules.ResolveAction(ctx, &apiv1.ResolveActionRequest{SessionId: session, RequestId: requestID, Command: verb.ResolveAction})
	case *gamev1.Command_InvokeBoost:
		return s.rules.InvokeBoost(ctx, &apiv1.InvokeBoostRequest{SessionId: session, RequestId: requestID, Command: verb.InvokeBoost})
	case *gamev1.Command_ApplyRest:
		return s.rules.ApplyRest(ctx, &apiv1.ApplyRestRequest{SessionId: session, RequestId: requestID, Command: verb.ApplyRest})
	case *gamev1.Command_Batch:
		return s.rules.Batch(ctx, &apiv1.BatchRequest{SessionId: session, RequestId: requestID, Command: verb.Batch})
	default:
		return s.rules.AdvanceRound(ctx, &apiv1.AdvanceRoundRequest{SessionId: session, RequestId: requestID, Command: m.command.GetAdvanceRound()})
	}
}

func (s *server) overREST(ctx context.Context, session, requestID string, m move) error {
	body, err := s.fetch(ctx, http.MethodPost, m.path(session, requestID), m.json)
	if err != nil {
		return err
	}
	defer body.Close()
	_, err = io.Copy(io.Discard, body)
	return err
}

func (s *server) fetch(ctx context.Context, method, path string, body []byte) (io.ReadCloser, error) {
	return s.fetchWith(ctx, method, path, body, http.Header{})
}

func (s *server) fetchWith(ctx context.Context, method, path string, body []byte, header http.Header) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, s.url+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = header
	request.Header.Set("Authorization", authorization(ctx))
	response, err := s.http.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		defer response.Body.Close()
		text, _ := io.ReadAll(response.Body)
		return nil, fmt.Errorf("%s %s: %s: %s", method, path, response.Status, text)
	}
	return response.Body, nil
}
