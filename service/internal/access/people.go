package access

import (
	"cmp"
	"crypto/subtle"
	"strings"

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

// SpeaksFor reports whether the caller may know and act on all that is a person's.
func (c Caller) SpeaksFor(userID string) bool {
	return c.Kind == Key || c.Kind == Person && c.UserID == userID
}

// MaySpeakFor checks the userId of a request that is about a person.
func (c Caller) MaySpeakFor(userID string) error {
	if !c.SpeaksFor(userID) {
		return denied("You can do that only for yourself.")
	}
	return checkUserID(userID)
}

// MaySeat checks that the caller may give a seat to a person. A guest's id is known only
// to those whom the guest has told, but another's can be guessed.
func (c Caller) MaySeat(userID string) error {
	if err := checkUserID(userID); err != nil || c.Kind == Key || IsGuestID(userID) {
		return err
	}
	return denied("A director can seat only a guest directly. Send anyone else an invitation.")
}

func checkUserID(id string) error {
	if !IsUserID(id) {
		return fault.RefuseField(engine.InvalidRequest, "userId", "must be 1 to %s printable characters", fact.Number("limit", maxUserIDLength))
	}
	return nil
}

// MayRemove checks that a caller, as ResolveSeat gave it, may delete one of the seats.
func (c Caller) MayRemove(seatID string, seats map[string]*storagev1.Seat) error {
	if leaving := c.Kind == Person && c.Seat.GetId() == seatID; !leaving {
		return c.mayDirect()
	}
	if !c.isAmong(directors) {
		return nil
	}
	for id, seat := range seats {
		if id != seatID && apiv1.Role(seat.GetRole()) == apiv1.Role_ROLE_DIRECTOR && TimeLeft(seat) > 0 {
			return nil
		}
	}
	return fault.Refuse(fault.LastDirector, "You are this game's only director. Make someone else one before you leave, or delete the game.")
}

// MayCreate checks that the caller may add a session to its tenant.
func (c Caller) MayCreate(tenant *tenants.Tenant) error {
	if c.Kind == Key || c.Kind == Person && tenant.Settings().GetUsersCreateSessions() {
		return nil
	}
	return denied("You cannot start a game here. Ask for an invitation to one.")
}

// MayCopy checks that a caller, as ResolveSeat gave it, may copy the session.
func (c Caller) MayCopy(tenant *tenants.Tenant) error {
	return cmp.Or(c.mayDirect(), c.MayCreate(tenant))
}

func (c Caller) mayDirect() error {
	if c.isAmong(directors) {
		return nil
	}
	return c.outranked()
}

// An Invitation is a seat's token in a person's hands.
type Invitation struct {
	Session        string
	seatID, userID string
	hash           []byte
}

// Holding reads a token as an invitation to the caller's own tenant.
func (c Caller) Holding(token string) (Invitation, error) {
	named := seatNamedBy(strings.TrimSpace(token)) // People paste it.
	if c.Kind != Person || named.Tenant != c.Tenant {
		return Invitation{}, NoInvitation()
	}
	return Invitation{Session: named.Session, seatID: named.Seat.GetId(), userID: c.UserID, hash: named.Seat.GetTokenHash()}, nil
}

// Claim returns the invitation's seat as its holder's own, which it may be already.
func (i Invitation) Claim(seats map[string]*storagev1.Seat) (*storagev1.Seat, error) {
	seat := seats[i.seatID]
	switch {
	case seat.GetUserId() == i.userID && subtle.ConstantTimeCompare(seat.GetClaimedHash(), i.hash) == 1:
		return seat, nil
	case !seat.GetClaimable() || !opens(i.hash, seat):
		return nil, NoInvitation()
	case SeatOf(i.userID, seats) != nil:
		return nil, fault.Refuse(engine.AlreadyExists, "You already have a seat in this game, so the invitation is still good for someone else.%s",
			fact.Worded("sessionId", i.Session, ""))
	}
	claimed := seat.CloneVT()
	claimed.UserId, claimed.ClaimedHash = i.userID, i.hash
	claimed.TokenHash, claimed.Claimable, claimed.ExpireTime = nil, false, nil
	return claimed, nil
}

// NoInvitation is the one answer for every token that cannot be claimed.
func NoInvitation() error {
	return fault.Refuse(engine.NotFound, "This invitation is not valid. It may have been used, withdrawn or have expired. Ask for another.")
}
