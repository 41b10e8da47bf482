package faults

import (
	"context"
	"crypto/rand"
	"testing"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/testkit/process"
	"github.com/boonbane/boonbane/internal/testkit/servertest"
)

// cast are the characters of every session.
var cast = []string{"ansa", "brill", "corvin"}

// A replica is a server with its clients.
type replica struct {
	*servertest.Server
	apiv1.RulesServiceClient
	apiv1.SessionServiceClient
	t *testing.T
}

func startReplica(t *testing.T, args ...string) replica {
	t.Helper()
	return replicaOf(t, servertest.Start(t, args...))
}

func replicaOf(t *testing.T, server *servertest.Server) replica {
	return replica{server, apiv1.NewRulesServiceClient(server.Conn), apiv1.NewSessionServiceClient(server.Conn), t}
}

func startReplicas(t *testing.T, count int, redisURL string, args ...string) (replicas []replica) {
	t.Helper()
	for range count {
		replicas = append(replicas, startReplica(t, append([]string{"--redis", redisURL}, args...)...))
	}
	return replicas
}

// patiently retries an idempotent call while its outcome is unknown, and fails the test on any
// other error.
func patiently[Request, Response any](
	t *testing.T, call func(context.Context, Request, ...grpc.CallOption) (Response, error), request Request,
) (response Response) {
	t.Helper()
	var err error
	process.Await(t, "an answer", func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), process.Patience)
		defer cancel()
		response, err = call(ctx, request)
		return !outcomeUnknown(err)
	})
	must(t, err)
	return response
}

func (r replica) create(id string) *gamev1.Session {
	r.t.Helper()
	session := &gamev1.Session{Id: id, Name: "Trial"}
	for _, name := range cast {
		session.Characters = append(session.Characters, &gamev1.Character{Id: name, Name: name})
	}
	return patiently(r.t, r.CreateSession, &apiv1.CreateSessionRequest{Session: session, RequestId: rand.Text()}).GetSession()
}

func (r replica) get(id string) *gamev1.Session {
	r.t.Helper()
	return patiently(r.t, r.GetSession, &apiv1.GetSessionRequest{SessionId: id}).GetSession()
}

// roll makes one action roll, and returns its change.
func (r replica) roll(id string) *gamev1.Change {
	r.t.Helper()
	return patiently(r.t, r.ResolveAction, newRoll(id, cast[0])).GetChange()
}

func (r replica) changes(id string) (changes []*gamev1.Change) {
	r.t.Helper()
	for request := (&apiv1.ListChangesRequest{SessionId: id, PageSize: 500}); ; {
		page := patiently(r.t, r.ListChanges, request)
		changes = append(changes, page.GetChanges()...)
		if request.PageToken = page.GetNextPageToken(); request.GetPageToken() == "" {
			return changes
		}
	}
}

// newRoll returns a roll of the server's dice. Its intention is unique, so that
// it can be found in the log even without its request id.
func newRoll(sessionID, characterID string) *apiv1.ResolveActionRequest {
	label := rand.Text()
	return &apiv1.ResolveActionRequest{SessionId: sessionID, RequestId: label, Command: &gamev1.ResolveAction{
		CharacterId: characterID, Intention: label, AbilityDie: gamev1.Die_DIE_D12, Difficulty: gamev1.Die_DIE_D12,
	}}
}

// actionIn returns the roll that a change records.
func actionIn(change *gamev1.Change) *gamev1.ActionResolved {
	for _, event := range change.GetEvents() {
		if action := event.GetActionResolved(); action != nil {
			return action
		}
	}
	return nil
}

func reasonOf(err error) string {
	for _, detail := range status.Convert(err).Details() {
		if info, ok := detail.(*errdetails.ErrorInfo); ok {
			return info.GetReason()
		}
	}
	return ""
}

// outcomeUnknown reports whether a call may or may not have been applied.
func outcomeUnknown(err error) bool {
	switch reasonOf(err) {
	case "STORE_UNAVAILABLE", "SHUTTING_DOWN":
		return true
	case "":
		return err != nil // the connection failed
	}
	return false
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantReason(t *testing.T, err error, want string) {
	t.Helper()
	if reasonOf(err) != want {
		t.Errorf("got %v (%s), want %s", err, reasonOf(err), want)
	}
}

func wantSame(t *testing.T, what string, got, want proto.Message) {
	t.Helper()
	if !proto.Equal(got, want) {
		t.Errorf("%s is\n%v\nwant\n%v", what, got, want)
	}
}
