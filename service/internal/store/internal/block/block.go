// Package block packs consecutive log entries, and reads a log that is partly packed.
package block

import (
	"fmt"

	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/internal/packed"
)

// A block ends at this many entries, or with the one that brings it to this size.
// Reading one entry unpacks them all.
const (
	MaxEntries = 256
	MaxBytes   = 256 << 10
)

// Pack returns the block that holds entries, and their uncompressed size. It omits their
// request ids, which the receipts keep.
func Pack(entries []store.Entry) (data []byte, size int, err error) {
	block := &storagev1.Block{FirstRevision: entries[0].Revision}
	for _, entry := range entries {
		block.Tokens, block.Entries = append(block.Tokens, entry.Token), append(block.Entries, entry.Data)
		size += len(entry.Data)
	}
	data, err = packed.Pack(block)
	return data, max(size, 1), err
}

// Unpack returns a block's entries from a revision on, which it must hold.
func Unpack(data []byte, from int32) ([]store.Entry, error) {
	block := &storagev1.Block{}
	if err := packed.Unpack(data, block); err != nil {
		return nil, fmt.Errorf("the block with revision %d: %w", from, err)
	}
	skip := int(from) - int(block.GetFirstRevision())
	if skip < 0 || skip >= len(block.GetEntries()) || len(block.GetTokens()) != len(block.GetEntries()) {
		return nil, fmt.Errorf("%w: its log lacks revision %d", store.ErrDamaged, from)
	}
	entries := make([]store.Entry, len(block.GetEntries())-skip)
	for i := range entries {
		entries[i] = store.Entry{Revision: from + int32(i), Token: block.GetTokens()[skip+i], Data: block.GetEntries()[skip+i]}
	}
	return entries, nil
}

// A Reader returns some consecutive entries that start at a revision, and whether they
// came from a block. Those from a block may exceed the bounds.
type Reader func(from int32, maxEntries, maxBytes int) (entries []store.Entry, sealed bool, err error)

// ReadLog implements [store.SessionReader.ReadLog] over the blocks and the entries that follow them.
func ReadLog(read Reader, from int32, maxEntries, maxBytes int) (log [][]byte, err error) {
	for size, sealed := 0, true; sealed && len(log) < maxEntries; {
		var entries []store.Entry
		if entries, sealed, err = read(from+int32(len(log)), maxEntries-len(log), maxBytes-size); err != nil {
			return nil, err
		}
		for _, entry := range entries {
			log = append(log, entry.Data)
			if size += len(entry.Data); size >= maxBytes || len(log) == maxEntries {
				return log, nil
			}
		}
	}
	return log, nil
}
