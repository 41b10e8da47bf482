package boltstore

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"

	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/internal/block"
)

// receiptsPerChunk bounds the receipts that Dump reads in one transaction.
const receiptsPerChunk = 4096

var _ store.Dumper = (*Store)(nil)

// Dump implements [store.Dumper]. It reads each chunk in a transaction of its own, and emits
// it afterwards: an open read transaction blocks any write that has to grow the memory map.
func (s *Store) Dump(ctx context.Context, key store.Key, emit func(store.LogChunk) error) (store.SessionState, error) {
	var state store.SessionState
	var extent block.Extent
	err := s.scanSession(ctx, key, func(found session) (err error) {
		record := found.record()
		state = store.SessionState{Head: record.Head, Fields: record.Fields, Cursors: found.cursors()}
		extent, err = found.extent()
		return err
	})
	if err != nil {
		return store.SessionState{}, err
	}
	// The log is read last, because its final check also proves that the receipts were this session's.
	if err := s.dumpReceipts(ctx, key, extent.Last, emit); err != nil {
		return store.SessionState{}, err
	}
	findBlock := func(revision int32) (b store.Block, err error) {
		err = s.scanSession(ctx, key, func(found session) error {
			if revision <= found.sealed() {
				last, data := found.root.Bucket(blocksBucket).Cursor().Seek(revisionKey(revision))
				b = store.Block{Last: int32(binary.BigEndian.Uint32(last)), Data: bytes.Clone(data)}
			}
			return nil
		})
		return b, err
	}
	readEntries := func(from int32, maxEntries, maxBytes int) (entries []store.Entry, sealed bool, err error) {
		err = s.scanSession(ctx, key, func(found session) error {
			entries, sealed, err = found.read(from, maxEntries, maxBytes)
			return err
		})
		return entries, sealed, err
	}
	return state, block.Dump(extent, findBlock, readEntries, emit)
}

// dumpReceipts emits the receipts of revisions up to last.
func (s *Store) dumpReceipts(ctx context.Context, key store.Key, last int32, emit func(store.LogChunk) error) error {
	for next := []byte{}; next != nil; {
		var receipts []store.Receipt
		err := s.scanSession(ctx, key, func(found session) error {
			cursor := found.receipts.Cursor()
			id, value := cursor.Seek(next)
			for ; id != nil && len(receipts) < receiptsPerChunk; id, value = cursor.Next() {
				revision, err := parseReceipt(value)
				if err != nil {
					return err
				}
				if revision <= last {
					receipts = append(receipts, store.Receipt{RequestID: string(id), Revision: revision})
				}
			}
			next = bytes.Clone(id)
			return nil
		})
		if err == nil && len(receipts) > 0 {
			err = emit(store.LogChunk{Receipts: receipts})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// scanSession is viewSession for a caller that goes through the whole file.
func (s *Store) scanSession(ctx context.Context, key store.Key, read func(session) error) error {
	return s.viewSession(ctx, key, func(found session) error {
		if s.scans.Add(1)%scansPerUnmap == 0 {
			unmapPages(found.root.Tx())
		}
		return read(found)
	})
}

// scansPerUnmap is the number of reads between calls of unmapPages. Each is about 256 KiB at most, so
// they add about 16 MiB to the resident set.
const scansPerUnmap = 64

func (s session) extent() (block.Extent, error) {
	extent := block.Extent{Sealed: s.sealed()}
	revision, value := s.log.Cursor().Last()
	switch {
	case revision == nil:
	case len(revision) != revisionSize || len(value) < tokenSize:
		return extent, fmt.Errorf("%w: its last log entry is malformed", store.ErrDamaged)
	default:
		extent.Last, extent.Token = int32(binary.BigEndian.Uint32(revision)), binary.BigEndian.Uint64(value)
	}
	return extent, nil
}
