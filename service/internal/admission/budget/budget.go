// Package budget shares a replica's memory and processors among its callers.
//
// One rule makes the shares: nobody may hold more than twice what is left for them. A
// tenant is left what is free, a table what its tenant may still take, and a caller
// what its table may. So a caller who is alone can use about half of the budget,
// whoever holds the most is refused first, and there is always room for a newcomer.
package budget

import (
	"errors"
	"hash/maphash"
	"runtime"
	"sync"
)

// ErrFull means that there is no room, or none that is this owner's to take.
var ErrFull = errors.New("the replica has no room for the call")

// largeHold is the size from which a hold must leave an eighth of the budget free, so
// that an owner's large calls do not shut out its own ordinary ones.
const largeReservation = 256 << 10

// An Owner is whom something is counted against. Callers who have shown no token
// have no Tenant, and so share what one tenant would have.
type Owner struct{ Tenant, Table, Caller string }

// accounts name an owner's tenant, table and self by hashes, which are quicker to look up.
type accounts [3]uint64

var seed = maphash.MakeSeed()

func (o Owner) accounts() accounts {
	return accounts{maphash.String(seed, o.Tenant), maphash.Comparable(seed, [2]string{o.Tenant, o.Table}), maphash.Comparable(seed, o)}
}

// A Budget is a number of bytes, or of anything else. It is safe for concurrent use.
type Budget struct {
	size    int
	workers *workers

	mu    sync.Mutex
	total int
	held  map[uint64]int
}

// New returns a budget of which nothing is held.
func New(size int) *Budget {
	return &Budget{size: size, workers: newWorkers(max(1, runtime.GOMAXPROCS(0)/2)), held: map[uint64]int{}}
}

// Open returns an empty hold.
func (b *Budget) Open(owner Owner) *Reservation {
	return &Reservation{budget: b, accounts: owner.accounts()}
}

// Size returns how much there is in all.
func (b *Budget) Size() int { return b.size }

// Held returns how much is held in all.
func (b *Budget) Held() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.total
}

// fits reports whether an owner may take n more and leave reserve untouched.
func (b *Budget) fits(owner accounts, n, reserve int) bool {
	left := b.size - reserve - b.total - n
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
