// Package watch follows sessions' logs for WatchSession.
//
// A watched session has one feed on each replica. The ledger hands it this replica's commits,
// and it reads those of other replicas from the store, once for all of its watchers.
// A watcher that falls behind the feed reads the log itself, so it delays no other.
package watch

import (
	"context"
	"sync"
	"time"

	"go.opentelemetry.io/otel/metric"

	"github.com/boonbane/boonbane/service/internal/ledger"
	"github.com/boonbane/boonbane/service/internal/store"
)

// A Hub has the feeds of one replica. It is safe for concurrent use.
type Hub struct {
	ledger     *ledger.Ledger
	subscriber store.Notifier
	watchers   metric.Int64UpDownCounter

	mu    sync.Mutex
	feeds map[store.Key]*feed
}

// NewHub returns a hub with no feeds.
func NewHub(l *ledger.Ledger, subscriber store.Notifier, meter metric.Meter) (*Hub, error) {
	watchers, err := meter.Int64UpDownCounter("boonbane.watchers", metric.WithDescription("Open watch streams."))
	h := &Hub{ledger: l, subscriber: subscriber, watchers: watchers, feeds: map[store.Key]*feed{}}
	l.OnWrite(h.wrote)
	return h, err
}

// An Update is what a watcher must send next. One with no Changes and no Restart means that
// the client is up to date, though the seats may have changed.
type Update struct {
	// Now is at least as new as Changes, so its seats say who may see them. It lacks its
	// State if the session is parked, except with Restart or Changes.
	Now *ledger.Snapshot
	// Restart means that Now replaces the client's copy.
	Restart bool
	// Changes follow the client's cursor, with no gaps.
	Changes []*Change
}

// A Watcher follows one session for one client. It is not safe for concurrent use.
type Watcher struct {
	hub   *Hub
	feed  *feed
	now   *ledger.Snapshot // of the last update
	seen  *feedState       // the last one that Next looked at
	timer *time.Timer
}

// Watch returns the first update for a client at cursor, and a watcher for the later ones,
// which must be closed.
func (h *Hub) Watch(ctx context.Context, key store.Key, cursor ledger.Cursor) (*Watcher, Update, error) {
	first, err := h.catchUp(ctx, key, cursor)
	if err != nil {
		return nil, Update{}, err
	}
	h.watchers.Add(ctx, 1)
	return &Watcher{hub: h, feed: h.join(first.Now), now: first.Now, timer: time.NewTimer(0)}, first, nil
}

// Close releases the watcher.
func (w *Watcher) Close() {
	w.hub.leave(w.now.Key(), w.feed)
	w.hub.watchers.Add(context.Background(), -1)
}

// Next returns the next update for a client at cursor, or an empty one after wait.
func (w *Watcher) Next(ctx context.Context, cursor ledger.Cursor, wait time.Duration) (Update, error) {
	update, err := w.await(ctx, cursor, wait)
	if err != nil {
		return Update{}, err
	}
	if update.Now.Generation() != w.now.Generation() {
		return Update{}, store.ErrNotFound // The session was deleted, and a new one has its id.
	}
	w.now = update.Now
	return update, nil
}

func (w *Watcher) await(ctx context.Context, cursor ledger.Cursor, wait time.Duration) (Update, error) {
	if cursor != w.now.Cursor() {
		return w.hub.catchUp(ctx, w.now.Key(), cursor)
	}
	w.timer.Reset(wait)
	for {
		if latest := w.feed.state.Load(); latest != w.seen {
			w.seen = latest
			latest.seenBy.Add(1)
			if changes := latest.changesAfter(cursor); len(changes) > 0 {
				return Update{Now: latest.now, Changes: changes}, nil
			}
			if !latest.now.SameWrite(w.now) {
				return w.hub.catchUp(ctx, w.now.Key(), cursor)
			}
		}
		select {
		case <-w.seen.replaced:
		case <-w.timer.C:
			return Update{Now: w.now}, nil
		case <-ctx.Done():
			return Update{}, ctx.Err()
		}
	}
}

// catchUp reads the update for a cursor from the store. It wakes a parked session only if
// the client is behind.
func (h *Hub) catchUp(ctx context.Context, key store.Key, cursor ledger.Cursor) (update Update, err error) {
	err = store.Retry(ctx, ledger.ErrHistoryLost, func() error {
		now, err := h.ledger.Peek(ctx, key)
		if err == nil && !now.IsWhole() && now.Cursor() != cursor {
			now, err = h.ledger.Read(ctx, key)
		}
		if err != nil {
			return err
		}
		entries, ok, err := h.ledger.Log.SinceCached(ctx, now, cursor)
		update = Update{Now: now, Restart: !ok, Changes: changesOf(entries)}
		return err
	})
	return update, err
}
