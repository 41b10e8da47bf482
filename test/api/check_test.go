package api

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/boonbane/boonbane/client"
	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

const (
	accepted        = "OK"
	invalid         = "INVALID_REQUEST"
	pastLimit       = "LIMIT_EXCEEDED"
	noSession       = "SESSION_NOT_FOUND"
	notFound        = "NOT_FOUND"
	taken           = "ALREADY_EXISTS"
	mismatch        = "REVISION_MISMATCH"
	reused          = "REQUEST_ID_REUSED"
	unauthenticated = "UNAUTHENTICATED"
	denied          = "PERMISSION_DENIED"
	rateLimited     = "RATE_LIMITED"
	pastQuota       = "QUOTA_EXCEEDED"
)

// codeOf maps reasons to status codes. Every other reason is a refusal by the rules, with
// FailedPrecondition.
var codeOf = map[string]codes.Code{
	invalid: codes.InvalidArgument, pastLimit: codes.InvalidArgument, reused: codes.InvalidArgument,
	noSession: codes.NotFound, notFound: codes.NotFound, taken: codes.AlreadyExists, mismatch: codes.Aborted, movedOn: codes.Aborted,
	unauthenticated: codes.Unauthenticated, denied: codes.PermissionDenied, rateLimited: codes.ResourceExhausted,
	pastQuota: codes.ResourceExhausted,
}

// reasonOf returns an error's reason. For one that has no message, or the wrong
// code for its reason, it returns a text that matches no reason.
func reasonOf(err error) string {
	if err == nil {
		return accepted
	}
	s := status.Convert(err)
	reason := detailOf[*errdetails.ErrorInfo](err).GetReason()
	if reason == "" || s.Message() == "" || s.Code() != cmp.Or(codeOf[reason], codes.FailedPrecondition) {
		return fmt.Sprintf("a malformed error (%v, reason %q)", s.Code(), reason)
	}
	return reason
}

func detailOf[Detail any](err error) (found Detail) {
	for _, detail := range status.Convert(err).Details() {
		if detail, ok := detail.(Detail); ok {
			return detail
		}
	}
	return found
}

// heard returns the wire bytes of a call's response or error, for tests that compare responses or
// search them for leaked secrets.
func heard(reply proto.Message, err error) string {
	if err != nil {
		reply = status.Convert(err).Proto()
	}
	wire, _ := proto.MarshalOptions{Deterministic: true}.Marshal(reply) // it was just decoded
	return string(wire)
}

func changeIn(reply proto.Message) *gamev1.Change {
	return reply.(interface{ GetChange() *gamev1.Change }).GetChange()
}

func rollIn(reply proto.Message) *gamev1.Roll {
	return reply.(interface{ GetResult() *gamev1.Roll }).GetResult()
}

func same(t testing.TB, what string, got, want proto.Message) {
	t.Helper()
	if !proto.Equal(got, want) {
		t.Fatalf("%s (-want +got):\n%s", what, gocmp.Diff(want, got, protocmp.Transform()))
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := gocmp.Diff(want, got, protocmp.Transform()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// lacks fails if a text has any of the words, in any letter case.
func lacks(t testing.TB, what, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if strings.Contains(strings.ToLower(text), strings.ToLower(word)) {
			t.Errorf("%s has %q: %.1000q", what, word, text)
		}
	}
}

func has(t testing.TB, what, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("%s lacks %q: %.1000q", what, word, text)
		}
	}
}

// game returns a session without the fields that differ between two copies of the same game.
func game(session *gamev1.Session) *gamev1.Session {
	session = session.CloneVT()
	session.Id, session.Revision, session.Cursor, session.DiceCommitment, session.UndoRevision = "", 0, "", "", 0
	return session
}

// follow applies a change to held, as a client does.
func follow(t testing.TB, held *gamev1.Session, change *gamev1.Change) {
	t.Helper()
	if err := client.Apply(held, change); err != nil {
		t.Fatal(err)
	}
}

func idsOf[T interface{ GetId() string }](things []T) (ids []string) {
	for _, thing := range things {
		ids = append(ids, thing.GetId())
	}
	return ids
}

// A stream is an open watch, and the copy of the session that it keeps.
type stream struct {
	t     testing.TB
	recv  func() (*apiv1.WatchSessionResponse, error)
	close context.CancelFunc
	held  *gamev1.Session
}

func (c caller) watch(cursor string) *stream {
	c.t.Helper()
	ctx, cancel := c.context()
	c.t.Cleanup(cancel)
	open, err := apiv1.NewSessionServiceClient(c.conn).WatchSession(ctx, &apiv1.WatchSessionRequest{SessionId: c.session, Cursor: cursor})
	if err != nil {
		c.t.Fatal(err)
	}
	return &stream{t: c.t, recv: open.Recv, close: cancel}
}

// watching returns a stream that has been sent the session.
func (c caller) watching() *stream {
	c.t.Helper()
	s := c.watch("")
	if first := s.next(); first.GetSession() == nil {
		c.t.Fatalf("the stream opened with %v, not the session", first)
	}
	return s
}

func (s *stream) receive() (*apiv1.WatchSessionResponse, error) {
	defer time.AfterFunc(time.Minute, s.close).Stop() // so that a silent stream fails
	return s.recv()
}

// next returns the next message, having applied it to the copy.
func (s *stream) next() *apiv1.WatchSessionResponse {
	s.t.Helper()
	message, err := s.receive()
	switch {
	case err != nil:
		s.t.Fatalf("the stream ended: %v", err)
	case message.GetSession() != nil:
		s.held = message.GetSession().CloneVT()
	case message.GetChange() != nil:
		follow(s.t, s.held, message.GetChange())
	}
	return message
}

// news returns the next message that is not a heartbeat.
func (s *stream) news() *apiv1.WatchSessionResponse {
	s.t.Helper()
	for range 4 {
		if message := s.next(); message.GetHeartbeat() == nil {
			return message
		}
	}
	s.t.Fatal("the stream sends only heartbeats")
	return nil
}

// reach reads until the copy is at a revision, and returns the wire bytes of all that it read.
func (s *stream) reach(revision int32) (text string) {
	s.t.Helper()
	for s.held.GetRevision() < revision {
		text += heard(s.news(), nil)
	}
	return text
}

// ends checks that the stream sends no more changes, and fails with one of the reasons.
func (s *stream) ends(reasons ...string) {
	s.t.Helper()
	message, err := s.receive()
	if message.GetHeartbeat() != nil {
		message, err = s.receive()
	}
	if !slices.Contains(reasons, reasonOf(err)) {
		s.t.Errorf("the stream gave %v and %v, want it to end with one of %v", message, err, reasons)
	}
}
