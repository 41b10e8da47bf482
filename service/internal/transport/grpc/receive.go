package grpc

import (
	"context"
	"encoding/binary"
	"errors"
	"io"

	"google.golang.org/grpc"
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/proto"

	"github.com/boonbane/boonbane/engine"
	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/admission/limit"
	"github.com/boonbane/boonbane/service/internal/fault"
)

// A wire is grpc-go's own stream, below its RecvMsg. That reads and inflates a whole
// message before it says how long it is, which is too late to find room for it. These
// methods are in no interface of grpc-go's; should one change, every test fails.
type wire interface {
	ReadMessageHeader(header []byte) error
	Read(n int) (mem.BufferSlice, error)
	RecvCompress() string
	SendCompress() string
}

func wireOf(ctx context.Context) wire { return grpc.ServerTransportStreamFromContext(ctx).(wire) }

// receive reads a call's next message. Each step takes its room before it is made.
func receive(ctx context.Context, fullMethod string, message proto.Message) error {
	from, reservation := wireOf(ctx), budget.From(ctx)
	var header [5]byte // whether it is compressed, and its length
	if err := from.ReadMessageHeader(header[:]); err != nil {
		return err
	}
	length := int64(binary.BigEndian.Uint32(header[1:]))
	if length > int64(limit.RequestBytes(fullMethod)) {
		return limit.TooLarge(fullMethod)
	}
	// It is held twice: as it came, and in one piece.
	if err := reservation.Take(2 * int(length)); err != nil {
		return err
	}
	frames, err := from.Read(int(length))
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return malformed(message, io.ErrUnexpectedEOF)
	} else if err != nil {
		return err
	}
	defer frames.Free()

	var data []byte
	if header[0] == 0 {
		data = frames.Materialize()
	} else if data, err = inflate(ctx, fullMethod, frames, message); err != nil {
		return err
	}
	shape, err := limit.Measure(ctx, data, message.ProtoReflect().Descriptor())
	if err != nil {
		return err
	}
	return shape.Decode(ctx, func() error {
		// Fields from a later release are dropped, so that none is stored or sent on unfiltered.
		if err := (proto.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(data, message); err != nil {
			return malformed(message, err)
		}
		return nil
	})
}

func inflate(ctx context.Context, fullMethod string, frames mem.BufferSlice, message proto.Message) ([]byte, error) {
	compressor := encoding.GetCompressor(wireOf(ctx).RecvCompress())
	if compressor == nil {
		return nil, malformed(message, errors.New("it is compressed, and grpc-encoding does not say how"))
	}
	compressed := frames.Reader()
	defer compressed.Close()
	inflated, err := compressor.Decompress(compressed)
	if err != nil {
		return nil, malformed(message, err)
	}
	return limit.ReadAll(ctx, fullMethod, inflated, 0, func(err error) error { return malformed(message, err) })
}

// receiveEnd waits for the end of a call's requests. Whatever came instead would be held unread.
func receiveEnd(ctx context.Context) error {
	switch err := wireOf(ctx).ReadMessageHeader(make([]byte, 1)); {
	case errors.Is(err, io.EOF):
		return nil
	case err != nil:
		return err
	}
	return notOneRequest()
}

func notOneRequest() error {
	return fault.Refuse(engine.InvalidRequest, "This call takes exactly one request message.")
}

func malformed(message proto.Message, cause error) error {
	return fault.Refuse(engine.InvalidRequest, "The request is not a valid %s (%s).",
		fact.Text("message", string(message.ProtoReflect().Descriptor().Name())), fact.Text("cause", cause.Error()))
}
