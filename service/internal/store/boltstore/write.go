package boltstore

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/boonbane/boonbane/service/internal/store"
)

// Commit implements [store.Sessions].
func (s *Store) Commit(ctx context.Context, key store.Key, write store.Write) error {
	return s.update(ctx, key, func(tx *bolt.Tx) error {
		found, err := find(tx, nameOf(key))
		switch {
		case errors.Is(err, store.ErrNotFound):
			return create(tx, key, write)
		case err != nil:
			return err
		case found.hasApplied(write):
			return nil
		}
		if err := found.checkWrite(write); err != nil {
			return err
		}
		return found.apply(write)
	})
}

func create(tx *bolt.Tx, key store.Key, write store.Write) error {
	if write.Expect != nil {
		return store.ErrConflict
	}
	created, err := createSession(tx, key)
	if err != nil {
		return err
	}
	return created.apply(write)
}

// createSession creates the buckets of a session, which has no head yet.
func createSession(tx *bolt.Tx, key store.Key) (session, error) {
	root, err := tx.Bucket(sessionsBucket).CreateBucket(nameOf(key))
	if err != nil {
		return session{}, err
	}
	if err := createBuckets(root, fieldsBucket, logBucket, receiptsBucket); err != nil {
		return session{}, err
	}
	return sessionIn(root), nil
}

// checkWrite returns the reason to refuse a write, if there is one.
func (s session) checkWrite(write store.Write) error {
	if write.Entry != nil {
		if revision, err := s.receipt(write.Entry.RequestID); err != nil {
			return err
		} else if revision != 0 {
			return store.ErrRepeat
		}
	}
	if !bytes.Equal(s.head(), write.Expect) {
		return store.ErrConflict
	}
	if write.Entry != nil && !s.endsAt(write.Entry.Revision-1) {
		return fmt.Errorf("%w: its log does not end where its head says", store.ErrDamaged)
	}
	return nil
}

func (s session) apply(write store.Write) error {
	if err := s.setState(write.Head, write.Put, write.Remove); err != nil {
		return err
	}
	if write.Entry == nil {
		return s.recordWriteID(write.Head)
	}
	return s.append(*write.Entry)
}

// Delete implements [store.Sessions].
func (s *Store) Delete(ctx context.Context, key store.Key, deletion store.Deletion) error {
	return s.update(ctx, key, func(tx *bolt.Tx) error {
		if deletion.Expect != nil {
			if found, err := find(tx, nameOf(key)); err != nil {
				return err
			} else if !bytes.Equal(found.head(), deletion.Expect) {
				return store.ErrConflict
			}
		}
		if err := deleteSession(tx, key); err != nil {
			return err
		}
		return addTombstones(tx, key, deletion.Webhooks)
	})
}

func deleteSession(tx *bolt.Tx, key store.Key) error {
	sessions := tx.Bucket(sessionsBucket)
	err := sessions.DeleteBucket(nameOf(key))
	switch {
	case errors.Is(err, bolterrors.ErrBucketNotFound):
		return store.ErrNotFound
	case errors.Is(err, bolterrors.ErrIncompatibleValue):
		return sessions.Delete(nameOf(key))
	}
	return err
}
