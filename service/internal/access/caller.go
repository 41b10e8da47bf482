// Package access is authorisation: which RPCs a caller may make, and which seats it may change. It
// denies whatever the protos do not mark as allowed. Package permit checks a player's commands.
package access

import (
	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	"github.com/boonbane/boonbane/internal/fact"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/tenants"
	"github.com/boonbane/boonbane/service/internal/view"
)

// A Kind is what a caller's token stands for.
type Kind int

const (
	// Nobody is the zero value, and may do nothing.
	Nobody Kind = iota
	// Key has full control of one tenant's sessions.
	Key
	// Seat has the rights of its role in one session.
	Seat
	// Person is one user of a tenant: signed in, relayed, or a guest. In a session they
	// have the rights of their seat there, once ResolveSeat has found it.
	Person
	// Admin manages tenants, and belongs to none.
	Admin
	// Anonymous makes a call that takes no token.
	Anonymous
)

// A Caller is who makes a call.
type Caller struct {
	Kind   Kind
	Tenant string
	// Session and Seat are set for a caller who has a seat.
	Session string
	Seat    *storagev1.Seat
	// UserID is set for a person.
	UserID string
	// Grant is set if the token can expire, or its tenant can revoke it.
	Grant *tenants.Grant
	// Relayed means that a relay key named the person.
	Relayed bool
	// Keyless means that the call has no token, and the server has no keys.
	Keyless bool
}

// View returns what the caller sees of a session.
func (c Caller) View() view.View {
	if c.IsDirector() {
		return view.Director
	}
	return view.Players
}

// ResolveSeat returns the caller with Seat set to its current seat among seats, and fails if it has
// none. A key is returned unchanged. Call it for each new snapshot, since a seat can be edited or
// deleted at any moment.
func (c Caller) ResolveSeat(seats map[string]*storagev1.Seat) (Caller, error) {
	switch c.Kind {
	case Key:
		return c, nil
	case Seat:
		if seat, ok := seats[c.Seat.GetId()]; ok && IsTokenOf(c.Seat.GetTokenHash(), seat) {
			c.Seat = seat
			return c, nil
		}
	case Person:
		if c.Seat = SeatOf(c.UserID, seats); c.Seat == nil {
			return Caller{}, fault.NoSession()
		}
		return c, nil
	}
	return Caller{}, BadToken()
}

// IsDirector reports whether the caller has a director's rights: a key, or a director's seat.
func (c Caller) IsDirector() bool { return c.hasRank(directors) }

// IsPlayer reports whether the caller has at least a player's rights.
func (c Caller) IsPlayer() bool { return c.hasRank(players) }

// A rank orders the roles: each may do all that those below it may.
type rank int

const (
	outsiders rank = iota
	spectators
	players
	directors
)

var rankOf = map[apiv1.Role]rank{
	apiv1.Role_ROLE_SPECTATOR: spectators,
	apiv1.Role_ROLE_PLAYER:    players,
	apiv1.Role_ROLE_DIRECTOR:  directors,
}

func (c Caller) hasRank(least rank) bool {
	switch c.Kind {
	case Key:
		return true
	case Seat, Person:
		return rankOf[apiv1.Role(c.Seat.GetRole())] >= least
	default:
		return false
	}
}

// Denied returns a PERMISSION_DENIED refusal.
func Denied(sentence fact.Sentence, facts ...fact.Fact) error {
	return fault.Refuse(fault.PermissionDenied, sentence, facts...)
}

// BadToken returns the refusal for an invalid token. It is the same whether the token is unknown,
// expired or revoked.
func BadToken() error {
	return fault.Refuse(fault.Unauthenticated, "The token is not a key that is in use, the token of a seat that still exists, or a JWT that is signed with RSA, ECDSA or Ed25519.")
}
