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

// SizeOf returns an answer's size as protobuf.
func SizeOf(answer any) int {
	if fast, ok := answer.(interface{ SizeVT() int }); ok {
		return fast.SizeVT()
	}
	return proto.Size(answer.(proto.Message))
}

// MakeRoom adds to a hold what an answer will take until the client has read it. A stream
// waits for room, and a large read is refused. The answer to a write goes out whatever the
// room, since a caller who is told OVERLOADED must know that nothing was applied.
func (m *Method) MakeRoom(ctx context.Context, reservation *budget.Reservation, heap int) error {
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
