package watch

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/boonbane/boonbane/service/internal/ledger"
	"github.com/boonbane/boonbane/service/internal/store"
)

const (
	// pollInterval bounds the delay when a notification is lost.
	pollInterval = 2 * time.Second
	// maxOutage is how long streams stay open while the store is unavailable. A restart or a
	// failover is shorter, and a replica that is cut off should send its clients elsewhere.
	maxOutage = 15 * time.Second
)

// A feed reads one session's new entries, once for all of its watchers on this replica.
type feed struct {
	state    atomic.Pointer[feedState]
	stop     context.CancelFunc
	watchers int // guarded by Hub.mu
}

// A feedState is the immutable result of a feed's latest read.
type feedState struct {
	// now is nil if the session could not be read.
	now *ledger.Snapshot
	// changes, if there are any, lead from since to now.
	since   ledger.Cursor
	changes []*Change
	// replaced is closed when the feed has a newer state.
	replaced chan struct{}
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
		f = &feed{stop: stop}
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

// run reads the session on each notification, and on a timer because notifications can be lost.
func (h *Hub) run(ctx context.Context, key store.Key, f *feed) {
	notified := make(chan struct{}, 1)
	defer h.subscriber.Subscribe(key, func() {
		select {
		case notified <- struct{}{}:
		default:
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
		if next != last {
			next.replaced = make(chan struct{})
			f.state.Store(next)
			close(last.replaced)
		}
		select {
		case <-notified:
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
	case last.now == nil || !now.IsWhole(): // Watchers need the state to tell who hears a whisper.
		return &feedState{now: now}, nil
	}
	since := last.now.Cursor()
	entries, ok, err := h.ledger.Since(ctx, now, since)
	switch {
	case err != nil:
		return &feedState{}, err
	case !ok || len(entries) != int(now.Cursor().Revision-since.Revision):
		return &feedState{now: now}, nil
	}
	return &feedState{now: now, since: since, changes: changesOf(entries)}, nil
}
