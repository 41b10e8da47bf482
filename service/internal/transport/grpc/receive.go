package grpc

import (
	"bytes"
	"context"
	"errors"
	"io"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/boonbane/boonbane/engine"
	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/admission/limit"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/transport/conn"
)

// RecvMsg implements grpc.ServerStream.
func (s *stream) RecvMsg(message any) error {
	s.stall.Reset(limit.Stall)
	defer s.stall.Stop()
	request := message.(proto.Message)
	if s.method.Descriptor.IsStreamingClient() {
		s.lastRequest.Release()
		s.lastRequest = budget.From(s.ctx).Fork()
		return s.receive(budget.NewContext(s.ctx, s.lastRequest), request)
	}
	if err := s.receive(s.ctx, request); errors.Is(err, io.EOF) {
		return notOneRequest()
	} else if err != nil {
		return err
	}
	if s.method.IsUnary() && s.gzipBytes == nil {
		return nil // SendMsg reserves memory for whatever else the client may send.
	}
	// Wait for the client to close its side, so that grpc-go buffers nothing more for this stream.
	extra, err := s.read(s.ctx, request)
	if err == nil {
		extra.Free()
		return notOneRequest()
	} else if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// receive reads and decodes the next message. It reserves memory before each step that allocates.
func (s *stream) receive(ctx context.Context, request proto.Message) error {
	frames, err := s.read(ctx, request)
	if err != nil {
		return err
	}
	defer frames.Free()
	if frames.Len() > limit.RequestBytes(s.method.FullName) {
		return limit.TooLarge(s.method.FullName)
	}
	if err := budget.From(ctx).Take(2 * frames.Len()); err != nil { // the frames, and a contiguous copy
		return err
	}
	data := frames.Materialize()
	if bytes.HasPrefix(data, gzipMagic) {
		if data, err = gunzip(ctx, s.method.FullName, data, request); err != nil {
			return err
		}
	}
	shape, err := limit.Measure(ctx, data, request.ProtoReflect().Descriptor())
	if err != nil {
		return err
	}
	return shape.Decode(ctx, func() error {
		// Unknown fields are dropped, so that none is stored or passed on without being filtered.
		if err := (proto.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(data, request); err != nil {
			return malformed(request, err)
		}
		return nil
	})
}

// read returns the bytes of the next message, which the caller must free.
func (s *stream) read(ctx context.Context, request proto.Message) (frames mem.BufferSlice, err error) {
	if s.readErr == nil {
		frames, s.readErr = s.readWithinBudget(ctx)
	}
	// grpc-go has already sent the client these two statuses. They are converted for
	// the logs and metrics, which would otherwise blame the server.
	switch status.Code(s.readErr) {
	case codes.ResourceExhausted:
		return nil, limit.TooLarge(s.method.FullName)
	case codes.Internal:
		return nil, malformed(request, s.readErr)
	default:
		return frames, s.readErr
	}
}

// readWithinBudget calls grpc-go's RecvMsg, and reserves memory for the message while it arrives.
//
// RecvMsg buffers a whole message and reports no progress. Its size so far is at most what the
// connection has read since the wait began, so that much is reserved. RecvMsg runs on another
// goroutine so that the handler can return OVERLOADED, which closes the stream and ends RecvMsg.
func (s *stream) readWithinBudget(ctx context.Context) (mem.BufferSlice, error) {
	connection, reservation := conn.From(ctx), budget.From(ctx)
	defer reservation.Mark()()
	start, progressed := connection.Progress()

	var frames mem.BufferSlice
	done := make(chan error, 1)
	go func() { done <- s.ServerStream.RecvMsg(&frames) }()
	for reserved := 0; ; {
		select {
		case err := <-done:
			return frames, err
		case <-progressed:
		}
		var total int64
		total, progressed = connection.Progress()
		buffered := int(min(total-start, limit.ReadBytes))
		if err := reservation.Take(buffered - reserved); err != nil && len(done) == 0 {
			return nil, err
		}
		if reserved = buffered; reserved == limit.ReadBytes {
			progressed = nil
		}
	}
}

func notOneRequest() error {
	return fault.Refuse(engine.InvalidRequest, "This call takes exactly one request message.")
}

func malformed(request proto.Message, cause error) error {
	return fault.Refuse(engine.InvalidRequest, "The request is not a valid %s (%s).",
		fact.Text("message", string(request.ProtoReflect().Descriptor().Name())), fact.Text("cause", cause.Error()))
}
