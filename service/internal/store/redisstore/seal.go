package redisstore

import (
	"context"
	_ "embed"
	"encoding/binary"
	"errors"
	"strconv"

	"github.com/redis/go-redis/v9"

	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/internal/block"
)

var (
	//go:embed lua/seal.lua
	sealSource string
	sealScript = evenIfFull(sealSource)
)

// Seal implements [store.Sealer].
func (s *Store) Seal(ctx context.Context, key store.Key, through int32) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()

	pipeline := s.client.Pipeline()
	field := pipeline.HGet(ctx, stateKey(key), sealedField)
	// MEMORY USAGE samples the stream's first nodes, so it is an upper bound for the next block.
	usage := pipeline.MemoryUsage(ctx, logKey(key), block.MaxEntries)
	_, _ = pipeline.Exec(ctx) // Each reply has its own error.
	if err := field.Err(); err != nil && !errors.Is(err, redis.Nil) {
		return 0, classify(err)
	}
	sealed := int32(numberOf(field.Val()))
	if sealed >= through {
		return 0, nil
	}
	isSmall := usage.Err() == nil && usage.Val() <= 2*block.MaxBytes
	entries, err := s.nextBlock(ctx, key, sealed+1, min(int(through-sealed), block.MaxEntries), isSmall)
	if errors.Is(err, errNeedsWake) {
		return 0, nil
	} else if len(entries) == 0 {
		return 0, err
	}
	data, size, err := block.Pack(entries)
	if err != nil {
		return 0, err
	}
	last := entries[len(entries)-1]
	err = s.run(ctx, sealScript, []string{stateKey(key), logKey(key), blocksKey(key)}, []any{sealed, last.Revision, tokenOf(last), data})
	if errors.Is(err, store.ErrConflict) {
		return 0, nil
	}
	return size, err
}

// nextBlock returns the entries to seal together. XRANGE is faster than a script but has no
// limit on size, so the script is used for a log that is large or damaged.
func (s *Store) nextBlock(ctx context.Context, key store.Key, from int32, count int, isSmall bool) ([]store.Entry, error) {
	if isSmall {
		messages := s.client.XRangeN(ctx, logKey(key), strconv.Itoa(int(from)), "+", int64(count)).Val()
		if entries := validEntries(messages, from); len(entries) > 0 {
			return entries, nil
		}
	}
	found, err := s.logOf(key).rangeAt(ctx, from, count, block.MaxBytes)
	return found.entries, err
}

// validEntries converts up to one block of messages, and stops at any gap or malformed entry.
func validEntries(messages []redis.XMessage, from int32) (entries []store.Entry) {
	size := 0
	for i, message := range messages {
		revision, token, data := from+int32(i), bytesOf(message.Values["t"]), bytesOf(message.Values["d"])
		if size >= block.MaxBytes || message.ID != strconv.Itoa(int(revision))+"-0" || len(token) != 8 || data == nil {
			break
		}
		entries = append(entries, store.Entry{Revision: revision, Token: binary.BigEndian.Uint64(token), Data: data})
		size += len(data)
	}
	return entries
}
