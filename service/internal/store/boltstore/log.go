package boltstore

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"

	bolt "go.etcd.io/bbolt"

	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/internal/block"
)

// blocksBucket is created in a session when its log is first sealed. Each block's key is
// its last revision.
var blocksBucket = []byte("blocks")

// ReadLog implements [store.SessionReader].
func (s *Store) ReadLog(ctx context.Context, key store.Key, from int32, maxEntries, maxBytes int) (log [][]byte, err error) {
	err = s.viewSession(ctx, key, func(found session) error {
		log, err = block.ReadLog(found.read, from, maxEntries, maxBytes)
		return err
	})
	return log, ignoreNotFound(err)
}

func ignoreNotFound(err error) error {
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return err
}

// read is a [block.Reader].
func (s session) read(from int32, maxEntries, maxBytes int) (entries []store.Entry, sealed bool, err error) {
	if from <= s.sealed() {
		_, data := s.root.Bucket(blocksBucket).Cursor().Seek(revisionKey(from))
		entries, err = block.Unpack(data, from)
		return entries, true, err
	}
	cursor, size := s.log.Cursor(), 0
	for at, value := cursor.Seek(revisionKey(from)); at != nil && len(entries) < maxEntries; at, value = cursor.Next() {
		revision := from + int32(len(entries))
		if !bytes.Equal(at, revisionKey(revision)) || len(value) < tokenSize {
			return nil, false, fmt.Errorf("%w: its log lacks revision %d", store.ErrDamaged, revision)
		}
		entries = append(entries, store.Entry{Revision: revision, Token: binary.BigEndian.Uint64(value), Data: bytes.Clone(value[tokenSize:])})
		if size += len(value) - tokenSize; size >= maxBytes {
			break
		}
	}
	return entries, false, nil
}

// sealed returns the last revision that is in a block, or 0.
func (s session) sealed() int32 {
	if blocks := s.root.Bucket(blocksBucket); blocks != nil {
		if last, _ := blocks.Cursor().Last(); len(last) == revisionSize {
			return int32(binary.BigEndian.Uint32(last))
		}
	}
	return 0
}

// hasEntry reports whether the log has an entry with this revision and token, sealed or not.
func (s session) hasEntry(entry store.Entry) bool {
	entries, _, _ := s.read(entry.Revision, 1, 1) // An unreadable log counts as not having it.
	return len(entries) > 0 && entries[0].Token == entry.Token
}

// Seal implements [store.Sealer]. It compresses outside any transaction.
func (s *Store) Seal(ctx context.Context, key store.Key, through int32) (int, error) {
	var entries []store.Entry
	err := s.viewSession(ctx, key, func(found session) (err error) {
		sealed := found.sealed()
		entries, _, err = found.read(sealed+1, min(int(through-sealed), block.MaxEntries), block.MaxBytes)
		return err
	})
	if len(entries) == 0 {
		return 0, ignoreNotFound(err)
	}
	data, size, err := block.Pack(entries)
	if err != nil {
		return 0, err
	}
	err = s.update(ctx, store.Key{}, func(tx *bolt.Tx) error {
		found, err := find(tx, nameOf(key))
		if err != nil {
			return err
		}
		return found.seal(entries, data)
	})
	if errors.Is(err, store.ErrConflict) || errors.Is(err, store.ErrNotFound) {
		return 0, nil
	}
	return size, err
}

// seal replaces entries with the block that holds them. It fails with ErrConflict if the log
// has changed since they were read, or if they include the newest entry.
func (s session) seal(entries []store.Entry, data []byte) error {
	last := entries[len(entries)-1]
	if s.sealed() != entries[0].Revision-1 || !s.hasEntry(last) || s.endsAt(last.Revision) {
		return store.ErrConflict
	}
	for _, entry := range entries {
		if err := s.log.Delete(revisionKey(entry.Revision)); err != nil {
			return err
		}
	}
	return s.putBlock(last.Revision, data)
}

func (s session) putBlock(lastRevision int32, data []byte) error {
	blocks, err := s.root.CreateBucketIfNotExists(blocksBucket)
	if err != nil {
		return err
	}
	blocks.FillPercent = 1 // Blocks are only appended, so pages can be filled completely.
	return blocks.Put(revisionKey(lastRevision), data)
}
