package webhooks

import (
	"context"
	"sync"
	"time"
)

const (
	// maxQueued bounds the sessions that a replica queues for one webhook. A sweep finds any
	// that are dropped. Sweeps may fill only maxSwept places, and delayed sessions only
	// maxDelayed, so that a backlog or failing sessions leave room for new events.
	maxQueued  = 1 << 14
	maxSwept   = maxQueued / 2
	maxDelayed = maxQueued / 4

	// These bound the exponential backoff for a lease that another replica holds.
	minLeaseBackoff, maxLeaseBackoff = 10 * time.Millisecond, 250 * time.Millisecond
)

// A queue is a work queue of the sessions that may have events pending for one webhook.
// A session is in it at most once: ready, delayed, or taken by a running batch.
type queue struct {
	mu    sync.Mutex
	items map[string]*item
	// pop alternates between the ready lists, so that neither new events nor retries starve.
	ready    [2][]*item
	lastList int
	// delayed items become ready when their timers fire, or when version changes.
	delayed map[*item]*time.Timer
	version int64 // the webhook's
	pushed  chan struct{}
}

// These index queue.ready.
const (
	newEvents = iota
	retries
)

type item struct {
	session      string
	pendingSince time.Time
	// dirty means that the session has been offered since its last batch began.
	dirty        bool
	leaseBackoff time.Duration
}

// An outcome says when a session needs its next batch. The zero value means when it is next offered.
type outcome struct {
	// contended means that another replica has the lease.
	contended bool
	// more means that the batch ended with events still pending.
	more bool
	// backoff is the delay after a failure. It is skipped if the webhook is newer than version.
	backoff time.Duration
	version int64
	// pendingSince, if known, is the time of the next event.
	pendingSince time.Time
}

func newQueue() *queue {
	return &queue{items: map[string]*item{}, delayed: map[*item]*time.Timer{}, pushed: make(chan struct{}, 1)}
}

// offer adds a session unless the queue holds limit others, and reports whether it is queued.
func (q *queue) offer(session string, pendingSince time.Time, limit int) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.items[session] == nil {
		if len(q.items) >= limit {
			return false
		}
		q.items[session] = &item{session: session, pendingSince: pendingSince}
		q.push(newEvents, q.items[session])
	}
	q.items[session].dirty = true
	return true
}

func (q *queue) push(list int, it *item) {
	q.ready[list] = append(q.ready[list], it)
	signal(q.pushed)
}

// signal sends on a channel of capacity 1 without blocking.
func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// take waits for a ready item, which the caller must pass to finish. It returns nil once ctx
// has ended. With newestFirst, new events are taken last in, first out, so that a healthy
// session does not wait behind a paced backlog of failing ones.
func (q *queue) take(ctx context.Context, newestFirst bool) *item {
	for ctx.Err() == nil {
		if it := q.pop(newestFirst); it != nil {
			return it
		}
		select {
		case <-q.pushed:
		case <-ctx.Done():
		}
	}
	return nil
}

func (q *queue) pop(newestFirst bool) *item {
	q.mu.Lock()
	defer q.mu.Unlock()
	for range q.ready {
		q.lastList = (q.lastList + 1) % len(q.ready)
		list := q.ready[q.lastList]
		if len(list) == 0 {
			continue
		}
		it, others := list[0], list[1:]
		if last := len(list) - 1; newestFirst && q.lastList == newEvents {
			it, others = list[last], list[:last]
		}
		q.ready[q.lastList], it.dirty = others, false
		return it
	}
	return nil
}

// finish requeues, delays or removes an item after its batch.
func (q *queue) finish(it *item, result outcome) {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case !result.pendingSince.IsZero():
		it.pendingSince = result.pendingSince
	case result.backoff == 0:
		it.pendingSince = time.Now()
	}
	if it.leaseBackoff = min(max(2*it.leaseBackoff, minLeaseBackoff), maxLeaseBackoff); !result.contended {
		it.leaseBackoff = 0
	}

	switch {
	case result.contended:
		q.delay(it, it.leaseBackoff)
	case result.backoff > 0 && result.version >= q.version:
		q.delay(it, result.backoff)
	case result.backoff > 0 || result.more || it.dirty:
		q.push(newEvents, it)
	default:
		delete(q.items, it.session)
	}
}

func (q *queue) delay(it *item, d time.Duration) {
	if len(q.delayed) >= maxDelayed {
		delete(q.items, it.session)
		return
	}
	q.delayed[it] = time.AfterFunc(d, func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.endDelay(it)
	})
}

func (q *queue) endDelay(it *item) {
	if timer, ok := q.delayed[it]; ok {
		timer.Stop()
		delete(q.delayed, it)
		q.push(retries, it)
	}
}

// setVersion ends every delay if the version has changed, and reports whether it has.
func (q *queue) setVersion(version int64) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if version == q.version {
		return false
	}
	q.version = version
	for it := range q.delayed {
		q.endDelay(it)
	}
	return true
}

func (q *queue) isEmpty() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.items) == 0
}

func (q *queue) oldestPending() (age time.Duration) {
	q.mu.Lock()
	defer q.mu.Unlock()
	now := time.Now()
	for _, it := range q.items {
		age = max(age, now.Sub(it.pendingSince))
	}
	return age
}
