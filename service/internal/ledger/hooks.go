package ledger

import (
	"context"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/boonbane/boonbane/service/internal/store"
)

// Written describes a write that this replica has made.
type Written struct {
	Key store.Key
	// From and To are the revisions before and after it. They are equal for a change
	// of seats, and From is 0 for a session that was created or imported.
	From, To int32
	// AbandonTime, unless nil, is when IsAbandoned becomes true of the session.
	AbandonTime *timestamppb.Timestamp
}

// OnWrite has listen called after each write that is known to have succeeded. Call it
// before the ledger is used. The caller of the write waits, so listen must not block.
func (l *Ledger) OnWrite(listen func(Written)) { l.listeners = append(l.listeners, listen) }

func (l *Ledger) wrote(from int32, now *Snapshot) {
	for _, listen := range l.listeners {
		listen(Written{Key: now.key, From: from, To: now.head.GetRevision(), AbandonTime: now.head.GetAbandonTime()})
	}
}

// An IndexHook wraps each write that may change a session's seats or creator, to keep an index
// outside the session up to date. It calls commit at most once, and returns its error. before
// may be nil for a new session, and after is nil for a deleted one.
type IndexHook func(ctx context.Context, key store.Key, before, after *Snapshot, commit func() error) error

func noIndexHook(_ context.Context, _ store.Key, _, _ *Snapshot, commit func() error) error {
	return commit()
}

// SetIndexHook must be called before the ledger is used, if at all.
func (l *Ledger) SetIndexHook(hook IndexHook) { l.indexHook = hook }

// A DeleteHook is told of each deletion, since no log is left to record one.
type DeleteHook interface {
	// Deleting returns the webhooks that must be told. An error stops the deletion.
	Deleting(ctx context.Context, key store.Key) (webhooks []string, err error)
	// Deleted follows a deletion that is known to have succeeded. It must not block.
	Deleted(key store.Key)
}

type noDeleteHook struct{}

func (noDeleteHook) Deleting(context.Context, store.Key) ([]string, error) { return nil, nil }
func (noDeleteHook) Deleted(store.Key)                                     {}

// SetDeleteHook must be called before the ledger is used, if at all.
func (l *Ledger) SetDeleteHook(hook DeleteHook) { l.deleteHook = hook }
