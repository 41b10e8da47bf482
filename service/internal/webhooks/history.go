package webhooks

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"time"

	"github.com/boonbane/boonbane/engine"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/ledger"
)

// maxReadEntries is the most entries that one read of the log asks for.
const maxReadEntries = 500

// A history is a session's log up to a snapshot. It can rebuild the state at an earlier revision from
// the Before of later entries, which session.created needs for an imported session.
type history struct {
	ledger *ledger.Ledger
	now    *ledger.Snapshot
}

// entries yields the entries from one revision to another, inclusive, and stops after an error.
// Its reads start small and double, since a caller may stop early.
func (h history) entries(ctx context.Context, from, to int32) iter.Seq2[*storagev1.Entry, error] {
	return func(yield func(*storagev1.Entry, error) bool) {
		last := min(to, h.now.Cursor().Revision)
		for after, limit := from-1, 32; after < last; limit = min(2*limit, maxReadEntries) {
			entries, err := h.ledger.Log.Entries(ctx, h.now, after, min(limit, int(last-after)))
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

func (h history) entriesAfter(ctx context.Context, revision int32) iter.Seq2[*storagev1.Entry, error] {
	return h.entries(ctx, revision+1, h.now.Cursor().Revision)
}

// isCreation reports whether an entry created, copied or imported its session.
func isCreation(entry *storagev1.Entry) bool {
	return entry.GetRevision() == 1 || entry.GetCommand() == nil
}

// lastEntryBefore searches backwards from a revision, and returns the first entry that is
// older than a time or is the session's creation.
func (h history) lastEntryBefore(ctx context.Context, revision int32, before time.Time) (*storagev1.Entry, error) {
	for limit := 2; ; limit = min(8*limit, maxReadEntries) {
		entries, err := h.ledger.Log.LastEntries(ctx, h.now, revision, limit)
		if err != nil {
			return nil, err
		}
		for _, entry := range slices.Backward(entries) {
			if isCreation(entry) || entry.GetTime().AsTime().Before(before) {
				return entry, nil
			}
		}
		revision -= int32(len(entries))
	}
}

// atCreation returns the session as it was just after the entry that created it.
func (h history) atCreation(ctx context.Context, entry *storagev1.Entry) (*ledger.Snapshot, error) {
	if entry.GetRevision() == 1 {
		return h.now.AsOf(entry, entry.GetAfter()), nil
	}
	state, err := h.stateAt(ctx, entry.GetRevision()) // An import's entry has only the part that it changed.
	return h.now.AsOf(entry, state), err
}

// stateAt rebuilds the whole state at a revision. Each part comes from the before-image of the
// first later entry that changed it, and parts that were added later are removed.
func (h history) stateAt(ctx context.Context, revision int32) (*gamev1.State, error) {
	added, restored := &gamev1.State{Prepared: &gamev1.PreparedList{}}, &gamev1.State{Prepared: &gamev1.PreparedList{}}
	seenCharacters, seenPrepared := map[string]bool{}, map[string]bool{}
	addFirstSeen := func(to, parts *gamev1.State) {
		to.Characters = appendUnseen(to.Characters, parts.GetCharacters(), seenCharacters,
			func(state *gamev1.CharacterState) string { return state.GetCharacter().GetId() })
		to.Prepared.Entries = appendUnseen(to.Prepared.Entries, parts.GetPrepared().GetEntries(), seenPrepared, (*gamev1.Prepared).GetId)
	}
	for later, err := range h.entriesAfter(ctx, revision) {
		if err != nil {
			return nil, err
		}
		restored.Settings = cmp.Or(restored.Settings, later.GetBefore().GetSettings())
		restored.Scene = cmp.Or(restored.Scene, later.GetBefore().GetScene())
		addFirstSeen(restored, later.GetBefore())
		addFirstSeen(added, later.GetAfter())
	}
	return engine.Patch(engine.Patch(h.now.State, added, &gamev1.State{}), &gamev1.State{}, restored), nil
}

// appendUnseen appends the items whose ids are not in seen, and adds those ids to it.
func appendUnseen[T any](list, items []T, seen map[string]bool, idOf func(T) string) []T {
	for _, item := range items {
		if id := idOf(item); !seen[id] {
			list, seen[id] = append(list, item), true
		}
	}
	return list
}
