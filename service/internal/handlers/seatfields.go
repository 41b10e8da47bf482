package handlers

import (
	"cmp"
	"slices"

	"github.com/boonbane/boonbane/engine"
	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	"github.com/boonbane/boonbane/internal/fact"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/ledger"
)

// maxSeatMetadata bounds the metadata of all of a session's seats, which is loaded with it.
const maxSeatMetadata = 2 << 20

// shown returns a seat as the caller may see it.
func (c call) shown(seat *storagev1.Seat) *apiv1.Seat {
	shown := &apiv1.Seat{
		Id: seat.GetId(), Name: seat.GetName(), Role: apiv1.Role(seat.GetRole()), CharacterIds: seat.GetCharacterIds(),
		Metadata: seat.GetMetadata(), Claimable: seat.GetClaimable(), ExpireTime: seat.GetExpireTime(), Language: seat.GetLanguage(),
	}
	if c.SpeaksFor(seat.GetUserId()) {
		shown.UserId = seat.GetUserId()
	}
	return shown
}

// editSeat returns a seat with an edit applied. If paths is empty, every field that is set applies.
func (c call) editSeat(old *storagev1.Seat, edit *apiv1.Seat, paths []string) (*apiv1.Seat, error) {
	seat := c.shown(old)
	shownUser := seat.GetUserId()
	if err := applyMask(seat, edit, paths); err != nil {
		return nil, err
	}
	if id := edit.GetId(); id != "" && id != old.GetId() {
		return nil, fault.RefuseField(engine.InvalidRequest, "id", "a seat's id cannot be changed")
	}
	// A request may repeat the seat's userId if the caller was shown it or could have set it. Any other
	// value is refused even if it is right, so that a caller cannot confirm a guess.
	if user := seat.GetUserId(); user != shownUser && (user != old.GetUserId() || c.MaySeat(user) != nil) {
		return nil, fault.RefuseField(engine.InvalidRequest, "userId", "a seat's person cannot be changed; make another seat")
	}
	return seat, nil
}

// storedSeat validates a seat and returns the stored form that replaces old. Each character id that
// old lacks must exist in the session. That is not checked while the session is parked, since PutSeat
// then wakes it and decides again.
func storedSeat(now *ledger.Snapshot, seat *apiv1.Seat, old *storagev1.Seat) (*storagev1.Seat, error) {
	if err := engine.Validate(seat); err != nil {
		return nil, err
	}
	if err := cmp.Or(checkTokenFields(seat, old.GetUserId() != ""), checkLanguage(seat)); err != nil {
		return nil, err
	}
	for _, id := range seat.GetCharacterIds() {
		if _, ok := engine.CharacterOf(now.State, id); !ok && now.IsWhole() && !slices.Contains(old.GetCharacterIds(), id) {
			return nil, fault.RefuseField(engine.NotFound, "characterIds", "missing.characterId", fact.Quoted("characterId", id))
		}
	}
	size := sizeOf(seat.GetMetadata()) - sizeOf(old.GetMetadata())
	for _, other := range now.Seats {
		size += sizeOf(other.GetMetadata())
	}
	if size > maxSeatMetadata {
		return nil, fault.RefuseField(engine.LimitExceeded, "metadata", "a session's seats may have %s bytes of it in all", fact.Number("limit", maxSeatMetadata))
	}

	stored := old.CloneVT() // with whatever a later release put in it
	stored.Name, stored.Role, stored.CharacterIds = seat.GetName(), int32(seat.GetRole()), seat.GetCharacterIds()
	stored.Metadata, stored.Claimable, stored.ExpireTime = seat.GetMetadata(), seat.GetClaimable(), seat.GetExpireTime()
	stored.Language = seat.GetLanguage()
	return stored, nil
}

func checkTokenFields(seat *apiv1.Seat, isPersons bool) error {
	const noToken = "is for a seat's token, and a person's seat has none"
	switch expiry := seat.GetExpireTime(); {
	case isPersons && seat.GetClaimable():
		return fault.RefuseField(engine.InvalidRequest, "claimable", noToken)
	case isPersons && expiry != nil:
		return fault.RefuseField(engine.InvalidRequest, "expireTime", noToken)
	case expiry != nil && !expiry.IsValid():
		return fault.RefuseField(engine.InvalidRequest, "expireTime", "must be in the years 1 to 9999")
	}
	return nil
}

func sizeOf(metadata map[string]string) (bytes int) {
	for key, value := range metadata {
		bytes += len(key) + len(value)
	}
	return bytes
}
