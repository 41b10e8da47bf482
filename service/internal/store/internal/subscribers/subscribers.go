// Package subscribers keeps the callbacks of [store.Notifier.Subscribe].
package subscribers

import (
	"sync"

	"github.com/boonbane/boonbane/service/internal/store"
)

// A Set holds callbacks by session. Its zero value is empty, and it is safe for
// concurrent use.
type Set struct {
	mu    sync.RWMutex
	byKey map[store.Key]map[*func(own bool)]struct{}
}

// Add keeps notify until remove is called, which may be more than once.
func (s *Set) Add(key store.Key, notify func(own bool)) (remove func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byKey == nil {
		s.byKey = map[store.Key]map[*func(own bool)]struct{}{}
	}
	if s.byKey[key] == nil {
		s.byKey[key] = map[*func(own bool)]struct{}{}
	}
	s.byKey[key][&notify] = struct{}{}

	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.byKey[key], &notify)
		if len(s.byKey[key]) == 0 {
			delete(s.byKey, key)
		}
	}
}

// Has reports whether the session has a subscriber.
func (s *Set) Has(key store.Key) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return len(s.byKey[key]) > 0
}

// Notify calls the session's callbacks.
func (s *Set) Notify(key store.Key, own bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for notify := range s.byKey[key] {
		(*notify)(own)
	}
}
