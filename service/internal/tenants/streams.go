package tenants

import (
	"context"
	"time"

	"github.com/boonbane/boonbane/service/internal/fault"
)

const recheckInterval = 500 * time.Millisecond

// A Grant is the condition on a tenant's record under which a token stays valid.
type Grant struct {
	Tenant string
	// Admits reports whether the token is valid now. It must not block.
	Admits func(*Tenant) bool
}

type stream struct {
	grant Grant
	end   context.CancelCauseFunc
}

// While returns a context that ends when the grant no longer holds, or the snapshot is
// stale. Its cause is the error for the caller. Call release when the stream is over.
func (r *Registry) While(ctx context.Context, grant Grant) (_ context.Context, release func()) {
	ctx, end := context.WithCancelCause(ctx)
	s := &stream{grant: grant, end: end}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.streams[s] = struct{}{}
	return ctx, func() {
		end(nil)
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.streams, s)
	}
}

// recheckStreams has its own goroutine, since a poll can block on the store.
func (r *Registry) recheckStreams(ctx context.Context) {
	for tick := time.Tick(recheckInterval); ; {
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
		r.mu.Lock()
		for s := range r.streams {
			if t, err := r.find(s.grant.Tenant, s.grant.Admits); err != nil {
				s.end(err)
			} else if t == nil {
				s.end(fault.Refuse(fault.Unauthenticated, "The token has expired, or has been revoked."))
			}
		}
		r.mu.Unlock()
	}
}
