package access

import (
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/service/internal/view"
)

// Reader returns the caller as a reader of the log of a session whose current state is now.
func (c Caller) Reader(now *gamev1.State) view.Reader {
	reader := view.Reader{View: c.View(), SeatID: c.Seat.GetId(), State: now}
	if c.IsPlayer() {
		reader.CharacterIDs = c.Seat.GetCharacterIds()
	}
	return reader
}
