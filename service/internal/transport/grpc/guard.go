package grpc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/tap"
	"google.golang.org/protobuf/proto"

	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/admission/limit"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/rpc"
	"github.com/boonbane/boonbane/service/internal/transport/conn"
)

// An arrival is what admit leaves in a call's context.
type arrival struct {
	cancel      context.CancelFunc
	headersHeap int
}

type arrivalKey struct{}

// admit sees a call's headers, before any of its messages has been read.
func (c Config) admit(ctx context.Context, call *tap.Info) (context.Context, error) {
	if c.Keyless {
		if err := conn.CheckHost(cmp.Or(call.Header[":authority"]...)); err != nil {
			return ctx, fault.Status(err).Err()
		}
	}
	ctx, cancel := context.WithCancel(ctx)
	return context.WithValue(ctx, arrivalKey{}, arrival{cancel, limit.HeadersHeap(http.Header(call.Header))}), nil
}

// guarded serves a method with a hold on the budget, and the limits on each message.
func (c Config) guarded(method *rpc.Method, serve rpc.Handler) grpc.StreamHandler {
	return func(_ any, stream grpc.ServerStream) error {
		arrived := stream.Context().Value(arrivalKey{}).(arrival)
		watchdog := time.AfterFunc(limit.Stall, arrived.cancel)
		watchdog.Stop()
		reservation := c.Budget.Open(budget.Owner{})
		defer reservation.Release()
		reservation.Force(arrived.headersHeap)
		s := &guardedStream{ServerStream: stream, ctx: budget.NewContext(stream.Context(), reservation), method: method, watchdog: watchdog}
		defer func() { s.last.Release() }()
		return serve(s)
	}
}

// tokenless is the middleware of health and reflection, whose callers share a part
// of the budgets by their connections.
func (c Config) tokenless(method *rpc.Method, next rpc.Handler) rpc.Handler {
	// One counts as several, since a connection needs one at most.
	const placesPerStream = 8
	return func(stream grpc.ServerStream) error {
		owner := budget.Owner{Table: "health and reflection", Caller: fmt.Sprintf("%p", conn.From(stream.Context()))}
		reservation, place := budget.From(stream.Context()), c.Streams.Open(owner)
		defer place.Release()
		reservation.Assign(owner, nil)
		err := reservation.Take(limit.CallBytes)
		if err == nil && !method.IsUnary() {
			err = place.Take(placesPerStream)
		}
		if err == nil {
			err = next(stream)
		}
		if err != nil {
			return fault.Status(err).Err()
		}
		return nil
	}
}

type guardedStream struct {
	grpc.ServerStream
	ctx    context.Context
	method *rpc.Method
	// watchdog ends the call. It runs only while the server waits on the client, who
	// could otherwise hold a call open for good and still answer every ping.
	watchdog *time.Timer
	// last holds the latest of a client stream's messages.
	last *budget.Reservation
}

func (s *guardedStream) Context() context.Context { return s.ctx }

func (s *guardedStream) RecvMsg(request any) error {
	s.watchdog.Reset(limit.Stall)
	defer s.watchdog.Stop()
	if s.method.Descriptor.IsStreamingClient() {
		s.last.Release()
		s.last = budget.From(s.ctx).Fork()
		return receive(budget.NewContext(s.ctx, s.last), s.method.FullName, request.(proto.Message))
	}
	switch err := receive(s.ctx, s.method.FullName, request.(proto.Message)); {
	case errors.Is(err, io.EOF):
		return notOneRequest()
	case err != nil || s.method.IsUnary():
		return err
	}
	return receiveEnd(s.ctx)
}

func (s *guardedStream) SendMsg(message any) error {
	answer, err := encode(s.ctx, s.method, message)
	if err != nil {
		return err
	}
	s.watchdog.Reset(limit.Stall)
	defer s.watchdog.Stop()
	return answer.send(s.ServerStream)
}
