package redisstore

import (
	"context"
	"encoding/binary"
	"strconv"

	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/internal/block"
)

// A logRange is what one call reads of a log: either a block or unsealed entries.
type logRange struct {
	block []byte
	// last is the block's last revision.
	last    int32
	entries []store.Entry
}

// ReadLog implements [store.SessionReader].
func (s *Store) ReadLog(ctx context.Context, key store.Key, from int32, maxEntries, maxBytes int) (data [][]byte, err error) {
	log := s.logOf(key)
	err = s.withWake(ctx, key, func(ctx context.Context) error {
		data, err = block.ReadLog(func(from int32, maxEntries, maxBytes int) ([]store.Entry, bool, error) {
			return log.read(ctx, from, maxEntries, maxBytes)
		}, from, maxEntries, maxBytes)
		return err
	})
	return data, err
}

// A logReader reads one session's log.
type logReader struct {
	store *Store
	key   store.Key
	// hasBlocks is set once the blocks key is known to exist, and only then is it passed to
	// the script. While a slot migrates, a Cluster refuses a script that names a missing key.
	hasBlocks bool
}

func (s *Store) logOf(key store.Key) *logReader { return &logReader{store: s, key: key} }

// read is a [block.Reader].
func (r *logReader) read(ctx context.Context, from int32, maxEntries, maxBytes int) ([]store.Entry, bool, error) {
	found, err := r.rangeAt(ctx, from, maxEntries, maxBytes)
	if err != nil || found.block == nil {
		return found.entries, false, err
	}
	entries, err := block.Unpack(found.block, from)
	return entries, true, err
}

func (r *logReader) rangeAt(ctx context.Context, from int32, maxEntries, maxBytes int) (logRange, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	keys := []string{stateKey(r.key), logKey(r.key)}
	if r.hasBlocks {
		keys = append(keys, blocksKey(r.key))
	}
	reply, err := readLogScript.RunRO(ctx, r.store.client, keys, from, maxEntries, maxBytes).Slice()
	if err != nil {
		return logRange{}, classify(err)
	}
	switch kind, rest := reply[0], reply[1:]; {
	case kind == int64(parked):
		return logRange{}, errNeedsWake
	case kind == int64(foundEntries):
		entries := make([]store.Entry, len(rest)/2)
		for i := range entries {
			entries[i] = store.Entry{Revision: from + int32(i), Token: binary.BigEndian.Uint64(bytesOf(rest[2*i])), Data: bytesOf(rest[2*i+1])}
		}
		return logRange{entries: entries}, nil
	case !r.hasBlocks:
		r.hasBlocks = true
		return r.rangeAt(ctx, from, maxEntries, maxBytes)
	default:
		return logRange{last: int32(numberOf(rest[0])), block: bytesOf(rest[1])}, nil
	}
}

// sealedEntryIs reports whether the sealed entry at entry's revision has entry's token.
func (s *Store) sealedEntryIs(ctx context.Context, key store.Key, entry store.Entry) (bool, error) {
	log := s.logOf(key)
	log.hasBlocks = true
	entries, _, err := log.read(ctx, entry.Revision, 1, 1)
	return len(entries) > 0 && entries[0].Token == entry.Token, err
}

// numberOf returns the number in a reply, or 0.
func numberOf(value any) int64 {
	text, _ := value.(string)
	number, _ := strconv.ParseInt(text, 10, 64)
	return number
}
