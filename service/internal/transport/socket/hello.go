package socket

import (
	"context"

	"github.com/gorilla/websocket"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"

	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/admission/limit"
	"github.com/boonbane/boonbane/service/internal/fault"
)

// helloFields maps each field of a hello to the metadata key that it stands for.
var helloFields = map[string]string{
	"token":    "authorization",
	"tenant":   "boonbane-tenant",
	"user":     "boonbane-user",
	"language": "boonbane-language",
}

// An identity is a hello that was accepted. Admission still authenticates each call.
type identity struct {
	// ctx carries the hello as metadata. minimalCtx, made on first use, adds the prefer header.
	ctx, minimalCtx context.Context
	heap            int
	// owner pays for a frame until its call has been admitted.
	owner budget.Owner
}

func (i *identity) context(minimal bool) context.Context {
	if !minimal {
		return i.ctx
	}
	if i.minimalCtx == nil {
		md, _ := metadata.FromIncomingContext(i.ctx)
		md.Set("prefer", "return=minimal")
		i.minimalCtx = metadata.NewIncomingContext(i.ctx, md)
	}
	return i.minimalCtx
}

// greet handles a hello, which may have failed to parse. Any failure closes the socket,
// so that the calls sent after it never run under an earlier hello's token.
func (s *socket) greet(f frame, err error) {
	s.helloTimer.Stop()
	next := &identity{ctx: metadata.NewIncomingContext(s.ctx, f.hello), heap: limit.HeadersHeap(map[string][]string(f.hello))}
	if err == nil {
		next.owner, err = s.verify(next.ctx)
	}
	if err == nil {
		s.identity = next
		s.send([]byte(`{"ready":{}}`))
		return
	}
	s.fail(f.id, closeCodeOf(err), err)
}

// closeCodeOf tells the client whether connecting again can help.
func closeCodeOf(err error) int {
	if code := fault.Status(err).Code(); code == codes.Unavailable || code == codes.ResourceExhausted {
		return websocket.CloseTryAgainLater
	}
	return websocket.ClosePolicyViolation
}

// verify checks credentials on a worker, so that the reading goroutine's stack stays small.
func (s *socket) verify(ctx context.Context) (owner budget.Owner, err error) {
	done := make(chan struct{})
	s.server.workers.run(func() {
		defer close(done)
		reservation := s.server.config.Budget.Open(budget.Owner{})
		defer reservation.Release()
		owner, err = s.server.config.Identify(budget.NewContext(ctx, reservation))
	})
	<-done
	return owner, err
}
