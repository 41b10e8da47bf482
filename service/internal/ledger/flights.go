package ledger

import (
	"context"
	"errors"
	"sync"

	"github.com/boonbane/boonbane/service/internal/admission/budget"
)

// flights lets those who want the same thing from the store share one read of it. Unlike
// with singleflight, each may give up alone, and none inherits another's deadline or refusal.
type flights[K comparable, V any] struct {
	mu     sync.Mutex
	active map[K]*flight[V]
}

type flight[V any] struct {
	landed chan struct{}
	value  V
	err    error
	// stands means that the outcome holds for everyone, and not just for whoever read.
	stands bool
}

// do returns what read does, or joins a read that is under way and may have begun earlier.
func (fs *flights[K, V]) do(ctx context.Context, key K, read func() (V, error)) (value V, joined bool, err error) {
	for {
		f, leads := fs.join(key)
		if leads {
			defer fs.land(key, f)
			f.value, f.err = read()
			f.stands = f.err == nil || ctx.Err() == nil && !errors.Is(f.err, budget.ErrFull)
			return f.value, false, f.err
		}
		select {
		case <-f.landed:
			if f.stands {
				return f.value, true, f.err
			}
		case <-ctx.Done():
			return value, false, ctx.Err()
		}
	}
}

func (fs *flights[K, V]) join(key K) (f *flight[V], leads bool) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	if f = fs.active[key]; f != nil {
		return f, false
	}
	if fs.active == nil {
		fs.active = map[K]*flight[V]{}
	}
	f = &flight[V]{landed: make(chan struct{})}
	fs.active[key] = f
	return f, true
}

func (fs *flights[K, V]) land(key K, f *flight[V]) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	delete(fs.active, key)
	close(f.landed)
}
