package ledger

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/boonbane/boonbane/service/internal/store"
)

// outageLimit is how long a write may wait on a failing store, its time in the
// queue included.
const outageLimit = 4 * time.Second

// queues serialises the writes to each session within one replica, so that they do
// not conflict with each other in the store.
type queues struct {
	mu     sync.Mutex
	active map[store.Key]*queue
}

type queue struct {
	lock    chan struct{} // full while a write runs
	members int
	// failingSince is when the current run of writes that failed with ErrUnavailable began. Any other
	// outcome resets it to zero. lock guards it.
	failingSince time.Time
}

// do runs write after the writes queued before it. During an outage, the time spent in the
// queue is taken from write's deadline; otherwise n queued writes would take n timeouts. It
// still runs write, since the earlier ones may have failed only by their own short deadlines.
func (qs *queues) do(ctx context.Context, key store.Key, write func(context.Context) error) error {
	q := qs.join(key)
	defer qs.leave(key, q)
	joined := time.Now()

	select {
	case q.lock <- struct{}{}:
		defer func() { <-q.lock }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if q.failingSince.IsZero() {
		q.failingSince = time.Now() // Reset below, unless the store is unavailable.
	} else {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, outageLimit-min(time.Since(joined), time.Since(q.failingSince)))
		defer cancel()
	}
	err := write(ctx)
	if !errors.Is(err, store.ErrUnavailable) {
		q.failingSince = time.Time{}
	}
	return err
}

func (qs *queues) join(key store.Key) *queue {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	q := qs.active[key]
	if q == nil {
		if qs.active == nil {
			qs.active = map[store.Key]*queue{}
		}
		q = &queue{lock: make(chan struct{}, 1)}
		qs.active[key] = q
	}
	q.members++
	return q
}

func (qs *queues) leave(key store.Key, q *queue) {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	if q.members--; q.members == 0 {
		delete(qs.active, key)
	}
}
