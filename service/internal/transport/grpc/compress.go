package grpc

import (
	"google.golang.org/grpc"
	"google.golang.org/grpc/encoding"
	_ "google.golang.org/grpc/encoding/gzip" // for clients that compress

	"github.com/boonbane/boonbane/service/internal/rpc"
)

// limitCompression serves a method. gRPC compresses the answers to a compressed request,
// and is kept from that where they must not be.
func limitCompression(method *rpc.Method) rpc.Handler {
	if method.MayCompress() {
		return method.Serve
	}
	return func(stream grpc.ServerStream) error {
		_ = grpc.SetSendCompressor(stream.Context(), encoding.Identity) // It fails only once the client has gone.
		return method.Serve(stream)
	}
}
