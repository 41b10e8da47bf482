package rpc

import (
	"context"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/admission/limit"
)

// OnlyReads reports whether the method's name says that it changes nothing.
func (m *Method) OnlyReads() bool {
	return slices.ContainsFunc([]string{"Get", "List", "Preview", "Evaluate", "Watch", "Export"}, func(verb string) bool {
		return strings.HasPrefix(string(m.Descriptor.Name()), verb)
	})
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
