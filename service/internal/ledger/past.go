package ledger

import (
	"bytes"
	"cmp"
	"context"
	"iter"
	"slices"
	"time"

	"github.com/boonbane/boonbane/engine"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/codec"
)

// OpenHead decodes a head that the store gave.
func DecodeHead(encoded []byte) (*storagev1.Head, error) {
	head := &storagev1.Head{}
	if err := codec.Decode(encoded, head); err != nil {
		return nil, unreadable("head", err)
	}
	return head, nil
}

// ReadKnowing is Read for a caller that has just had the session's head from the store.
func (l *Ledger) ReadKnowing(ctx context.Context, key store.Key, encodedHead []byte) (*Snapshot, error) {
	if cached, ok := l.cache.GetIfPresent(key); ok && bytes.Equal(cached.encodedHead, encodedHead) {
		return cached, nil
	}
	return l.Read(ctx, key)
}

// Birth tells a session from any other that has had its id.
func (s *Snapshot) Birth() uint64 { return s.head.GetBirth() }

// Walk yields a snapshot's entries from one revision to another, both included. It reads
// a little at first, since a caller may stop early. An error ends it.
func (l *Ledger) Walk(ctx context.Context, now *Snapshot, from, to int32) iter.Seq2[*storagev1.Entry, error] {
	return func(yield func(*storagev1.Entry, error) bool) {
		last := min(to, now.Cursor().Revision)
		for after, limit := from-1, 32; after < last; limit = min(2*limit, batchEntries) {
			entries, err := l.Entries(ctx, now, after, min(limit, int(last-after)))
			if err != nil {
				yield(nil, err)
				return
			}
			for _, entry := range entries {
				if !yield(entry, nil) {
					return
				}
			}
			after += int32(len(entries))
		}
	}
}

// Begins reports whether an entry made a session, by creating, copying or importing it.
func Begins(entry *storagev1.Entry) bool {
	return entry.GetRevision() == 1 || entry.GetCommand() == nil
}

// BackTo looks back from a revision for the latest entry that is older than a time, and
// returns that or, if it comes to it first, the entry that made the session.
func (l *Ledger) BackTo(ctx context.Context, now *Snapshot, revision int32, since time.Time) (*storagev1.Entry, error) {
	for limit := 2; ; limit = min(8*limit, batchEntries) {
		entries, err := l.LastEntries(ctx, now, revision, limit)
		if err != nil {
			return nil, err
		}
		for _, entry := range slices.Backward(entries) {
			if Begins(entry) || entry.GetTime().AsTime().Before(since) {
				return entry, nil
			}
		}
		revision -= int32(len(entries))
	}
}

// PartAt returns parts among which one, that has looks for, is as a revision left it.
func (l *Ledger) PartAt(ctx context.Context, now *Snapshot, revision int32, has func(*gamev1.State) bool) (*gamev1.State, error) {
	for later, err := range l.Walk(ctx, now, revision+1, now.Cursor().Revision) {
		if err != nil || has(later.GetBefore()) {
			return later.GetBefore(), err
		}
	}
	return now.State, nil
}

// Began returns a session as it was after the entry that made it.
func (l *Ledger) Began(ctx context.Context, now *Snapshot, entry *storagev1.Entry) (*Snapshot, error) {
	head := &storagev1.Head{Revision: entry.GetRevision(), Token: entry.GetToken(), UndoTarget: entry.GetPreviousUndoTarget()}
	then := &Snapshot{key: now.key, State: entry.GetAfter(), head: head}
	var err error
	if entry.GetRevision() > 1 { // An import's entry has only the part that it changed.
		then.State, err = l.stateAt(ctx, now, entry.GetRevision())
	}
	return then, err
}

// stateAt puts each part back as it was before the first entry to touch it since a revision.
func (l *Ledger) stateAt(ctx context.Context, now *Snapshot, revision int32) (*gamev1.State, error) {
	added, restored := &gamev1.State{}, &gamev1.State{}
	touched := map[string]bool{}
	untouched := func(parts *gamev1.State) []*gamev1.CharacterState {
		return slices.DeleteFunc(slices.Clone(parts.GetCharacters()), func(state *gamev1.CharacterState) bool {
			id := state.GetCharacter().GetId()
			seen := touched[id]
			touched[id] = true
			return seen
		})
	}
	for later, err := range l.Walk(ctx, now, revision+1, now.Cursor().Revision) {
		if err != nil {
			return nil, err
		}
		restored.Settings = cmp.Or(restored.Settings, later.GetBefore().GetSettings())
		restored.Scene = cmp.Or(restored.Scene, later.GetBefore().GetScene())
		restored.Characters = append(restored.Characters, untouched(later.GetBefore())...)
		added.Characters = append(added.Characters, untouched(later.GetAfter())...)
	}
	return engine.Patch(engine.Patch(now.State, added, &gamev1.State{}), &gamev1.State{}, restored), nil
}
