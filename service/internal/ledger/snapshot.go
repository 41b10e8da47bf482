package ledger

import (
	"github.com/boonbane/boonbane/engine"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/fairdice"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/store"
)

// A Snapshot is a session as one write left it.
type Snapshot struct {
	State *gamev1.State
	Seats map[string]*storagev1.Seat

	key          store.Key
	secret       fairdice.Secret
	storedSecret *storagev1.DiceSecret
	summary      *storagev1.Summary
	head         *storagev1.Head
	encodedHead  []byte
	// newEntry is the entry that the snapshot's write adds, until that write is committed.
	newEntry *storagev1.Entry
	// unknownParts counts the stored fields that only a later release can read.
	unknownParts int
	// size is about the encoded size of the state and seats.
	size int
}

// Key returns where the session is stored.
func (s *Snapshot) Key() store.Key { return s.key }

// Size returns about how large it is as protobuf.
func (s *Snapshot) Size() int { return s.size }

// Cursor returns the snapshot's place in the log.
func (s *Snapshot) Cursor() Cursor {
	return Cursor{Revision: s.head.GetRevision(), Token: s.head.GetToken()}
}

// Generation returns the random number that tells this session from any other that has had its id.
func (s *Snapshot) Generation() uint64 { return s.head.GetBirth() }

// AsOf returns a snapshot of the same session at an earlier entry, given its state then. The
// result has no seats or dice secret, and is only for rendering.
func (s *Snapshot) AsOf(entry *storagev1.Entry, state *gamev1.State) *Snapshot {
	head := &storagev1.Head{Revision: entry.GetRevision(), Token: entry.GetToken(), UndoTarget: entry.GetPreviousUndoTarget()}
	return &Snapshot{key: s.key, State: state, head: head}
}

// UndoTarget returns the revision that an undo would take back, or 0.
func (s *Snapshot) UndoTarget() int32 { return s.head.GetUndoTarget() }

// CanUndo refuses an undo if there is nothing to take back.
func (s *Snapshot) CanUndo() error {
	if s.head.GetUndoTarget() == 0 {
		return fault.Refuse(engine.NothingToUndo, "refusal.nothingToUndo")
	}
	return nil
}

func (s *Snapshot) weight() uint32 {
	const overhead = 256 // so that empty sessions count for something
	return uint32(s.size + overhead)
}
