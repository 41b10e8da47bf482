package authn

import (
	"crypto/subtle"
	"strings"

	"github.com/boonbane/boonbane/engine"
	"github.com/boonbane/boonbane/internal/fact"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/access"
	"github.com/boonbane/boonbane/service/internal/fault"
)

// An Invitation is a seat's token that a person presents in order to claim the seat.
type Invitation struct {
	Session        string
	seatID, userID string
	hash           []byte
}

// ParseInvitation reads a token as an invitation to a seat in the caller's own tenant.
func ParseInvitation(c access.Caller, token string) (Invitation, error) {
	named := seatNamedBy(strings.TrimSpace(token)) // A pasted token often has spaces round it.
	if c.Kind != access.Person || named.Tenant != c.Tenant {
		return Invitation{}, NoInvitation()
	}
	return Invitation{Session: named.Session, seatID: named.Seat.GetId(), userID: c.UserID, hash: named.Seat.GetTokenHash()}, nil
}

// Claim returns the invitation's seat as it is once the person has it. Claiming it again changes nothing.
func (i Invitation) Claim(seats map[string]*storagev1.Seat) (*storagev1.Seat, error) {
	seat := seats[i.seatID]
	switch {
	case seat.GetUserId() == i.userID && subtle.ConstantTimeCompare(seat.GetClaimedHash(), i.hash) == 1:
		return seat, nil
	case !seat.GetClaimable() || !access.IsTokenOf(i.hash, seat):
		return nil, NoInvitation()
	case access.SeatOf(i.userID, seats) != nil:
		return nil, fault.Refuse(engine.AlreadyExists, "refusal.alreadySeated", fact.Worded("sessionId", i.Session, ""))
	}
	claimed := seat.CloneVT()
	claimed.UserId, claimed.ClaimedHash = i.userID, i.hash
	claimed.TokenHash, claimed.Claimable, claimed.ExpireTime = nil, false, nil
	return claimed, nil
}

// NoInvitation returns the refusal for a token that cannot be claimed. It is the same whatever the cause.
func NoInvitation() error {
	return fault.Refuse(engine.NotFound, "missing.invitation")
}
