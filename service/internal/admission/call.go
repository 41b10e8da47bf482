package admission

import (
	"cmp"
	"context"
	"errors"
	"io"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/boonbane/boonbane/engine"
	"github.com/boonbane/boonbane/service/internal/access"
	"github.com/boonbane/boonbane/service/internal/ledger"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/tenants"
)

// A Call is an admitted call, as its handler sees it.
type Call struct {
	grpc.ServerStream
	access.Caller
	// TenantInfo has the settings of the caller's tenant. It is nil for an admin or an anonymous caller.
	TenantInfo *tenants.Tenant

	controller *Controller
	ctx        context.Context
	permission access.Permission
	// request is the first message, once it has been received.
	request any
	// snapshot is the caller's session, if a unary call read it to find the seat. It may be parked.
	snapshot *ledger.Snapshot
	// onRequest, unless nil, applies the rate limits that need the session id from the first message.
	onRequest func(sessionID string) error
}

type callKey struct{}

// From returns the call of a handler's context.
func From(ctx context.Context) *Call { return ctx.Value(callKey{}).(*Call) }

// Context implements grpc.ServerStream.
func (c *Call) Context() context.Context { return c.ctx }

// RecvMsg implements grpc.ServerStream. It authorises and validates the first message.
func (c *Call) RecvMsg(message any) error {
	err := c.ServerStream.RecvMsg(message)
	if c.request != nil {
		return err
	}
	c.request = message
	if c.onRequest != nil {
		// This runs even if err is set, so that a malformed request counts against the rate.
		if refusal := c.onRequest(sessionIDOf(message)); refusal != nil {
			return refusal
		}
	}
	if errors.Is(err, io.EOF) {
		// A client stream that sends no message needs the permission too.
		return cmp.Or(c.MayCall(c.permission, ""), err)
	} else if err != nil {
		return err
	}
	if err := c.MayCall(c.permission, sessionIDOf(message)); err != nil {
		return err
	}
	// Validate skips a command, which is validated as an engine.Move.
	return engine.Validate(message.(proto.Message))
}

func sessionIDOf(request any) string {
	if request, ok := request.(interface{ GetSessionId() string }); ok {
		return request.GetSessionId()
	}
	return ""
}

// Read returns a session, waking it if it is parked, and authorises the call again by its seats.
func (c *Call) Read(sessionID string) (*ledger.Snapshot, error) {
	if c.snapshot != nil && c.snapshot.IsWhole() {
		return c.snapshot, nil
	}
	return c.reauthorized(c.controller.config.Ledger.ReadAs(c.ctx, store.Key{Tenant: c.Tenant, Session: sessionID}, c.Caller))
}

// Peek is Read, but leaves a parked session parked. See [ledger.Ledger.Peek].
func (c *Call) Peek(sessionID string) (*ledger.Snapshot, error) {
	if c.snapshot != nil {
		return c.snapshot, nil
	}
	return c.reauthorized(c.controller.config.Ledger.PeekAs(c.ctx, store.Key{Tenant: c.Tenant, Session: sessionID}, c.Caller))
}

func (c *Call) reauthorized(caller access.Caller, now *ledger.Snapshot, err error) (*ledger.Snapshot, error) {
	if err != nil {
		return nil, err
	}
	c.Caller = caller
	return now, c.MayCall(c.permission, now.Key().Session)
}

// Authorize checks that the caller may still make the call, by the seats of a later snapshot.
func (c *Call) Authorize(now *ledger.Snapshot) error {
	caller, err := c.ResolveSeat(now.Seats)
	if err != nil {
		return err
	}
	return caller.MayCall(c.permission, now.Key().Session)
}
