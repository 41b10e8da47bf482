package budget

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/boonbane/boonbane/internal/sleep"
	"github.com/boonbane/boonbane/service/internal/fault"
)

// A Reservation is the part of a budget that one call or job has. A nil one counts nothing
// and refuses nothing.
type Reservation struct {
	budget   *Budget
	accounts accounts
	meter    Meter
	held     int // guarded by budget.mu
}

type reservationKey struct{}

// NewContext returns a context that carries a reservation.
func NewContext(ctx context.Context, reservation *Reservation) context.Context {
	return context.WithValue(ctx, reservationKey{}, reservation)
}

// From returns the context's reservation, or nil.
func From(ctx context.Context) *Reservation {
	reservation, _ := ctx.Value(reservationKey{}).(*Reservation)
	return reservation
}

// Fork returns an empty reservation with the same owner and no meter, to be released separately.
func (r *Reservation) Fork() *Reservation {
	if r == nil {
		return nil
	}
	return &Reservation{budget: r.budget, accounts: r.accounts}
}

// Assign moves a reservation to another owner, even if that owner's share is used up.
// The meter, unless nil, is asked before each later Work.
func (r *Reservation) Assign(owner Owner, meter Meter) {
	if r == nil {
		return
	}
	r.budget.mu.Lock()
	defer r.budget.mu.Unlock()
	r.budget.add(r.accounts, -r.held)
	r.accounts, r.meter = owner.accounts(), meter
	r.budget.add(r.accounts, r.held)
}

// Take adds n to the reservation, or fails with fault.ErrOverloaded.
func (r *Reservation) Take(n int) error {
	if !r.grow(n, false) {
		return fault.ErrOverloaded
	}
	return nil
}

// Force adds n even if that exceeds the owner's share. The owner's later calls are then refused until
// enough is released.
func (r *Reservation) Force(n int) { r.grow(n, true) }

// Await retries Take for up to maxWait.
func (r *Reservation) Await(ctx context.Context, n int, maxWait time.Duration) error {
	for began := time.Now(); r.Take(n) != nil; {
		if time.Since(began) >= maxWait {
			return fault.ErrOverloaded
		}
		// It polls, because waiting is rare and a queue would have to be ordered by every owner's share.
		if err := sleep.For(ctx, 10*time.Millisecond+rand.N(200*time.Millisecond)); err != nil {
			return err
		}
	}
	return nil
}

func (r *Reservation) grow(n int, force bool) bool {
	if r == nil {
		return true
	}
	b := r.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	// Cap a reservation at what a lone owner may take, so that any call can succeed on an idle replica.
	n = min(n, b.size*3/8-r.held)
	headroom := 0
	if r.held+n >= largeReservation {
		headroom = b.size / 8
	}
	if !force && !b.fits(r.accounts, n, headroom) {
		return false
	}
	b.add(r.accounts, n)
	r.held += n
	return true
}

// Mark notes the reservation's size, and returns a function that shrinks it back to that size. The
// function may be called repeatedly.
func (r *Reservation) Mark() (release func()) {
	if r == nil {
		return func() {}
	}
	r.budget.mu.Lock()
	defer r.budget.mu.Unlock()
	mark := r.held
	return func() { r.shrinkTo(mark) }
}

// Release empties the reservation, which may be used again.
func (r *Reservation) Release() {
	if r != nil {
		r.shrinkTo(0)
	}
}

func (r *Reservation) shrinkTo(n int) {
	r.budget.mu.Lock()
	defer r.budget.mu.Unlock()
	n = min(n, r.held)
	r.budget.add(r.accounts, n-r.held)
	r.held = n
}
