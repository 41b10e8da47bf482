package ledger

import (
	"context"
	"errors"
	"sync"

	"github.com/boonbane/boonbane/service/internal/fault"
)

// singleflight lets concurrent callers share one read of the store. Unlike x/sync's, if the read fails
// because its caller's context ended or its caller's share of memory is used up, the waiting callers
// try again.
type singleflight[K comparable, V any] struct {
	mu     sync.Mutex
	active map[K]*flight[V]
}

type flight[V any] struct {
	done  chan struct{}
	value V
	err   error
	// shareable means that the result is valid for the callers that waited, too.
	shareable bool
}

// do runs read, or waits for a read that is under way. If shared is true, that read began
// before this call did.
func (g *singleflight[K, V]) do(ctx context.Context, key K, read func() (V, error)) (value V, shared bool, err error) {
	for {
		f, first := g.join(key)
		if first {
			defer g.finish(key, f)
			f.value, f.err = read()
			f.shareable = f.err == nil || ctx.Err() == nil && !errors.Is(f.err, fault.ErrOverloaded)
			return f.value, false, f.err
		}
		select {
		case <-f.done:
			if f.shareable {
				return f.value, true, f.err
			}
		case <-ctx.Done():
			return value, false, ctx.Err()
		}
	}
}

func (g *singleflight[K, V]) join(key K) (f *flight[V], first bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if f = g.active[key]; f != nil {
		return f, false
	}
	if g.active == nil {
		g.active = map[K]*flight[V]{}
	}
	f = &flight[V]{done: make(chan struct{})}
	g.active[key] = f
	return f, true
}

func (g *singleflight[K, V]) finish(key K, f *flight[V]) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.active, key)
	close(f.done)
}
