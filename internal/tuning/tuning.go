// Package tuning holds the settings that exist only for speed. The benchmark's baseline server uses
// them too, so that the comparison is fair.
package tuning

import (
	"math"
	"os"
	"runtime/debug"

	"google.golang.org/grpc"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/proto"
)

// ballast is a heap ballast: the collector counts it as live, which delays collections, but it is
// never written, so it takes no physical memory.
var ballast []byte

// Runtime lets garbage grow to 96 MiB plus half the live heap, unless GOGC is set.
// Go's default, all of the live heap, collects a small heap too often and doubles a
// large one. GOMEMLIMIT would do neither, but thrashes once the heap outgrows it.
func Runtime() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50)
		ballast = make([]byte, 2*96<<20)
		// GOMEMLIMIT is about real memory, so the ballast must not count against it.
		if limit := debug.SetMemoryLimit(-1); limit < math.MaxInt64-int64(len(ballast)) {
			debug.SetMemoryLimit(limit + int64(len(ballast)))
		}
	}
}

// GRPC returns the options of a gRPC server.
func GRPC() []grpc.ServerOption {
	return []grpc.ServerOption{
		// Calls mostly wait for the store, so there are far more workers than cores.
		// Each keeps its grown stack, and a call that finds none free gets a goroutine.
		grpc.NumStreamWorkers(256),
		// A static window turns off gRPC's BDP estimation, which sends a ping on every burst.
		grpc.StaticConnWindowSize(4 << 20),
	}
}

// Codec writes with vtprotobuf's generated code, and reads with the standard
// library, which alone checks that strings are UTF-8.
type Codec struct{}

// Name implements encoding.CodecV2.
func (Codec) Name() string { return "proto" }

type fastMessage interface {
	SizeVT() int
	MarshalToSizedBufferVT([]byte) (int, error)
}

// Marshal implements encoding.CodecV2.
func (Codec) Marshal(v any) (mem.BufferSlice, error) {
	message, ok := v.(fastMessage)
	if !ok {
		data, err := proto.Marshal(v.(proto.Message))
		return mem.BufferSlice{mem.SliceBuffer(data)}, err
	}
	size := message.SizeVT()
	if mem.IsBelowBufferPoolingThreshold(size) {
		data := make([]byte, size)
		_, err := message.MarshalToSizedBufferVT(data)
		return mem.BufferSlice{mem.SliceBuffer(data)}, err
	}
	pool := mem.DefaultBufferPool()
	data := pool.Get(size)
	_, err := message.MarshalToSizedBufferVT(*data)
	return mem.BufferSlice{mem.NewBuffer(data, pool)}, err
}

// Unmarshal implements encoding.CodecV2. It drops fields from a later release, so
// that none is stored or sent on unfiltered.
func (Codec) Unmarshal(data mem.BufferSlice, v any) error {
	buffer := data.MaterializeToBuffer(mem.DefaultBufferPool())
	defer buffer.Free()
	return proto.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(buffer.ReadOnlyData(), v.(proto.Message))
}
