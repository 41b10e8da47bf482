package budget

import (
	"context"
	"math/rand/v2"
	"time"
)

// A Hold is the part of a budget that one call or job has. A nil Hold counts nothing
// and refuses nothing.
type Reservation struct {
	budget   *Budget
	accounts accounts
	meter    Meter
	held     int // guarded by budget.mu
}

type reservationKey struct{}

// NewContext returns a context that carries a hold to whatever allocates for it.
func NewContext(ctx context.Context, reservation *Reservation) context.Context {
	return context.WithValue(ctx, reservationKey{}, reservation)
}

// From returns the context's hold, or nil.
func From(ctx context.Context) *Reservation {
	reservation, _ := ctx.Value(reservationKey{}).(*Reservation)
	return reservation
}

// Another returns an empty hold with the same owner, for what has a life of its own.
func (h *Reservation) Fork() *Reservation {
	if h == nil {
		return nil
	}
	return &Reservation{budget: h.budget, accounts: h.accounts}
}

// Assign moves a hold to the owner that its caller has turned out to be, whether or
// not there is room. The meter, unless nil, hears of all its later Work.
func (h *Reservation) Assign(owner Owner, meter Meter) {
	if h == nil {
		return
	}
	h.budget.mu.Lock()
	defer h.budget.mu.Unlock()
	h.budget.add(h.accounts, -h.held)
	h.accounts, h.meter = owner.accounts(), meter
	h.budget.add(h.accounts, h.held)
}

// Take adds n to the hold, or fails with ErrFull.
func (h *Reservation) Take(n int) error {
	if !h.grow(n, false) {
		return ErrFull
	}
	return nil
}

// Force adds what can no longer be refused. Its owner's later calls pay for it.
func (h *Reservation) Force(n int) { h.grow(n, true) }

// Await is Take, tried again and again for as long as patience lasts.
func (h *Reservation) Await(ctx context.Context, n int, patience time.Duration) error {
	for began := time.Now(); h.Take(n) != nil; {
		if time.Since(began) >= patience {
			return ErrFull
		}
		// Waiting is rare, and a queue would have to be sorted by everyone's share.
		select {
		case <-time.After(10*time.Millisecond + rand.N(200*time.Millisecond)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

func (h *Reservation) grow(n int, force bool) bool {
	if h == nil {
		return true
	}
	b := h.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	// No hold counts for more than a lone owner may take, or no retry would ever serve it.
	n = min(n, b.size*3/8-h.held)
	reserve := 0
	if h.held+n >= largeReservation {
		reserve = b.size / 8
	}
	if !force && !b.fits(h.accounts, n, reserve) {
		return false
	}
	b.add(h.accounts, n)
	h.held += n
	return true
}

// Mark returns a function that gives back all that has been taken since, each time it is called.
func (h *Reservation) Mark() (release func()) {
	if h == nil {
		return func() {}
	}
	h.budget.mu.Lock()
	defer h.budget.mu.Unlock()
	mark := h.held
	return func() { h.shrinkTo(mark) }
}

// Release gives back all of the hold, which may be used again.
func (h *Reservation) Release() {
	if h != nil {
		h.shrinkTo(0)
	}
}

func (h *Reservation) shrinkTo(n int) {
	h.budget.mu.Lock()
	defer h.budget.mu.Unlock()
	n = min(n, h.held)
	h.budget.add(h.accounts, n-h.held)
	h.held = n
}
