package block

import "github.com/boonbane/boonbane/service/internal/store"

// An Extent is where a log ended at one instant.
type Extent struct {
	// Sealed is the last revision in a block, and Last that of the newest entry. Either may be 0.
	Sealed, Last int32
	// Token is that of the newest entry.
	Token uint64
}

// A Finder returns the block that holds a revision, or the zero Block if that is not sealed.
type Finder func(revision int32) (store.Block, error)

// Dump emits a log up to its extent, while the log may grow and be sealed further. It fails
// with [store.ErrConflict] if the log no longer has the extent's newest entry, which means
// that the session was deleted, replaced or rolled back.
func Dump(extent Extent, find Finder, read Reader, emit func(store.LogChunk) error) error {
	from := int32(1)
	for from <= extent.Sealed {
		found, err := find(from)
		if err != nil {
			return err
		}
		if found.Last < from || found.Last > extent.Sealed {
			return store.ErrConflict
		}
		if err := emit(store.LogChunk{Blocks: []store.Block{Verified(found, from)}}); err != nil {
			return err
		}
		from = found.Last + 1
	}
	for from <= extent.Last {
		entries, _, err := read(from, MaxEntries, MaxBytes)
		if err != nil {
			return err
		}
		entries = entries[:min(len(entries), int(extent.Last-from)+1)]
		from += int32(len(entries))
		if len(entries) == 0 || from > extent.Last && entries[len(entries)-1].Token != extent.Token {
			return store.ErrConflict
		}
		if err := emit(store.LogChunk{Entries: entries}); err != nil {
			return err
		}
	}
	return nil
}

// Verified returns b with Damaged set unless it holds every revision from first to b.Last.
func Verified(b store.Block, first int32) store.Block {
	entries, err := Unpack(b.Data, first)
	b.Damaged = err != nil || entries[len(entries)-1].Revision != b.Last
	return b
}
