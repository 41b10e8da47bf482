package authn

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"strings"

	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/internal/ids"
	"github.com/boonbane/boonbane/service/internal/access"
)

// A seat's token says where its hash is kept: seat.TENANT.SESSION.SEAT.SECRET.
const seatTokenPrefix = "seat"

// NewSeatToken returns a token for a seat, and the hash to store.
func NewSeatToken(tenant, session, seat string) (token string, hash []byte) {
	token = strings.Join([]string{seatTokenPrefix, tenant, session, seat, rand.Text()}, ".")
	return token, hashToken(token)
}

// SeatTokens parses a seat's token without verifying it. The caller has no role, and so no
// rights, until [access.Caller.ResolveSeat] has checked the hash against the stored seat.
type SeatTokens struct{}

// Authenticate implements Authenticator.
func (SeatTokens) Authenticate(_ context.Context, token string) (access.Caller, error) {
	return seatNamedBy(token), nil
}

func seatNamedBy(token string) access.Caller {
	parts := strings.SplitN(token, ".", 5)
	if len(parts) != 5 || parts[0] != seatTokenPrefix || !ids.Valid(parts[1]) || !ids.Valid(parts[2]) {
		return access.Caller{}
	}
	return access.Caller{Kind: access.Seat, Tenant: parts[1], Session: parts[2], Seat: &storagev1.Seat{Id: parts[3], TokenHash: hashToken(token)}}
}

func hashToken(token string) []byte {
	hash := sha256.Sum256([]byte(token))
	return hash[:]
}
