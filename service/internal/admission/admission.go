// Package admission decides whether a call is served. Every call on every transport passes
// through the steps in [Controller.Middleware] before its handler runs.
//
// Package budget under it counts memory and CPU, and package limit has the size limits that
// transports apply while they read a request.
package admission

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"google.golang.org/grpc"

	"github.com/boonbane/boonbane/locale"
	"github.com/boonbane/boonbane/service/internal/access"
	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/authn"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/ledger"
	"github.com/boonbane/boonbane/service/internal/rpc"
	"github.com/boonbane/boonbane/service/internal/telemetry"
	"github.com/boonbane/boonbane/service/internal/tenants"
)

// Config is what a Controller needs.
type Config struct {
	// Authenticators are tried in order.
	Authenticators []authn.Authenticator
	Ledger         *ledger.Ledger
	Tenants        *tenants.Registry
	// SeatCallsPerSecond is the rate of a seat's calls. Its burst is twice that.
	SeatCallsPerSecond int64
	// PlayerLogBytes is what a player may add to a log in an hour, or 0 for no limit.
	PlayerLogBytes int64
	// Streams has one unit for each stream that may be open.
	Streams *budget.Budget
	Logger  *slog.Logger
}

// A Controller admits the calls of one replica.
type Controller struct {
	config Config
	rates  *rateLimiter
}

// New returns a controller that has counted no calls.
func New(config Config) *Controller {
	return &Controller{config: config, rates: newRateLimiter(config.SeatCallsPerSecond, config.PlayerLogBytes)}
}

// A handler serves a call. A step wraps a handler, and is called once for each method, at registration.
type (
	handler func(*Call) error
	step    func(method *rpc.Method, next handler) handler
)

// Middleware is an [rpc.Middleware]. It puts a [Call] in the context, runs the steps, and
// turns any error into a status.
//
// The order of the steps matters. A bad token is refused before the request is read. Only a verified
// token counts against a seat's rate, and only a call within that rate counts against its tenant's.
// Memory is reserved before the request is read. Authorisation needs the request, so it comes last, in
// [Call.RecvMsg].
func (a *Controller) Middleware(method *rpc.Method, next rpc.Handler) rpc.Handler {
	steps := []step{a.authenticate, a.limitRate, a.endWhenRevoked, a.reserveMemory}

	serve := handler(func(c *Call) error { return next(c) })
	for _, wrap := range slices.Backward(steps) {
		serve = wrap(method, serve)
	}
	permission := access.PermissionFor(method.Descriptor)
	return func(stream grpc.ServerStream) error {
		ctx := stream.Context()
		if deadline, ok := ctx.Deadline(); ok && method.IsUnary() {
			// Give up a little early, so that STORE_UNAVAILABLE arrives before the client's deadline.
			var cancel context.CancelFunc
			ctx, cancel = context.WithDeadline(ctx, deadline.Add(-time.Until(deadline)/10))
			defer cancel()
		}
		c := &Call{ServerStream: stream, controller: a, permission: permission}
		c.ctx = context.WithValue(ctx, callKey{}, c)
		if err := serve(c); err != nil {
			return a.statusOf(ctx, method, c.request, err)
		}
		return nil
	}
}

// authenticate finds who is calling.
func (a *Controller) authenticate(_ *rpc.Method, next handler) handler {
	return func(c *Call) error {
		if err := a.setCaller(c); err != nil {
			return err
		}
		return next(c)
	}
}

func (a *Controller) setCaller(c *Call) (err error) {
	if c.permission.TakesNoToken() {
		c.Kind = access.Anonymous
		return nil
	}
	c.Caller, err = authn.Identify(c.ctx, a.config.Authenticators)
	return err
}

// statusOf converts an error. It logs the cause of a server fault, which the status leaves out.
func (a *Controller) statusOf(ctx context.Context, method *rpc.Method, request any, err error) error {
	status := fault.Status(fault.In(locale.From(ctx), err))
	if fault.IsOurs(status) && !errors.Is(ctx.Err(), context.Canceled) {
		a.config.Logger.LogAttrs(ctx, slog.LevelError, "call failed", append(telemetry.Identify(ctx, method.FullName, request), slog.Any("error", err))...)
	}
	return status.Err()
}
