package limit

import (
	"context"
	"net/http"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/boonbane/boonbane/engine"
	"github.com/boonbane/boonbane/internal/fact"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/internal/jsonscan"
	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/store/codec"
)

// Upper estimates of memory use.
const (
	// CallBytes is for a call's stack, buffers and bookkeeping.
	CallBytes = 32 << 10
	// WindowBytes is how much a gRPC client may send on a stream that is not being read.
	WindowBytes = 64 << 10

	objectBytes = 320
	valueBytes  = 32
	headerBytes = 128
)

// maxDepth is far beyond any real request, and keeps the stack small.
const maxDepth = 100

// A Shape has the counts that predict a request's decoded size. Its length alone does
// not: an empty object takes two bytes to send, and hundreds to hold.
type Shape struct{ bytes, objects, values int }

// ShapeOfJSON measures JSON text. The caller enforces the limit on objects.
func ShapeOfJSON(text []byte) Shape {
	counts := jsonscan.Count(text)
	return Shape{len(text), min(counts.Objects, Objects), counts.Commas}
}

// ShapeOf measures a protobuf message as far as it is well formed, and refuses one that is past a limit.
func ShapeOf(wire []byte, message protoreflect.MessageDescriptor) (Shape, error) {
	shape := Shape{bytes: len(wire)}
	if !shape.add(wire, message, maxDepth) {
		return shape, fault.Refuse(engine.LimitExceeded, "The request is past the nesting limit of %s levels deep.", fact.Number("limit", maxDepth))
	}
	if shape.objects > Objects {
		return shape, TooManyObjects()
	}
	return shape, nil
}

// Measure runs ShapeOf as the call's CPU work. See [budget.Reservation.Work].
func Measure(ctx context.Context, wire []byte, message protoreflect.MessageDescriptor) (shape Shape, err error) {
	err = budget.From(ctx).Work(ctx, len(wire), func() error {
		shape, err = ShapeOf(wire, message)
		return err
	})
	return shape, err
}

func (s *Shape) add(wire []byte, message protoreflect.MessageDescriptor, depthLeft int) bool {
	if depthLeft == 0 {
		return false
	}
	for s.objects++; len(wire) > 0 && s.objects <= Objects; s.values++ {
		number, wireType, size := protowire.ConsumeField(wire)
		if size < 0 {
			break
		}
		if field := message.Fields().ByNumber(number); wireType == protowire.BytesType && field != nil && field.Message() != nil {
			_, _, tagSize := protowire.ConsumeTag(wire)
			inner, _ := protowire.ConsumeBytes(wire[tagSize:])
			if !s.add(inner, field.Message(), depthLeft-1) {
				return false
			}
		}
		wire = wire[size:]
	}
	return true
}

// Heap returns about how much memory the decoded message will take.
func (s Shape) Heap() int { return s.bytes + objectBytes*s.objects + valueBytes*s.values }

// Decode reserves the decoded size, and runs decode as the call's CPU work.
func (s Shape) Decode(ctx context.Context, decode func() error) error {
	reservation := budget.From(ctx)
	if err := reservation.Take(s.Heap()); err != nil {
		return err
	}
	return reservation.Work(ctx, s.bytes+valueBytes*s.objects, decode)
}

// HeadersHeap returns about how much memory some headers, or gRPC metadata, take.
func HeadersHeap(headers http.Header) (heap int) {
	for name, values := range headers {
		for _, value := range values {
			heap += headerBytes + len(name) + len(value)
		}
	}
	return heap
}

// ExtraLogHeap is a [budget.Reader.ExtraHeap]. budget.PageGrowth covers ordinary entries, which have
// under one message for each ten bytes, so it counts only the messages beyond that. If an entry is
// past the limits of ShapeOf, it returns the size of the part that was measured.
func ExtraLogHeap(page [][]byte) (heap int) {
	descriptor := (*storagev1.Entry)(nil).ProtoReflect().Descriptor()
	for _, entry := range page {
		shape, err := ShapeOf(codec.Payload(entry), descriptor)
		if err != nil {
			return shape.Heap()
		}
		heap += objectBytes * (shape.objects - shape.bytes/10)
	}
	return max(heap, 0)
}
