package signin

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/go-jose/go-jose/v4"
)

const (
	// Keys are fetched again after refreshAge, so a withdrawn key stops working by then.
	// While the issuer is down, cached keys are used until maxAge.
	refreshAge, maxAge = 5 * time.Minute, 24 * time.Hour
	// A token that matches no cached key causes a fetch, and anyone can send one. So fetches
	// are at least fetchInterval apart, or retryInterval after a failure.
	fetchInterval, retryInterval = 10 * time.Second, 2 * time.Second
)

// An issuer caches one provider's keys.
type issuer struct {
	url    string
	client *http.Client

	mu       sync.Mutex
	known    keySet
	fetching chan struct{} // closed when the current fetch ends; nil if there is none
}

type keySet struct {
	keys           []jose.JSONWebKey
	fetched, tried time.Time
	// failure is the error of the last fetch, as a refusal, or nil.
	failure error
}

func (i *issuer) verify(ctx context.Context, token *jose.JSONWebSignature) ([]byte, error) {
	known := i.keySet()
	if time.Since(known.fetched) > refreshAge && known.failure != nil {
		i.refresh() // In the background: the issuer is down, so try the cached keys without waiting.
	}
	if time.Since(known.fetched) <= refreshAge || known.failure != nil {
		if payload, _ := known.verify(token); payload != nil {
			return payload, nil
		}
	}

	if done := i.refresh(); done != nil {
		select {
		case <-done:
		case <-ctx.Done():
			return nil, unavailable("no answer came in time")
		}
	}
	known = i.keySet()
	switch payload, hasKey := known.verify(token); {
	case payload != nil:
		return payload, nil
	case !hasKey && known.failure != nil:
		return nil, known.failure
	default:
		return nil, Untrusted()
	}
}

// verify returns a token's payload if a key verifies it, and whether any key has the token's id.
func (s keySet) verify(token *jose.JSONWebSignature) (payload []byte, hasKey bool) {
	if time.Since(s.fetched) > maxAge {
		return nil, false
	}
	header := token.Signatures[0].Header
	for _, key := range s.keys {
		if header.KeyID != "" && header.KeyID != key.KeyID {
			continue
		}
		hasKey = true
		if payload := verifyWith(key, token); payload != nil {
			return payload, true
		}
	}
	return nil, hasKey
}

func (i *issuer) keySet() keySet {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.known
}

// refresh starts a fetch unless one is running, and returns a channel that closes when it
// ends. It returns nil if the last fetch was too recent.
func (i *issuer) refresh() <-chan struct{} {
	i.mu.Lock()
	defer i.mu.Unlock()
	interval := fetchInterval
	if i.known.failure != nil {
		interval = retryInterval
	}
	if i.fetching == nil && time.Since(i.known.tried) >= interval {
		i.fetching = make(chan struct{})
		go i.fetch()
	}
	return i.fetching
}

// fetch does not use a caller's context, since other callers wait for the same result.
func (i *issuer) fetch() {
	keys, err := fetchKeys(context.Background(), i.client, i.url)
	i.mu.Lock()
	defer i.mu.Unlock()
	i.known.tried, i.known.failure = time.Now(), err
	if err == nil {
		i.known.keys, i.known.fetched = keys, i.known.tried
	}
	close(i.fetching)
	i.fetching = nil
}
