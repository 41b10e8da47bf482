package conn

import (
	"sync"
	"time"

	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/admission/limit"
)

// unread is the answers that wait in a connection's queue for the client to make room.
type unread struct {
	mu        sync.Mutex
	holds     map[*budget.Reservation]struct{}
	stall     *time.Timer
	abandoned bool
}

// Queue keeps an answer's hold until sent is called or the connection closes. It closes
// a connection that has answers waiting and takes none for a minute, since gRPC has no
// other way to drop them.
func (c *Conn) Queue(reservation *budget.Reservation) (sent func()) {
	if c == nil {
		return reservation.Release
	}
	const patience = 2 * limit.Stall
	u := &c.unread
	u.mu.Lock()
	defer u.mu.Unlock()
	switch {
	case u.abandoned:
		reservation.Release()
		return func() {}
	case u.holds == nil:
		u.holds, u.stall = map[*budget.Reservation]struct{}{}, time.AfterFunc(patience, func() { _ = c.Close() })
	case len(u.holds) == 0:
		u.stall.Reset(patience)
	}
	u.holds[reservation] = struct{}{}

	return func() {
		reservation.Release()
		u.mu.Lock()
		defer u.mu.Unlock()
		if delete(u.holds, reservation); len(u.holds) == 0 {
			u.stall.Stop()
		} else {
			u.stall.Reset(patience)
		}
	}
}

func (u *unread) abandon() {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.abandoned = true
	for reservation := range u.holds {
		reservation.Release()
	}
	clear(u.holds)
	if u.stall != nil {
		u.stall.Stop()
	}
}
