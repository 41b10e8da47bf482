package admission

import (
	"hash/maphash"
	"maps"
	"sync"
	"time"
)

// tokenBuckets is a set of token buckets that can go below zero, for costs that are known only
// afterwards. As in GCRA, a bucket is stored as the time when it will be full, and a full one is dropped.
type tokenBuckets struct {
	burst  int64
	refill time.Duration // from empty to full

	mu      sync.Mutex
	fullAt  map[uint64]time.Time // by the hash of a bucketKey, which is quicker to look up
	sweepAt int
}

// A bucketKey names a seat or a person.
type bucketKey struct{ tenant, session, seat, user string }

var seed = maphash.MakeSeed()

func newTokenBuckets(burst int64, refill time.Duration) *tokenBuckets {
	return &tokenBuckets{burst: burst, refill: refill, fullAt: map[uint64]time.Time{}}
}

func (b *tokenBuckets) timeFor(amount int64) time.Duration {
	const longest = 1000 * time.Hour // well short of an overflow
	return time.Duration(min(float64(b.refill)*float64(amount)/float64(b.burst), float64(longest)))
}

// spend takes an amount from a bucket that has at least need, which may be below zero.
// Otherwise it returns how long it will be until the bucket has that.
func (b *tokenBuckets) spend(key bucketKey, need, amount int64) (wait time.Duration) {
	b.update(key, func(untilFull time.Duration) time.Duration {
		if wait = max(0, untilFull+b.timeFor(need)-b.refill); wait > 0 {
			return untilFull
		}
		return untilFull + b.timeFor(amount)
	})
	return wait
}

// charge takes an amount whatever is left, or gives it back if it is negative. It
// returns how long the bucket will stay below zero.
func (b *tokenBuckets) charge(key bucketKey, amount int64) time.Duration {
	return b.update(key, func(untilFull time.Duration) time.Duration { return max(0, untilFull+b.timeFor(amount)) }) - b.refill
}

// update changes how long it will be until a bucket is full, and returns that.
func (b *tokenBuckets) update(key bucketKey, change func(untilFull time.Duration) time.Duration) time.Duration {
	hash := maphash.Comparable(seed, key)
	b.mu.Lock()
	defer b.mu.Unlock()
	now := time.Now()
	if len(b.fullAt) >= b.sweepAt {
		maps.DeleteFunc(b.fullAt, func(_ uint64, full time.Time) bool { return full.Before(now) })
		b.sweepAt = 2*len(b.fullAt) + 100
	}
	var untilFull time.Duration
	if full := b.fullAt[hash]; full.After(now) {
		untilFull = full.Sub(now)
	}
	untilFull = change(untilFull)
	b.fullAt[hash] = now.Add(untilFull)
	return untilFull
}
