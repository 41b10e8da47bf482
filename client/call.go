package client

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	"github.com/boonbane/boonbane/internal/sleep"
)

// backoffConfig paces both retries and gRPC's reconnections.
var backoffConfig = backoff.Config{BaseDelay: 100 * time.Millisecond, Multiplier: 2, Jitter: 0.3, MaxDelay: 3 * time.Second}

// Invoke makes a unary call, with retries. It implements [grpc.ClientConnInterface] for the generated
// stubs, whose methods are the usual way to make one.
func (c *Client) Invoke(ctx context.Context, name string, request, response any, options ...grpc.CallOption) error {
	call := call{client: c, method: describe(name), deadline: time.Now().Add(c.retryFor)}
	if deadline, ok := ctx.Deadline(); ok && deadline.Before(call.deadline) {
		call.deadline = deadline
	}
	call.request, call.requestID = withRequestID(request)

	for {
		attempt, cancel := context.WithTimeout(ctx, c.attemptTimeout)
		attempt, err := call.begin(attempt)
		if err == nil {
			var reached peer.Peer // gRPC sets it only if the attempt reached a connection.
			err = c.conn.Invoke(attempt, name, call.request, response, append(slices.Clip(options), grpc.Peer(&reached))...)
			call.sent = reached.Addr != nil
		}
		cancel()
		if err == nil {
			return nil
		}
		if err := call.awaitRetry(ctx, call.failed(err)); err != nil {
			return err
		}
	}
}

// A call is the state that the attempts at one RPC share.
type call struct {
	client    *Client
	method    method
	request   any
	requestID string
	deadline  time.Time // for the start of a retry; zero if there is none

	token string // of the current attempt
	sent  bool   // the current attempt reached a connection

	failures       int    // the exponent of the backoff
	rejected       string // a token that the server refused, until the source has been told
	renewed        bool   // the call has had its one retry with a renewed token
	mayHaveApplied bool
}

// begin starts an attempt, and returns ctx with its metadata.
func (c *call) begin(ctx context.Context) (context.Context, error) {
	caller := c.client.caller
	c.token, c.sent = caller.token, false
	if c.method.anonymous {
		c.token = ""
	} else if caller.source != nil {
		token, err := caller.source(ctx, c.rejected)
		if err != nil {
			failure := fromStatus(status.Newf(codes.Unavailable, "The token source failed: %v", err))
			failure.cause = err
			return nil, failure
		}
		if strings.TrimSpace(token) == "" {
			return nil, localRefusal(codes.Unauthenticated, apiv1.ErrorReason_UNAUTHENTICATED, "Nobody is signed in: the token source gave no token.")
		}
		c.token, c.rejected = token, ""
	}
	return caller.outgoing(ctx, c.token), nil
}

// failed records that the current attempt failed with err, and returns err as an Error.
func (c *call) failed(err error) *Error {
	failure, ok := err.(*Error) //nolint:errorlint // begin's errors are not wrapped.
	if !ok {
		failure = fromStatus(status.Convert(err))
	}
	if failure.status.Code() == codes.Internal && !failure.hasReason() {
		if err := c.encodingError(failure); err != nil {
			failure = localRefusal(codes.InvalidArgument, apiv1.ErrorReason_INVALID_REQUEST, fmt.Sprintf("The request cannot be sent: %v.", err))
		}
	}
	if !c.method.readOnly && c.sent && failure.outcomeUnknown() {
		c.mayHaveApplied = true
	}
	failure.RequestID, failure.MayHaveApplied = c.requestID, c.mayHaveApplied
	return failure
}

// encodingError returns why gRPC could not encode the metadata or the request, or nil if it could.
// gRPC reports that as Internal, as it does a broken stream, but a retry cannot help.
func (c *call) encodingError(failure *Error) error {
	if !c.sent {
		return errors.New(failure.Message)
	}
	request, _ := c.request.(proto.Message)
	_, err := proto.Marshal(request)
	return err
}

// awaitRetry waits until the next attempt is due, and returns nil. If there must be no other attempt,
// it returns the call's error.
func (c *call) awaitRetry(ctx context.Context, failure *Error) error {
	var delay time.Duration
	switch {
	case c.mayHaveApplied && !c.method.idempotent && c.requestID == "":
		return failure
	case failure.Reason == apiv1.ErrorReason_UNAUTHENTICATED && c.token != "" && c.client.caller.source != nil && !c.renewed:
		c.rejected, c.renewed = c.token, true
	case !failure.transient() || c.client.conn.GetState() == connectivity.Shutdown:
		return failure
	default:
		delay = failure.RetryAfter + backoffDelay(c.failures)
		c.failures++
		if ctx.Err() == nil && !c.deadline.IsZero() && delay > time.Until(c.deadline) {
			return failure
		}
	}
	if err := sleep.For(ctx, delay); err != nil {
		return interrupted(err, failure)
	}
	return nil
}

// interrupted returns the error of a call whose context ended with err, after an attempt's failure.
func interrupted(err error, last *Error) *Error {
	if errors.Is(last, err) {
		return last
	}
	failure := fromStatus(status.Newf(status.FromContextError(err).Code(), "%v, after: %s", err, last.Message))
	failure.RequestID, failure.MayHaveApplied = last.RequestID, last.MayHaveApplied
	return failure
}

// backoffDelay returns the delay after a number of earlier failures. The jitter keeps clients from
// retrying all at once.
func backoffDelay(failures int) time.Duration {
	b := backoffConfig
	delay := min(float64(b.BaseDelay)*math.Pow(b.Multiplier, float64(failures)), float64(b.MaxDelay))
	return time.Duration(delay * (1 + b.Jitter*(2*rand.Float64()-1)))
}
