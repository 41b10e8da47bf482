package ledger

import (
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
)

// A Cursor is a position in a log. Revisions repeat after a failover, or when a session is deleted and
// created again, so it also has Token, a random number that is stored in the entry.
type Cursor struct {
	Revision int32
	Token    uint64
}

// CursorOf returns the place just after an entry.
func CursorOf(entry *storagev1.Entry) Cursor {
	return Cursor{Revision: entry.GetRevision(), Token: entry.GetToken()}
}
