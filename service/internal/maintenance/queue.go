package maintenance

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"github.com/boonbane/boonbane/internal/sleep"
	"github.com/boonbane/boonbane/service/internal/store"
)

const (
	queueSize = 1 << 14
	// outagePause keeps a worker from racing through its queue while nothing can succeed.
	outagePause = 250 * time.Millisecond
)

// A queue holds the sessions that wait for one job, each at most once.
type queue struct {
	Job
	waiting chan store.Key

	mu sync.Mutex
	// wanted has every session that is waiting or being worked on. It is true for those
	// that were enqueued again after their work began.
	wanted map[store.Key]bool
}

func newQueue(job Job) *queue {
	return &queue{Job: job, waiting: make(chan store.Key, queueSize), wanted: map[store.Key]bool{}}
}

// offer enqueues a session, and reports false if limit others are already waiting.
func (q *queue) offer(key store.Key, limit int) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if _, known := q.wanted[key]; !known {
		if len(q.wanted) >= limit {
			return false
		}
		q.waiting <- key
	}
	q.wanted[key] = true
	return true
}

func (q *queue) work(ctx context.Context, report func(store.Key, error)) {
	for ctx.Err() == nil {
		select {
		case key := <-q.waiting:
			err := q.run(ctx, key)
			if report(key, err); errors.Is(err, store.ErrUnavailable) {
				_ = sleep.For(ctx, outagePause)
			}
		case <-ctx.Done():
		}
	}
}

func (q *queue) run(ctx context.Context, key store.Key) (err error) {
	q.mu.Lock()
	q.wanted[key] = false
	q.mu.Unlock()

	defer func() {
		if cause := recover(); cause != nil { // Otherwise one bad session would crash the server at every start.
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
		q.mu.Lock()
		defer q.mu.Unlock()
		if q.wanted[key] {
			q.waiting <- key
		} else {
			delete(q.wanted, key)
		}
	}()
	return q.Run(ctx, key)
}
