package ledger

import (
	"context"

	"google.golang.org/protobuf/types/known/timestamppb"

	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/store"
)

// Written describes a write that this replica has made.
type Written struct {
	// Before and After are the session on each side of the write. Before has no State if the
	// write created or imported the session, and neither has if the session is parked.
	Before, After *Snapshot
	// Entry is what a command added to the log. It is nil for any other write.
	Entry *storagev1.Entry
}

// Key returns the session's key.
func (w Written) Key() store.Key { return w.After.key }

// From returns the revision before the write, which is 0 for a new session.
func (w Written) From() int32 { return w.Before.head.GetRevision() }

// To returns the revision after the write. It equals From for a change of seats.
func (w Written) To() int32 { return w.After.head.GetRevision() }

// AbandonTime returns when IsAbandoned becomes true of the session, or nil if it never does.
func (w Written) AbandonTime() *timestamppb.Timestamp { return w.After.head.GetAbandonTime() }

// OnWrite registers listen to be called after each write that is known to have succeeded. Call it
// before the ledger is used. The caller of the write waits, so listen must not block.
func (l *Ledger) OnWrite(listen func(Written)) { l.listeners = append(l.listeners, listen) }

func (l *Ledger) wrote(written Written) {
	for _, listen := range l.listeners {
		listen(written)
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
