package ledger

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/boonbane/boonbane/service/internal/store"
)

const (
	// pollInterval bounds the delay when a notification is lost.
	pollInterval = 2 * time.Second
	// patience is how long streams outlast an outage, so that a restart or a
	// failover does not end them but a replica that is cut off does.
	patience = 15 * time.Second
)

// A feed reads one session's news once, for all its watchers on this replica.
type feed struct {
	latest   atomic.Pointer[bulletin]
	stop     context.CancelFunc
	watchers int // guarded by feeds.mu
}

// A bulletin is what a feed last read. It is only a short cut: a watcher that it
// does not fit reads the store itself.
type bulletin struct {
	// now is nil if the session could not be read.
	now *Snapshot
	// news, if there is any, leads from since to now.
	since Cursor
	news  []News
	// replaced is closed when there is a newer bulletin.
	replaced chan struct{}
}

// newsAfter returns the news from a cursor up to now, if it has it.
func (b *bulletin) newsAfter(cursor Cursor) []News {
	if cursor == b.since {
		return b.news
	}
	for i, each := range b.news {
		if each.Cursor == cursor {
			return b.news[i+1:]
		}
	}
	return nil
}

func (b *bulletin) shows(snapshot *Snapshot) bool {
	return b.now.hasHead(snapshot.encodedHead)
}

type feeds struct {
	mu     sync.Mutex
	active map[store.Key]*feed
}

// joinFeed returns a session's feed, and starts it from now if there is none.
func (l *Ledger) joinFeed(now *Snapshot) *feed {
	l.feeds.mu.Lock()
	defer l.feeds.mu.Unlock()
	f := l.feeds.active[now.key]
	if f == nil {
		if l.feeds.active == nil {
			l.feeds.active = map[store.Key]*feed{}
		}
		// The feed outlives the call that starts it.
		ctx, stop := context.WithCancel(context.Background())
		f = &feed{stop: stop}
		f.latest.Store(&bulletin{now: now, replaced: make(chan struct{})})
		l.feeds.active[now.key] = f
		go l.runFeed(ctx, now.key, f)
	}
	f.watchers++
	return f
}

func (l *Ledger) leaveFeed(key store.Key, f *feed) {
	l.feeds.mu.Lock()
	defer l.feeds.mu.Unlock()
	if f.watchers--; f.watchers == 0 {
		f.stop()
		delete(l.feeds.active, key)
	}
}

func (l *Ledger) runFeed(ctx context.Context, key store.Key, f *feed) {
	woken := make(chan struct{}, 1)
	defer l.store.Subscribe(key, func() {
		select {
		case woken <- struct{}{}:
		default:
		}
	})()
	poll := time.NewTicker(pollInterval)
	defer poll.Stop()

	for reached := time.Now(); ; {
		last := f.latest.Load()
		next, err := l.readBulletin(ctx, key, last)
		if !errors.Is(err, store.ErrUnavailable) {
			reached = time.Now()
		} else if time.Since(reached) < patience {
			next = last
		}
		if next != last {
			next.replaced = make(chan struct{})
			f.latest.Store(next)
			close(last.replaced)
		}
		select {
		case <-woken:
		case <-poll.C:
		case <-ctx.Done():
			return
		}
	}
}

// readBulletin returns last itself if nothing has changed, and an empty bulletin
// with any error.
func (l *Ledger) readBulletin(ctx context.Context, key store.Key, last *bulletin) (*bulletin, error) {
	now, err := l.peekSince(ctx, key, last.now)
	switch {
	case err != nil:
		return &bulletin{}, err
	case last.shows(now):
		return last, nil
	case last.now == nil:
		return &bulletin{now: now}, nil
	}
	since := last.now.Cursor()
	entries, followed, err := l.follow(ctx, now, since)
	switch {
	case err != nil:
		return &bulletin{}, err
	case !followed || len(entries) != int(now.Cursor().Revision-since.Revision):
		return &bulletin{now: now}, nil
	}
	return &bulletin{now: now, since: since, news: newsOf(entries)}, nil
}
