package grpc

import "google.golang.org/grpc/mem"

// rawCodec passes bytes through unchanged. [stream] encodes and decodes messages itself, because
// it must reserve memory first, and because grpc-go reports any error of a codec as INTERNAL.
type rawCodec struct{}

func (rawCodec) Name() string { return "proto" }

// Marshal takes a mem.Buffer.
func (rawCodec) Marshal(v any) (mem.BufferSlice, error) {
	return mem.BufferSlice{v.(mem.Buffer)}, nil
}

// Unmarshal takes a *mem.BufferSlice, which the caller must free.
func (rawCodec) Unmarshal(data mem.BufferSlice, v any) error {
	data.Ref()
	*v.(*mem.BufferSlice) = data
	return nil
}
