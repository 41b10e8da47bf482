package boltstore

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	bolt "go.etcd.io/bbolt"

	"github.com/boonbane/boonbane/service/internal/store"
)

// A staging writes each Append to disk, so an import holds little in memory.
type staging struct {
	store *Store
	key   store.Key
	name  []byte
	// last is the last revision that was appended.
	last int32
}

// Stage implements [store.Sessions].
func (s *Store) Stage(key store.Key) store.Staging {
	return &staging{store: s, key: key, name: []byte(rand.Text())}
}

// bucket returns the staging bucket, and creates it if needed. It fails unless the staged
// log ends at revision last.
func (g *staging) bucket(tx *bolt.Tx, last int32) (*bolt.Bucket, error) {
	root := tx.Bucket(stagedBucket).Bucket(g.name)
	if root == nil {
		var err error
		if root, err = tx.Bucket(stagedBucket).CreateBucket(g.name); err != nil {
			return nil, err
		}
		if err := createBuckets(root, logBucket, receiptsBucket); err != nil {
			return nil, err
		}
	}
	if !historyIn(root).endsAt(last) {
		return nil, fmt.Errorf("the staged log does not end at revision %d", last)
	}
	return root, nil
}

func (g *staging) Append(ctx context.Context, entries []store.Entry) error {
	last := g.last
	err := g.store.update(ctx, store.Key{}, func(tx *bolt.Tx) error {
		root, err := g.bucket(tx, last)
		if err != nil {
			return err
		}
		staged := historyIn(root)
		for _, entry := range entries {
			if err := staged.append(entry); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		g.last += int32(len(entries))
	}
	return err
}

func (g *staging) Publish(ctx context.Context, record store.Record) error {
	last := g.last
	return g.store.update(ctx, g.key, func(tx *bolt.Tx) error {
		if _, err := find(tx, nameOf(g.key)); !errors.Is(err, store.ErrNotFound) {
			return store.ErrConflict
		}
		staged, err := g.bucket(tx, last)
		if err != nil {
			return err
		}
		root, err := tx.Bucket(sessionsBucket).CreateBucket(nameOf(g.key))
		if err != nil {
			return err
		}
		if err := errors.Join(
			staged.MoveBucket(logBucket, root),
			staged.MoveBucket(receiptsBucket, root),
			createBuckets(root, fieldsBucket),
			tx.Bucket(stagedBucket).DeleteBucket(g.name),
		); err != nil {
			return err
		}
		return sessionIn(root).setState(record.Head, record.Fields, nil)
	})
}

func (g *staging) Discard(ctx context.Context) error {
	return g.store.update(ctx, store.Key{}, func(tx *bolt.Tx) error {
		if tx.Bucket(stagedBucket).Bucket(g.name) == nil {
			return nil
		}
		return tx.Bucket(stagedBucket).DeleteBucket(g.name)
	})
}
