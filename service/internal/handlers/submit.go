package handlers

import (
	"context"
	"unicode/utf8"

	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/boonbane/boonbane/engine"
	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/ledger"
	"github.com/boonbane/boonbane/service/internal/render"
)

// A commandRequest is any request that wraps a command or an edit.
type commandRequest interface {
	proto.Message
	sessionRequest
	GetRequestId() string
}

// play submits a command that has a result.
func (a *API) play(ctx context.Context, r commandRequest, command *gamev1.Command) (*gamev1.Result, *gamev1.Change, error) {
	change, err := a.submit(ctx, r, command)
	if err != nil {
		return nil, nil, err
	}
	return engine.ResultOf(command, change.GetEvents()), asPreferred(ctx, change), nil
}

// edit submits a command that has no result.
func (a *API) edit(ctx context.Context, r commandRequest, command *gamev1.Command) (*gamev1.Change, error) {
	change, err := a.submit(ctx, r, command)
	return asPreferred(ctx, change), err
}

// submit applies a command once, and returns the change as the caller may see it.
func (a *API) submit(ctx context.Context, r commandRequest, command *gamev1.Command) (*gamev1.Change, error) {
	c := callOf(ctx)
	requestID, err := requestIDOf(ctx, r.GetRequestId())
	if err != nil {
		return nil, err
	}
	entry, reader, err := a.ledger.Submit(ctx, c.key(r), ledger.Request{
		Caller: c.Caller, Limits: c.Call, Move: engine.NewMove(command), ID: requestID,
		ExpectedRevision: revisionIn(r, "expected_revision"), SeenRevision: revisionIn(r, "seen_revision"),
	})
	if err != nil {
		return nil, err
	}
	// The command has been applied, so a failure to read what it undid must not fail the call.
	wording, _ := c.wording(a.ledger.Log, reader.View, c.key(r), entry)
	return wording.Apply(render.Change(reader, entry)), nil
}

// requestIDOf returns the request id, whether the field or the header gave it.
func requestIDOf(ctx context.Context, id string) (string, error) {
	for _, header := range metadata.ValueFromIncomingContext(ctx, "idempotency-key") {
		switch {
		case header == "" || header == id:
			continue
		case id != "":
			return "", fault.RefuseField(engine.InvalidRequest, "requestId", "differs from the Idempotency-Key header; give one, or make them equal")
		case !utf8.ValidString(header):
			return "", fault.RefuseField(engine.InvalidRequest, "requestId", "the Idempotency-Key header is not UTF-8")
		}
		// The header has the same limit as the field.
		if err := engine.Validate(&apiv1.CreateSessionRequest{RequestId: header}); err != nil {
			return "", err
		}
		id = header
	}
	return id, nil
}

// revisionIn returns an optional int32 field of a request, or nil if it is unset. It uses reflection
// because the generated getters return 0 for both unset and 0.
func revisionIn(r commandRequest, name protoreflect.Name) *int32 {
	message := r.ProtoReflect()
	if field := message.Descriptor().Fields().ByName(name); message.Has(field) {
		return new(int32(message.Get(field).Int()))
	}
	return nil
}

// orEmpty makes a message that gRPC left out the same as REST's empty body.
func orEmpty[M any](message *M) *M {
	if message == nil {
		return new(M)
	}
	return message
}
