package admission

import (
	"context"

	"google.golang.org/grpc"

	"github.com/boonbane/boonbane/service/internal/rpc"
)

// endWhenRevoked ends a stream when its token expires or is revoked.
func (a *Controller) endWhenRevoked(method *rpc.Method, next handler) handler {
	if method.IsUnary() {
		return next
	}
	return func(c *Call) error {
		if c.Grant == nil {
			return next(c)
		}
		ctx, release := a.config.Tenants.While(c.ctx, *c.Grant)
		defer release()
		outer := c.ctx
		c.ctx, c.ServerStream = ctx, revocableStream{c.ServerStream, ctx}
		err := next(c)
		if err != nil && ctx.Err() != nil && outer.Err() == nil {
			return context.Cause(ctx)
		}
		return err
	}
}

// A revocableStream sends and receives no more messages once its context has ended.
type revocableStream struct {
	grpc.ServerStream
	ctx context.Context
}

func (s revocableStream) SendMsg(message any) error {
	if err := s.ctx.Err(); err != nil {
		return err
	}
	return s.ServerStream.SendMsg(message)
}

func (s revocableStream) RecvMsg(message any) error {
	if err := s.ServerStream.RecvMsg(message); err != nil {
		return err
	}
	return s.ctx.Err()
}
