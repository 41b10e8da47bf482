package rpc

import (
	"context"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/admission/limit"
)

// OnlyReads reports whether the method changes nothing, which its proto declares with
// idempotency_level = NO_SIDE_EFFECTS. Only such a call may be refused after it has run.
func (m *Method) OnlyReads() bool {
	return m.Descriptor.Options().(*descriptorpb.MethodOptions).GetIdempotencyLevel() == descriptorpb.MethodOptions_NO_SIDE_EFFECTS
}

// SizeOf returns a response's size as protobuf.
func SizeOf(response any) int {
	if fast, ok := response.(interface{ SizeVT() int }); ok {
		return fast.SizeVT()
	}
	return proto.Size(response.(proto.Message))
}

// ReserveResponse reserves the memory that a response takes until the client has read it. When
// the budget is full, a stream waits and a large read is refused. The response to a write is
// always sent, since OVERLOADED promises that nothing was applied.
func (m *Method) ReserveResponse(ctx context.Context, reservation *budget.Reservation, heap int) error {
	switch {
	case m.Descriptor.IsStreamingServer():
		return reservation.Await(ctx, heap, limit.Stall)
	case heap > 2*budget.Ordinary && m.OnlyReads():
		return reservation.Take(heap)
	default:
		reservation.Force(heap)
		return nil
	}
}

// JSONGrowth is about how much larger a response is as JSON than as protobuf.
const JSONGrowth = 4

// EncodeJSON reserves memory and CPU for a response, and then calls write to produce its text.
func (m *Method) EncodeJSON(ctx context.Context, response any, write func() ([]byte, error)) (text []byte, err error) {
	reservation, size := budget.From(ctx), SizeOf(response)
	if err := m.ReserveResponse(ctx, reservation, JSONGrowth*size); err != nil {
		return nil, err
	}
	err = reservation.Work(ctx, size, func() (err error) {
		text, err = write()
		return err
	})
	if more := cap(text) - JSONGrowth*size; more > limit.CallBytes {
		reservation.Force(more)
	}
	return text, err
}
