package grpc

import (
	"math"
	"runtime"
	"sort"

	"google.golang.org/grpc"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/proto"

	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/admission/limit"
	"github.com/boonbane/boonbane/service/internal/rpc"
	"github.com/boonbane/boonbane/service/internal/transport/conn"
)

// minBuffer is the smallest capacity at which mem.NewBuffer returns a buffer to its pool.
var minBuffer = sort.Search(math.MaxInt32, func(size int) bool { return !mem.IsBelowBufferPoolingThreshold(size) })

// SendMsg implements grpc.ServerStream. The response's memory stays reserved until grpc-go has
// written it to the connection. A client that does not read delays that past the end of the call.
func (s *stream) SendMsg(message any) error {
	size := rpc.SizeOf(message)
	heap := max(size, minBuffer)
	if s.method.IsUnary() {
		heap += limit.WindowBytes // The client can still fill the stream's receive window.
	}
	reservation := budget.From(s.ctx).Fork()
	if err := s.method.ReserveResponse(s.ctx, reservation, heap); err != nil {
		return err
	}
	if !s.responded {
		s.responded = true
		s.chooseCompression(size)
	}

	var data []byte
	var compressed grpc.PreparedMsg
	err := budget.From(s.ctx).Work(s.ctx, size, func() (err error) {
		if data, err = marshal(message, size); err == nil && s.compressed {
			err = compressed.Encode(s, mem.SliceBuffer(data))
		}
		return err
	})
	if err != nil {
		reservation.Release()
		return err
	}

	s.stall.Reset(limit.Stall)
	defer s.stall.Stop()
	if s.compressed {
		defer reservation.Release() // From here on, chooseCompression has accounted for it.
		return s.ServerStream.SendMsg(&compressed)
	}
	return s.ServerStream.SendMsg(s.trackedBuffer(data, reservation))
}

func marshal(message any, size int) ([]byte, error) {
	if shared, ok := message.(*rpc.Shared); ok {
		return shared.Encoded("protobuf", func(message proto.Message) ([]byte, error) { return marshal(message, size) })
	}
	data := make([]byte, size, max(size, minBuffer))
	if fast, ok := message.(interface{ MarshalToSizedBufferVT([]byte) (int, error) }); ok {
		_, err := fast.MarshalToSizedBufferVT(data)
		return data, err
	}
	return proto.MarshalOptions{}.MarshalAppend(data[:0], message.(proto.Message))
}

// trackedBuffer wraps data in a buffer that releases the reservation when grpc-go frees it.
func (s *stream) trackedBuffer(data []byte, reservation *budget.Reservation) mem.Buffer {
	sent := conn.From(s.ctx).HoldUntilSent(reservation)
	// grpc-go never frees the buffer of a call that is cancelled just as the buffer is queued.
	dropped := runtime.AddCleanup(&data, (*budget.Reservation).Release, reservation)
	return mem.NewBuffer(&data, onFree(func() {
		dropped.Stop()
		sent()
	}))
}

// onFree is a mem.BufferPool for a single buffer. It is called when that buffer is freed.
type onFree func()

func (onFree) Get(length int) *[]byte { return new(make([]byte, length)) }
func (f onFree) Put(*[]byte)          { f() }
