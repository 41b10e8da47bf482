package webhooks

import (
	"context"
	"sync"
	"time"
)

const (
	// After failingAfter batches in a row have failed, batches start failingInterval apart,
	// so a dead receiver costs the same however many sessions have events for it.
	failingAfter    = 16
	failingInterval = 100 * time.Millisecond

	// While a receiver is overloaded, requests are spaced by an interval that doubles with each
	// overload response and shrinks by a tenth with each success. About one request in eight is
	// then refused. The throttle ends below minThrottle, or after throttleExpiry with no overload.
	minThrottle, maxThrottle = time.Millisecond, time.Second
	throttleExpiry           = 20 * time.Second
)

// A pacer decides when a webhook's next batch may start on this replica.
type pacer struct {
	// changed tells [pacer.wait] that the next start may have become earlier.
	changed chan struct{}

	mu sync.Mutex
	pace
}

// A pace is a pacer's state for one version of the webhook. An edit resets it.
type pace struct {
	version       int64
	failedBatches int // in a row
	throttle      time.Duration
	lastOverload  time.Time
	pausedUntil   time.Time // from Retry-After
	lastStart     time.Time
}

func (p *pace) throttled() bool { return p.throttle > 0 && time.Since(p.lastOverload) < throttleExpiry }

func (p *pace) interval() (interval time.Duration) {
	if p.throttled() {
		interval = p.throttle
	}
	if p.failedBatches >= failingAfter {
		interval = max(interval, failingInterval)
	}
	return interval
}

// update changes the state under the lock.
func (p *pacer) update(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
	signal(p.changed)
}

func (p *pacer) state() pace {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.pace
}

// wait blocks until a batch may start or ctx ends, and returns the state at that moment.
func (p *pacer) wait(ctx context.Context) pace {
	for {
		now := p.state()
		delay := max(time.Until(now.pausedUntil), now.interval()-time.Since(now.lastStart))
		if delay <= 0 || ctx.Err() != nil {
			return now
		}
		select {
		case <-time.After(delay):
		case <-p.changed:
		case <-ctx.Done():
		}
	}
}

func (p *pacer) started() { p.update(func() { p.lastStart = time.Now() }) }

// refund lets the next batch start at once, after one that made no request.
func (p *pacer) refund() { p.update(func() { p.lastStart = time.Time{} }) }

func (p *pacer) batchFailed() { p.update(func() { p.failedBatches++ }) }

func (p *pacer) setVersion(version int64) {
	p.update(func() {
		if version != p.version {
			p.pace = pace{version: version}
		}
	})
}

// pause stops all requests until a time, unless the webhook has been edited since version.
func (p *pacer) pause(version int64, until time.Time) {
	p.update(func() {
		if version > p.version { // The caller saw the edit before setVersion did.
			p.pace = pace{version: version}
		}
		if version == p.version && until.After(p.pausedUntil) {
			p.pausedUntil = until
		}
	})
}

// observe adjusts the pace to the result of a request. A nil failure is a success.
func (p *pacer) observe(f *failure) {
	if f.pausesWebhook() {
		p.pause(f.version, f.retryAfter)
	}
	p.update(func() {
		if !p.throttled() {
			p.throttle = 0
		}
		switch {
		case f == nil:
			p.failedBatches = 0
			if p.throttle -= p.throttle / 10; p.throttle < minThrottle {
				p.throttle = 0
			}
		case f.isOverload():
			p.throttle, p.lastOverload = min(2*max(p.throttle, minThrottle), maxThrottle), time.Now()
		}
	})
}

// allows reports whether a running batch may make a request now. While requests are throttled, only a
// batch's first is allowed, and only if waited says that the batch waited for the interval.
func (p *pacer) allows(waited bool) bool {
	now := p.state()
	return !time.Now().Before(now.pausedUntil) && (waited || !now.throttled())
}
