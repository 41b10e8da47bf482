package ledger

import "github.com/boonbane/boonbane/service/internal/store"

// Written describes a write that this replica has made.
type Written struct {
	Key store.Key
	// From and To are the revisions before and after it. They are equal for a change
	// of seats, and From is 0 for a session that was created or imported.
	From, To int32
}

// OnWrite has listen called after each write that is known to have succeeded. Call it
// before the ledger is used. The caller of the write waits, so listen must not block.
func (l *Ledger) OnWrite(listen func(Written)) { l.listeners = append(l.listeners, listen) }

func (l *Ledger) wrote(from int32, now *Snapshot) {
	for _, listen := range l.listeners {
		listen(Written{Key: now.key, From: from, To: now.head.GetRevision()})
	}
}
