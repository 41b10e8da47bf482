// Package budget shares a replica's memory and CPU fairly among its callers.
//
// An [Owner] may reserve at most twice what would then remain available to it (dynamic thresholds).
// That applies at three levels. The free part of the budget is available to a tenant, what the tenant
// may still reserve is available to each of its Tables, and likewise from a Table to each Caller. So a
// lone caller can use about half of the budget, the owner with the most is refused first, and room is
// left for a new owner.
package budget

import (
	"hash/maphash"
	"runtime"
	"sync"
)

// A reservation of largeReservation or more must leave an eighth of the budget free, so that
// an owner's large calls do not shut out its small ones.
const largeReservation = 256 << 10

// An Owner names the share of a budget that a reservation uses. Table is a group within a tenant: a
// session, a person or a webhook. Unauthenticated callers have no Tenant, and so share what one tenant
// would have.
type Owner struct{ Tenant, Table, Caller string }

// accounts are the hashes of an owner's three levels, which are quicker to look up than strings.
type accounts [3]uint64

var seed = maphash.MakeSeed()

func (o Owner) accounts() accounts {
	return accounts{maphash.String(seed, o.Tenant), maphash.Comparable(seed, [2]string{o.Tenant, o.Table}), maphash.Comparable(seed, o)}
}

// A Budget is a number of bytes, or of any other unit. It is safe for concurrent use.
type Budget struct {
	size int
	cpus *fairSemaphore

	mu    sync.Mutex
	total int
	held  map[uint64]int
}

// New returns a budget with nothing reserved.
func New(size int) *Budget {
	return &Budget{size: size, cpus: newFairSemaphore(max(1, runtime.GOMAXPROCS(0)/2)), held: map[uint64]int{}}
}

// Open returns an empty reservation.
func (b *Budget) Open(owner Owner) *Reservation {
	return &Reservation{budget: b, accounts: owner.accounts()}
}

// Size returns the whole budget.
func (b *Budget) Size() int { return b.size }

// Held returns how much is reserved in all.
func (b *Budget) Held() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.total
}

// fits reports whether an owner may take n more and leave headroom free.
func (b *Budget) fits(owner accounts, n, headroom int) bool {
	left := b.size - headroom - b.total - n
	for _, account := range owner {
		if left = 2*left - b.held[account] - n; left < 0 {
			return false
		}
	}
	return true
}

func (b *Budget) add(owner accounts, n int) {
	if n == 0 {
		return
	}
	b.total += n
	for _, account := range owner {
		if held := b.held[account] + n; held == 0 {
			delete(b.held, account)
		} else {
			b.held[account] = held
		}
	}
}
