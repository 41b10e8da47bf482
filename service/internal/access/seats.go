package access

import (
	"cmp"
	"crypto/subtle"
	"math"
	"time"

	"github.com/boonbane/boonbane/engine"
	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	"github.com/boonbane/boonbane/internal/fact"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/tenants"
)

// SeatOf returns a person's seat, or nil.
func SeatOf(userID string, seats map[string]*storagev1.Seat) *storagev1.Seat {
	for _, seat := range seats {
		if userID != "" && seat.GetUserId() == userID {
			return seat
		}
	}
	return nil
}

// SpeaksFor reports whether the caller may read and change a person's data: it is that person, or a key.
func (c Caller) SpeaksFor(userID string) bool {
	return c.Kind == Key || c.Kind == Person && c.UserID == userID
}

// MaySpeakFor checks the userId of a request that is about a person.
func (c Caller) MaySpeakFor(userID string) error {
	if !c.SpeaksFor(userID) {
		return Denied("denied.notYourself")
	}
	return checkUserID(userID)
}

// MaySeat checks that the caller may give a seat to a person without an invitation. A key may seat
// anyone. Other callers may seat only a guest: a guest's id is random, so the guest must have shared
// it, while other ids can be guessed.
func (c Caller) MaySeat(userID string) error {
	if err := checkUserID(userID); err != nil || c.Kind == Key || IsGuestID(userID) {
		return err
	}
	return Denied("denied.seatOnlyGuests")
}

func checkUserID(id string) error {
	if !IsUserID(id) {
		return fault.RefuseField(engine.InvalidRequest, "userId", "must be 1 to %s printable characters", fact.Number("limit", MaxUserIDLength))
	}
	return nil
}

// MayRemove checks that a caller, as ResolveSeat gave it, may delete a seat. A person may delete their own.
func (c Caller) MayRemove(seatID string) error {
	if c.Kind == Person && c.Seat.GetId() == seatID {
		return nil
	}
	return c.mayDirect()
}

// CheckLastDirector refuses a change by which the caller, as ResolveSeat gave it, would stop being
// a session's only director. next replaces one of the seats, and is nil if that is deleted.
// A seat's token is exempt in a session that a key created, since the key still directs it.
func (c Caller) CheckLastDirector(seatID string, next *storagev1.Seat, seats map[string]*storagev1.Seat, createdByPerson bool) error {
	if c.Seat.GetId() != seatID || !directs(c.Seat) || c.Kind != Person && !createdByPerson {
		return nil
	}
	if directs(next) && !expiresSooner(next, c.Seat) {
		return nil
	}
	for id, seat := range seats {
		if id != seatID && directs(seat) {
			return nil
		}
	}
	return fault.Refuse(fault.LastDirector, "refusal.lastDirector")
}

func directs(seat *storagev1.Seat) bool {
	return apiv1.Role(seat.GetRole()) == apiv1.Role_ROLE_DIRECTOR && TimeLeft(seat) > 0
}

func expiresSooner(a, b *storagev1.Seat) bool {
	return a.GetExpireTime() != nil && (b.GetExpireTime() == nil || a.GetExpireTime().AsTime().Before(b.GetExpireTime().AsTime()))
}

// Outranks reports whether a's role has more rights than b's.
func Outranks(a, b *storagev1.Seat) bool {
	return rankOf[apiv1.Role(a.GetRole())] > rankOf[apiv1.Role(b.GetRole())]
}

// MayCreate checks that the caller may add a session to its tenant.
func (c Caller) MayCreate(tenant *tenants.Tenant) error {
	if c.Kind == Key || c.Kind == Person && tenant.Settings().GetUsersCreateSessions() {
		return nil
	}
	return Denied("denied.createGame")
}

// MayCopy checks that a caller, as ResolveSeat gave it, may copy the session.
func (c Caller) MayCopy(tenant *tenants.Tenant) error {
	return cmp.Or(c.mayDirect(), c.MayCreate(tenant))
}

func (c Caller) mayDirect() error {
	if c.IsDirector() {
		return nil
	}
	return c.DeniedByRole()
}

// IsTokenOf reports whether hash is that of a seat's token, and the token has not expired.
func IsTokenOf(hash []byte, seat *storagev1.Seat) bool {
	return subtle.ConstantTimeCompare(seat.GetTokenHash(), hash) == 1 && TimeLeft(seat) > 0
}

// TimeLeft returns how long a seat's token stays valid, or the longest duration if it never expires.
func TimeLeft(seat *storagev1.Seat) time.Duration {
	if seat.GetExpireTime() == nil {
		return math.MaxInt64
	}
	return time.Until(seat.GetExpireTime().AsTime())
}
