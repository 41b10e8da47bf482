package boltstore

import (
	"sync"
	"time"

	"github.com/boonbane/boonbane/service/internal/store"
)

// leases holds the webhook delivery leases in memory. Only one process can open the file,
// so they need not be on disk. The zero value is ready to use.
type leases struct {
	mu    sync.Mutex
	byKey map[store.DeliveryKey]*lease
}

type lease struct {
	holder, note string
	expiry       *time.Timer
}

// swap calls decide with a copy of a lease. If decide returns true, the edited copy replaces
// the lease and expires after term.
func (l *leases) swap(delivery store.DeliveryKey, term time.Duration, decide func(next *lease) bool) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	next := &lease{}
	if now := l.byKey[delivery]; now != nil {
		*next = *now
	}
	if !decide(next) {
		return false
	}
	if next.expiry != nil {
		next.expiry.Stop()
	}
	if next.holder == "" && next.note == "" {
		delete(l.byKey, delivery)
		return true
	}
	if l.byKey == nil {
		l.byKey = map[store.DeliveryKey]*lease{}
	}
	l.byKey[delivery] = next
	next.expiry = time.AfterFunc(term, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.byKey[delivery] == next {
			delete(l.byKey, delivery)
		}
	})
	return true
}

func (l *leases) holds(delivery store.DeliveryKey, holder string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.byKey[delivery] != nil && l.byKey[delivery].holder == holder
}
