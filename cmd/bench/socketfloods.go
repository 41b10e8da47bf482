package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"net"

	"github.com/gorilla/websocket"
)

// hold opens a socket, with a hello unless token is empty, and gives it to use. It reads no more until ctx ends.
func (t *target) hold(ctx context.Context, token string, use func(*socket)) {
	s, err := t.dialSocket(ctx)
	if token != "" && err == nil {
		err = s.call(`{"ready"`, `{"hello":{"token":%q}}`, token)
	}
	if err != nil {
		return
	}
	_ = s.ws.NetConn().(*net.TCPConn).SetWriteBuffer(32 << 10) // or the callers would use up the kernel's memory, which the server shares
	use(s)
	<-ctx.Done()
}

// unfinishedFrames sends size bytes of a frame, and no end to it, on each of 5,000 sockets.
func unfinishedFrames(token string, size int) flood {
	return func(_ context.Context, t *target) (int, func(context.Context, int), error) {
		text := append([]byte(`{"id":1,"method":"CreateSession"`), bytes.Repeat([]byte(" "), size)...)
		return 5000, func(ctx context.Context, _ int) {
			t.hold(ctx, token, func(s *socket) {
				if frame, err := s.ws.NextWriter(websocket.TextMessage); err == nil {
					_, _ = frame.Write(text)
				}
			})
		}, nil
	}
}

// unreadFrames has 200 sockets each make 1,000 calls about a session of 0.9 MB, and read nothing.
func unreadFrames(method string) flood {
	return func(ctx context.Context, t *target) (int, func(context.Context, int), error) {
		return 200, func(ctx context.Context, _ int) {
			t.hold(ctx, apiKey, func(s *socket) {
				for id := range 1000 {
					_ = s.send(`{"id":%d,"method":%q,"request":{"sessionId":"large"}}`, id+1, method)
				}
			})
		}, t.createLarge(ctx, "large", 900_000)
	}
}

// forgedHellos has 200 callers each open a socket with a new seat's token as soon as the last is refused.
func forgedHellos(_ context.Context, t *target) (int, func(context.Context, int), error) {
	return 200, func(ctx context.Context, _ int) {
		repeat(ctx, 0, func() {
			ctx, hangUp := context.WithCancel(ctx)
			defer hangUp()
			_, _ = t.openSocket(ctx, "seat.default."+rand.Text()+".seat.secret")
		})
	}, nil
}
