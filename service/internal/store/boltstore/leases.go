package boltstore

import (
	"sync"
	"time"

	"github.com/boonbane/boonbane/service/internal/store"
)

// leases holds the webhook delivery leases in memory. Only one process can open the file,
// so they need not be on disk. The zero value is ready to use.
type leases struct {
	mu     sync.Mutex
	byLane map[store.Lane]*lease
}

type lease struct {
	holder, note string
	expiry       *time.Timer
}

// swap calls decide with a copy of a lease. If decide returns true, the edited copy replaces
// the lease and expires after term.
func (l *leases) swap(lane store.Lane, term time.Duration, decide func(next *lease) bool) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	next := &lease{}
	if now := l.byLane[lane]; now != nil {
		*next = *now
	}
	if !decide(next) {
		return false
	}
	if next.expiry != nil {
		next.expiry.Stop()
	}
	if next.holder == "" && next.note == "" {
		delete(l.byLane, lane)
		return true
	}
	if l.byLane == nil {
		l.byLane = map[store.Lane]*lease{}
	}
	l.byLane[lane] = next
	next.expiry = time.AfterFunc(term, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.byLane[lane] == next {
			delete(l.byLane, lane)
		}
	})
	return true
}

func (l *leases) holds(lane store.Lane, holder string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.byLane[lane] != nil && l.byLane[lane].holder == holder
}
