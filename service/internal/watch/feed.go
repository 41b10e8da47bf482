package watch

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/ledger"
	"github.com/boonbane/boonbane/service/internal/store"
)

const (
	// pollInterval bounds the delay when a notification is lost.
	pollInterval = 2 * time.Second
	// maxOutage is how long streams stay open while the store is unavailable. A restart or a
	// failover is shorter, and a replica that is cut off should send its clients elsewhere.
	maxOutage = 15 * time.Second
	// maxBacklogBytes bounds the encoded entries that a feed keeps for watchers that are behind.
	maxBacklogBytes = 128 << 10
)

// A feed reads one session's new entries, once for all of its watchers on this replica.
type feed struct {
	state atomic.Pointer[feedState]
	// stale asks the feed's goroutine to read the store.
	stale    chan struct{}
	stop     context.CancelFunc
	watchers int // guarded by Hub.mu
}

// A feedState is a feed's latest snapshot of its session, with the changes that led to it. It is
// immutable, except for seenBy.
type feedState struct {
	// now is nil if the session could not be read.
	now *ledger.Snapshot
	// changes, if there are any, lead from since to now.
	since   ledger.Cursor
	changes []*Change
	// replaced is closed when the feed has a newer state.
	replaced chan struct{}
	// seenBy counts the watchers that have looked at the state.
	seenBy atomic.Int32
}

// replace swaps the feed's state from last to next, and reports false if the state is no longer last.
func (f *feed) replace(last, next *feedState) bool {
	next.replaced = make(chan struct{})
	if !f.state.CompareAndSwap(last, next) {
		return false
	}
	close(last.replaced)
	return true
}

func (f *feed) markStale() {
	select {
	case f.stale <- struct{}{}:
	default:
	}
}

// changesAfter returns the changes from a cursor up to now, or nil if the state lacks them.
func (s *feedState) changesAfter(cursor ledger.Cursor) []*Change {
	if cursor == s.since {
		return s.changes
	}
	for i, change := range s.changes {
		if change.Cursor == cursor {
			return s.changes[i+1:]
		}
	}
	return nil
}

// join returns a session's feed, and starts it from now if there is none.
func (h *Hub) join(now *ledger.Snapshot) *feed {
	h.mu.Lock()
	defer h.mu.Unlock()
	f := h.feeds[now.Key()]
	if f == nil {
		// The feed outlives the call that starts it.
		ctx, stop := context.WithCancel(context.Background())
		f = &feed{stale: make(chan struct{}, 1), stop: stop}
		f.state.Store(&feedState{now: now, replaced: make(chan struct{})})
		h.feeds[now.Key()] = f
		go h.run(ctx, now.Key(), f)
	}
	f.watchers++
	return f
}

func (h *Hub) leave(key store.Key, f *feed) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if f.watchers--; f.watchers == 0 {
		f.stop()
		delete(h.feeds, key)
	}
}

// wrote gives a feed a write that this replica has made, so that the store need not be read.
func (h *Hub) wrote(w ledger.Written) {
	h.mu.Lock()
	f := h.feeds[w.Key()]
	if f == nil {
		h.mu.Unlock()
		return
	}
	watchers := f.watchers
	h.mu.Unlock()

	last := f.state.Load()
	if w.Entry == nil || !last.now.SameWrite(w.Before) {
		f.markStale()
		return
	}
	next := &feedState{now: w.After, since: w.Before.Cursor(), changes: changesOf([]*storagev1.Entry{w.Entry})}
	if int(last.seenBy.Load()) < watchers {
		next.prepend(last)
	}
	if !f.replace(last, next) {
		f.markStale()
	}
}

// prepend keeps the newest changes of the previous state, for the watchers that have not seen it.
func (s *feedState) prepend(previous *feedState) {
	first, size := len(previous.changes), 0
	for ; first > 0; first-- {
		if size += previous.changes[first-1].size(); size > maxBacklogBytes {
			s.since = previous.changes[first-1].Cursor
			break
		}
		s.since = previous.since
	}
	s.changes = slices.Concat(previous.changes[first:], s.changes)
}

// run reads the session when another replica has written to it, and on a timer because
// notifications can be lost.
func (h *Hub) run(ctx context.Context, key store.Key, f *feed) {
	defer h.subscriber.Subscribe(key, func(own bool) {
		if !own {
			f.markStale()
		}
	})()
	poll := time.NewTicker(pollInterval)
	defer poll.Stop()

	for lastReached := time.Now(); ; {
		last := f.state.Load()
		next, err := h.read(ctx, key, last)
		if !errors.Is(err, store.ErrUnavailable) {
			lastReached = time.Now()
		} else if time.Since(lastReached) < maxOutage {
			next = last
		}
		if next != last && !f.replace(last, next) {
			continue // A commit came during the read.
		}
		select {
		case <-f.stale:
		case <-poll.C:
		case <-ctx.Done():
			return
		}
	}
}

// read returns last itself if nothing has changed. With an error it returns an empty state,
// which makes each watcher read the store itself and meet the error there.
func (h *Hub) read(ctx context.Context, key store.Key, last *feedState) (*feedState, error) {
	now, err := h.ledger.PeekSince(ctx, key, last.now)
	switch {
	case err != nil:
		return &feedState{}, err
	case last.now.SameWrite(now):
		return last, nil
	case last.now == nil || !now.IsWhole(): // With no State, whispers cannot be filtered, so give no changes.
		return &feedState{now: now}, nil
	}
	since := last.now.Cursor()
	entries, ok, err := h.ledger.Log.Since(ctx, now, since)
	switch {
	case err != nil:
		return &feedState{}, err
	case !ok || len(entries) != int(now.Cursor().Revision-since.Revision):
		return &feedState{now: now}, nil
	}
	return &feedState{now: now, since: since, changes: changesOf(entries)}, nil
}
