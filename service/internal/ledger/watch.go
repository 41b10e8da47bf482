package ledger

import (
	"context"
	"slices"
	"time"

	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/store"
)

// maxLag is how many changes a watcher may be behind before the session itself
// is the cheaper thing to send.
const maxLag = 200

// An Update is a watcher's next news. One with no News and no restart says
// only that the watcher is up to date, though the seats may have changed.
type Update struct {
	// Now is at least as new as the news, so its seats say who may see them. It
	// need not be whole, except for a restart.
	Now *Snapshot
	// Restart means that Now replaces the watcher's copy.
	Restart bool
	// News follows the watcher's cursor, with no gaps.
	News []News
}

// A Watcher follows one session. A slow one holds up nobody, and holds on to one
// update. It is not safe for concurrent use.
type Watcher struct {
	ledger *Ledger
	feed   *feed
	now    *Snapshot // of the last update
	read   *bulletin // the last one dealt with
	timer  *time.Timer
	// giveBack frees the room that the last update took.
	release func()
}

// Watch returns the first update for a copy at cursor, and a watcher that gives
// the later ones until it is closed.
func (l *Ledger) Watch(ctx context.Context, key store.Key, cursor Cursor) (*Watcher, Update, error) {
	release := budget.From(ctx).Mark()
	first, err := l.catchUp(ctx, key, cursor)
	if err != nil {
		return nil, Update{}, err
	}
	l.watchers.Add(ctx, 1)
	return &Watcher{ledger: l, feed: l.joinFeed(first.Now), now: first.Now, timer: time.NewTimer(0), release: release}, first, nil
}

// Close releases the watcher.
func (w *Watcher) Close() {
	w.ledger.leaveFeed(w.now.key, w.feed)
	w.ledger.watchers.Add(context.Background(), -1)
}

// Next returns the next update for a copy at cursor, or an empty one once wait
// has passed.
func (w *Watcher) Next(ctx context.Context, cursor Cursor, wait time.Duration) (Update, error) {
	w.release()
	update, err := w.await(ctx, cursor, wait)
	if err != nil {
		return Update{}, err
	}
	if update.Now.head.GetBirth() != w.now.head.GetBirth() {
		return Update{}, store.ErrNotFound // It was deleted, and another has its id.
	}
	w.now = update.Now
	return update, nil
}

func (w *Watcher) await(ctx context.Context, cursor Cursor, wait time.Duration) (Update, error) {
	if cursor != w.now.Cursor() {
		return w.ledger.catchUp(ctx, w.now.key, cursor)
	}
	w.timer.Reset(wait)
	for {
		if latest := w.feed.latest.Load(); latest != w.read {
			w.read = latest
			if news := latest.newsAfter(cursor); len(news) > 0 {
				return Update{Now: latest.now, News: news}, nil
			}
			if !latest.shows(w.now) {
				return w.ledger.catchUp(ctx, w.now.key, cursor)
			}
		}
		select {
		case <-w.read.replaced:
		case <-w.timer.C:
			return Update{Now: w.now}, nil
		case <-ctx.Done():
			return Update{}, ctx.Err()
		}
	}
}

// catchUp reads the update for a cursor from the store.
func (l *Ledger) catchUp(ctx context.Context, key store.Key, cursor Cursor) (update Update, err error) {
	err = store.Retry(ctx, ErrHistoryLost, func() error {
		now, err := l.Peek(ctx, key)
		if err == nil && !now.IsWhole() && now.Cursor() != cursor {
			now, err = l.Read(ctx, key)
		}
		if err != nil {
			return err
		}
		entries, followed, err := l.followTogether(ctx, now, cursor)
		update = Update{Now: now, Restart: !followed, News: newsOf(entries)}
		return err
	})
	return update, err
}

// follow returns the next entries on the way from a cursor to now, unless the
// cursor is not in now's history or is too far back in it.
func (l *Ledger) follow(ctx context.Context, now *Snapshot, cursor Cursor) (entries []*storagev1.Entry, followed bool, err error) {
	tip := now.Cursor()
	if cursor == tip {
		return nil, true, nil
	}
	if cursor.Revision < 1 || cursor.Revision >= tip.Revision || tip.Revision-cursor.Revision > maxLag {
		return nil, false, nil
	}
	// The cursor's own entry is read too, to compare its token.
	entries, err = l.Entries(ctx, now, cursor.Revision-1, maxLag+1)
	switch {
	case err != nil || CursorOf(entries[0]) != cursor:
		return nil, false, err
	case len(entries) > 1:
		return slices.Clone(entries[1:]), true, nil // lets go of the first, which may be a whole session
	}
	entries, err = l.Entries(ctx, now, cursor.Revision, maxLag)
	return entries, true, err
}
