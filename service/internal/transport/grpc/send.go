package grpc

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"reflect"
	"runtime"

	"google.golang.org/grpc"
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/proto"

	"github.com/boonbane/boonbane/internal/tuning"
	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/admission/limit"
	"github.com/boonbane/boonbane/service/internal/rpc"
	"github.com/boonbane/boonbane/service/internal/transport/conn"
)

// minBuffer is the least capacity of a buffer that gRPC gives back to its pool.
const minBuffer = 1<<10 + 1

// An answer holds its room for as long as gRPC holds its buffer. That is until the
// client has opened its window, which may be long after the call has ended.
type answer struct {
	buffer     mem.Buffer
	compressed bool
}

func encode(ctx context.Context, method *rpc.Method, message any) (answer, error) {
	size := rpc.SizeOf(message)
	heap := max(size, minBuffer)
	if method.IsUnary() {
		heap += limit.WindowBytes // Its stream stays open too, to be sent more.
	}
	reservation := budget.From(ctx).Fork()
	if err := method.MakeRoom(ctx, reservation, heap); err != nil {
		return answer{}, err
	}
	var data []byte
	compressor := encoding.GetCompressor(wireOf(ctx).SendCompress())
	err := budget.From(ctx).Work(ctx, size, func() (err error) {
		if data, err = marshal(message, size); err == nil && compressor != nil {
			data, err = compress(compressor, data)
		}
		return err
	})
	if err != nil {
		reservation.Release()
		return answer{}, err
	}
	sent := conn.From(ctx).Queue(reservation)
	// gRPC never frees the buffer of a call that is cancelled just as it is queued.
	dropped := runtime.AddCleanup(&data, (*budget.Reservation).Release, reservation)
	freed := func() {
		dropped.Stop()
		sent()
	}
	return answer{mem.NewBuffer(&data, onFree(freed)), compressor != nil}, nil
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

func compress(compressor encoding.Compressor, data []byte) ([]byte, error) {
	out := bytes.NewBuffer(make([]byte, 0, minBuffer))
	w, err := compressor.Compress(out)
	if err != nil {
		return nil, err
	}
	_, err = w.Write(data)
	err = errors.Join(err, w.Close())
	return out.Bytes(), err
}

// onFree is the pool of one buffer, and is called when gRPC has done with that.
type onFree func()

func (onFree) Get(length int) *[]byte { return new(make([]byte, length)) }
func (f onFree) Put(*[]byte)          { f() }

func (a answer) send(stream grpc.ServerStream) error {
	if !a.compressed {
		return stream.SendMsg(a.buffer)
	}
	// SendMsg would compress into buffers of its own, whose end nobody hears of. The
	// wire's Write names a type that cannot be imported, for options that it ignores.
	defer a.buffer.Free()
	header := binary.BigEndian.AppendUint32([]byte{1}, uint32(a.buffer.Len()))
	write := reflect.ValueOf(wireOf(stream.Context())).MethodByName("Write")
	results := write.Call([]reflect.Value{reflect.ValueOf(header), reflect.ValueOf(mem.BufferSlice{a.buffer}), reflect.New(write.Type().In(2).Elem())})
	if !results[0].IsNil() {
		return context.Canceled // The client has gone.
	}
	return nil
}

// codec passes on what encode has made. It is never asked to read, which receive does.
type codec struct{ tuning.Codec }

func (codec) Marshal(buffer any) (mem.BufferSlice, error) {
	return mem.BufferSlice{buffer.(mem.Buffer)}, nil
}
