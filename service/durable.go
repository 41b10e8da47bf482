package service

import (
	"context"

	"google.golang.org/grpc"

	"github.com/boonbane/boonbane/service/internal/rpc"
	"github.com/boonbane/boonbane/service/internal/store"
)

// durableReads is the middleware that applies [store.WithDurableReads] to every method that can write.
func durableReads(method *rpc.Method, next rpc.Handler) rpc.Handler {
	if method.OnlyReads() {
		return next
	}
	return func(stream grpc.ServerStream) error {
		return next(&durableStream{stream, store.WithDurableReads(stream.Context())})
	}
}

type durableStream struct {
	grpc.ServerStream
	ctx context.Context
}

func (s *durableStream) Context() context.Context { return s.ctx }
