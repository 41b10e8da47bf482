package budget

import (
	"context"
	"errors"
	"math/rand/v2"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/boonbane/boonbane/service/internal/fault"
)

const (
	mebibyte = 1 << 20
	ordinary = 32 << 10
)

// flood takes reservations of one size until it is refused, and returns them.
func flood(b *Budget, owner Owner, size int) (reservations []*Reservation) {
	for {
		reservation := b.Open(owner)
		if reservation.Take(size) != nil {
			return reservations
		}
		reservations = append(reservations, reservation)
	}
}

func TestALoneCallerGetsAboutHalf(t *testing.T) {
	if got := len(flood(New(150), Owner{Tenant: "guild"}, 1)); got != 80 {
		t.Errorf("it took %d of 150, want 80", got)
	}
}

func TestWhoeverHoldsTheMostIsRefusedFirst(t *testing.T) {
	for name, hog := range map[string]func(id string) Owner{
		"callers at its table": func(id string) Owner { return Owner{"guild", "mill", id} },
		"tables of its tenant": func(id string) Owner { return Owner{"guild", id, "seat"} },
		"other tenants":        func(id string) Owner { return Owner{id, "mill", "seat"} },
	} {
		b := New(192 * mebibyte)
		for i := range 20 {
			flood(b, hog(strconv.Itoa(i)), mebibyte)
		}
		if b.Open(hog("0")).Take(mebibyte) == nil {
			t.Errorf("%s: the first of them can take more", name)
		}
		if err := b.Open(Owner{"guild", "mill", "newcomer"}).Take(ordinary); err != nil || b.Held() > 192*mebibyte {
			t.Errorf("%s hold %d bytes, and a newcomer gets %v", name, b.Held(), err)
		}
	}
}

func TestATenantWithManyCallersLeavesAThird(t *testing.T) {
	b := New(192 * mebibyte)
	for i := range 1000 {
		flood(b, Owner{"guild", strconv.Itoa(i), "seat"}, ordinary)
	}
	if b.Held() > 128*mebibyte || b.Open(Owner{Tenant: "club"}).Take(16*mebibyte) != nil {
		t.Errorf("one tenant holds %d bytes, and leaves another no room for a large call", b.Held())
	}
}

func TestLargeCallsLeaveRoomForTheSameOwnersOrdinaryOnes(t *testing.T) {
	b, key := New(192*mebibyte), Owner{Tenant: "guild"}
	flood(b, key, largeReservation)
	if got := len(flood(b, key, ordinary)); got < 400 {
		t.Errorf("there is room for %d ordinary calls", got)
	}
}

func TestAnyOneCallFitsAnIdleBudget(t *testing.T) {
	b := New(64 * mebibyte)
	if reservation := b.Open(Owner{}); reservation.Take(60*mebibyte) != nil || reservation.Take(600*mebibyte) != nil {
		t.Error("it was refused")
	}
	if b.Open(Owner{}).Take(60*mebibyte) == nil {
		t.Error("so does a second")
	}
}

func TestWhatIsGivenBackLeavesNoTrace(t *testing.T) {
	random, b := rand.New(rand.NewPCG(1, 2)), New(64*mebibyte)
	owner := func() Owner { return Owner{strconv.Itoa(random.IntN(3)), "", strconv.Itoa(random.IntN(3))} }
	reservations, marks := []*Reservation{b.Open(owner())}, []func(){func() {}}
	for range 10_000 {
		switch reservation := reservations[random.IntN(len(reservations))]; random.IntN(7) {
		case 0:
			reservations = append(reservations, reservation.Fork())
		case 1:
			_ = reservation.Take(random.IntN(mebibyte))
		case 2:
			reservation.Force(random.IntN(mebibyte))
		case 3:
			reservation.Assign(owner(), nil)
		case 4:
			marks = append(marks, reservation.Mark())
		case 5:
			marks[random.IntN(len(marks))]()
		case 6:
			reservation.Release()
		}
	}
	for _, reservation := range reservations {
		reservation.Release()
	}
	if b.Held() != 0 || len(b.held) != 0 {
		t.Errorf("%d bytes are held, in %v", b.Held(), b.held)
	}
}

func TestAwaitLastsUntilThereIsRoomOrPatienceEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(150)
		reservations := flood(b, Owner{}, 1)
		if err := b.Open(Owner{}).Await(t.Context(), 1, time.Minute); !errors.Is(err, fault.ErrOverloaded) {
			t.Errorf("with no room: %v", err)
		}
		time.AfterFunc(time.Second, reservations[0].Release)
		if err := b.Open(Owner{}).Await(t.Context(), 1, time.Minute); err != nil {
			t.Errorf("with room after a second: %v", err)
		}
	})
}

func TestTenantsTakeTurnsAtHeavyWorkAndOrdinaryWorkWaitsForNobody(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(1)
		b.cpus = newFairSemaphore(1)
		var order []string
		finish := make(chan struct{})
		// Of the clubs, any may share the guild's semaphore, but hardly all.
		for _, tenant := range []string{"guild", "guild", "guild", "guild", "club1", "club2", "club3", "club4"} {
			go func() {
				_ = b.Open(Owner{Tenant: tenant}).Work(context.Background(), Ordinary+1, func() error {
					order = append(order, tenant)
					<-finish
					return nil
				})
			}()
			synctest.Wait()
		}
		if err := b.Open(Owner{Tenant: "guild"}).Work(t.Context(), Ordinary, func() error { return nil }); err != nil || len(order) != 1 {
			t.Errorf("got %v, with %v running", err, order)
		}
		close(finish)
		synctest.Wait()
		if len(order) != 8 || order[1] == "guild" {
			t.Errorf("the order was %v", order)
		}
	})
}
