package conn

import (
	"sync"
	"time"

	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/admission/limit"
)

// unsentResponses tracks the gRPC responses that wait for the client to open its flow-control window.
type unsentResponses struct {
	mu           sync.Mutex
	reservations map[*budget.Reservation]struct{}
	stall        *time.Timer
	closed       bool
}

// HoldUntilSent keeps a response's reservation until sent is called or the connection closes.
// If responses are waiting and none is sent for a minute, it closes the connection, since
// grpc-go has no other way to drop them.
func (c *Conn) HoldUntilSent(reservation *budget.Reservation) (sent func()) {
	if c == nil {
		return reservation.Release
	}
	const timeout = 2 * limit.Stall
	u := &c.unsent
	u.mu.Lock()
	defer u.mu.Unlock()
	switch {
	case u.closed:
		reservation.Release()
		return func() {}
	case u.reservations == nil:
		u.reservations, u.stall = map[*budget.Reservation]struct{}{}, time.AfterFunc(timeout, func() { _ = c.Close() })
	case len(u.reservations) == 0:
		u.stall.Reset(timeout)
	}
	u.reservations[reservation] = struct{}{}

	return func() {
		reservation.Release()
		u.mu.Lock()
		defer u.mu.Unlock()
		if delete(u.reservations, reservation); len(u.reservations) == 0 {
			u.stall.Stop()
		} else {
			u.stall.Reset(timeout)
		}
	}
}

func (u *unsentResponses) releaseAll() {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.closed = true
	for reservation := range u.reservations {
		reservation.Release()
	}
	clear(u.reservations)
	if u.stall != nil {
		u.stall.Stop()
	}
}
