package access

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"math"
	"strings"
	"time"

	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/internal/ids"
)

// A seat's token says where its hash is kept: seat.TENANT.SESSION.SEAT.SECRET.
const seatTokenPrefix = "seat"

// NewSeatToken returns a token for a seat, and the hash to store.
func NewSeatToken(tenant, session, seat string) (token string, hash []byte) {
	token = strings.Join([]string{seatTokenPrefix, tenant, session, seat, rand.Text()}, ".")
	return token, hashToken(token)
}

// SeatTokens gives the seat that a token claims to be. That has no role, and so no
// rights, until ResolveSeat has found it.
type SeatTokens struct{}

// Authenticate implements Authenticator.
func (SeatTokens) Authenticate(_ context.Context, token string) (Caller, error) {
	return seatNamedBy(token), nil
}

func seatNamedBy(token string) Caller {
	parts := strings.SplitN(token, ".", 5)
	if len(parts) != 5 || parts[0] != seatTokenPrefix || !ids.Valid(parts[1]) || !ids.Valid(parts[2]) {
		return Caller{}
	}
	return Caller{Kind: Seat, Tenant: parts[1], Session: parts[2], Seat: &storagev1.Seat{Id: parts[3], TokenHash: hashToken(token)}}
}

// opens reports whether the token with this hash is a seat's, and still good.
func opens(hash []byte, seat *storagev1.Seat) bool {
	return subtle.ConstantTimeCompare(seat.GetTokenHash(), hash) == 1 && TimeLeft(seat) > 0
}

// TimeLeft returns how long a seat's token will be good for, which may be for ever.
func TimeLeft(seat *storagev1.Seat) time.Duration {
	if seat.GetExpireTime() == nil {
		return math.MaxInt64
	}
	return time.Until(seat.GetExpireTime().AsTime())
}

func hashToken(token string) []byte {
	hash := sha256.Sum256([]byte(token))
	return hash[:]
}
