package client

import (
	"context"
	"errors"
	"io"
	"sync"

	"google.golang.org/grpc"
)

// NewStream opens a stream, which is not retried. It implements [grpc.ClientConnInterface] for the
// generated stubs, whose methods are the usual way to open one.
func (c *Client) NewStream(ctx context.Context, desc *grpc.StreamDesc, name string, options ...grpc.CallOption) (grpc.ClientStream, error) {
	s := &stream{call: call{client: c, method: describe(name)}}
	ctx, err := s.call.begin(ctx)
	if err == nil {
		s.ClientStream, err = c.conn.NewStream(ctx, desc, name, options...)
	}
	if err != nil {
		return nil, s.call.failed(err)
	}
	s.call.sent = true
	return s, nil
}

// A stream returns its errors as [*Error].
type stream struct {
	grpc.ClientStream

	mu   sync.Mutex // guards call, since one goroutine may send while another receives
	call call
}

func (s *stream) SendMsg(message any) error { return s.convert(s.ClientStream.SendMsg(message)) }
func (s *stream) RecvMsg(message any) error { return s.convert(s.ClientStream.RecvMsg(message)) }

func (s *stream) convert(err error) error {
	if err == nil || errors.Is(err, io.EOF) {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.call.failed(err)
}
