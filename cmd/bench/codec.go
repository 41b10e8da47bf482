package main

import (
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/proto"
)

// codec is the floor's gRPC codec. Like the service, it encodes with vtprotobuf's generated
// code and decodes with the protobuf library.
type codec struct{}

func (codec) Name() string { return "proto" }

type fastMessage interface {
	SizeVT() int
	MarshalToSizedBufferVT([]byte) (int, error)
}

func (codec) Marshal(v any) (mem.BufferSlice, error) {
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

func (codec) Unmarshal(data mem.BufferSlice, v any) error {
	buffer := data.MaterializeToBuffer(mem.DefaultBufferPool())
	defer buffer.Free()
	return proto.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(buffer.ReadOnlyData(), v.(proto.Message))
}
