package boltstore

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/internal/tombstone"
)

var (
	// cursorsKey holds the [store.Cursors] in a session's bucket.
	cursorsKey = []byte("cursors")
	// deletionsBucket is created on first use. Its keys are encoded tombstones, with empty values.
	deletionsBucket = []byte("deletions")
)

var _ store.Outbox = (*Store)(nil)

func (s session) cursors() store.Cursors { return store.Cursors(s.root.Get(cursorsKey)) }

// ClaimDelivery implements [store.Outbox].
func (s *Store) ClaimDelivery(ctx context.Context, delivery store.DeliveryKey, holder string, term time.Duration) (claim store.Claim, err error) {
	granted := s.leases.swap(delivery, term, func(next *lease) bool {
		free := next.holder == "" || next.holder == holder
		next.holder, claim.Note = holder, next.note
		return free
	})
	if !granted {
		return store.Claim{}, store.ErrConflict
	}
	claim.Head, claim.Cursors, err = s.ReadCursors(ctx, delivery.Key)
	if isRefusal(err) { // A deleted or damaged session may still have tombstones to deliver.
		err = nil
	}
	return claim, err
}

// ReadCursors implements [store.Outbox].
func (s *Store) ReadCursors(ctx context.Context, key store.Key) (head []byte, cursors store.Cursors, err error) {
	err = s.viewSession(ctx, key, func(found session) error {
		head, cursors = bytes.Clone(found.head()), found.cursors()
		return nil
	})
	return head, cursors, err
}

// RenewDelivery implements [store.Outbox].
func (s *Store) RenewDelivery(_ context.Context, delivery store.DeliveryKey, holder string, term time.Duration) error {
	if !s.leases.swap(delivery, term, func(next *lease) bool { return next.holder == holder }) {
		return store.ErrConflict
	}
	return nil
}

// ReleaseDelivery implements [store.Outbox].
func (s *Store) ReleaseDelivery(ctx context.Context, delivery store.DeliveryKey, holder string, progress store.Progress) error {
	if progress.Cursor != "" {
		err := s.update(ctx, store.Key{}, func(tx *bolt.Tx) error {
			found, err := find(tx, nameOf(delivery.Key))
			if err != nil || !s.leases.holds(delivery, holder) {
				return store.ErrConflict
			}
			return found.setCursor(delivery.Webhook, progress)
		})
		if err != nil && !errors.Is(err, store.ErrConflict) {
			return err
		}
	}
	s.leases.swap(delivery, store.NoteLifetime, func(next *lease) bool {
		held := next.holder == holder
		next.holder, next.note = "", progress.Note
		return held
	})
	return nil
}

func (s session) setCursor(webhook string, progress store.Progress) error {
	pairs := []string{webhook + "=" + progress.Cursor}
	for other, cursor := range s.cursors().All() {
		if other != webhook && !slices.Contains(progress.Forget, other) {
			pairs = append(pairs, other+"="+cursor)
		}
	}
	return s.root.Put(cursorsKey, []byte(strings.Join(pairs, " ")))
}

// addTombstones must run in the transaction that deletes the session.
func addTombstones(tx *bolt.Tx, key store.Key, webhooks []string) error {
	for _, name := range tombstone.Names(key, rand.Text(), webhooks) {
		if err := putTombstone(tx, name); err != nil {
			return err
		}
	}
	return nil
}

func putTombstone(tx *bolt.Tx, name string) error {
	deletions, err := tx.CreateBucketIfNotExists(deletionsBucket)
	if err != nil {
		return err
	}
	return deletions.Put([]byte(name), nil)
}

// tombstoneNames returns the encoded tombstones that sort at or after from, until more returns false.
func tombstoneNames(tx *bolt.Tx, from string, more func(name string, count int) bool) (names []string) {
	if deletions := tx.Bucket(deletionsBucket); deletions != nil {
		cursor := deletions.Cursor()
		for name, _ := cursor.Seek([]byte(from)); name != nil && more(string(name), len(names)); name, _ = cursor.Next() {
			names = append(names, string(name))
		}
	}
	return names
}

func tombstonesUnder(tx *bolt.Tx, prefix string) []string {
	return tombstoneNames(tx, prefix, func(name string, _ int) bool { return strings.HasPrefix(name, prefix) })
}

// Tombstones implements [store.Outbox].
func (s *Store) Tombstones(ctx context.Context, delivery store.DeliveryKey) (deletions []store.Tombstone, err error) {
	err = s.view(ctx, func(tx *bolt.Tx) error {
		deletions = tombstone.Parse(tombstonesUnder(tx, tombstone.Of(delivery)))
		return nil
	})
	return deletions, err
}

// KeysWithTombstones implements [store.Outbox].
func (s *Store) KeysWithTombstones(ctx context.Context, after store.DeliveryKey, limit int) (deliveries []store.DeliveryKey, err error) {
	err = s.view(ctx, func(tx *bolt.Tx) error {
		deliveries = tombstone.Keys(tombstoneNames(tx, tombstone.Beyond(tombstone.Of(after)), func(_ string, count int) bool { return count < limit }))
		return nil
	})
	return deliveries, err
}

// DeleteTombstone implements [store.Outbox].
func (s *Store) DeleteTombstone(ctx context.Context, delivery store.DeliveryKey, id string) error {
	return s.deleteTombstones(ctx, tombstone.Of(delivery)+tombstone.Prefix(id))
}

// DeleteTombstones implements [store.Outbox].
func (s *Store) DeleteTombstones(ctx context.Context, tenant, webhook string) error {
	return s.deleteTombstones(ctx, tombstone.Prefix(tenant, webhook))
}

func (s *Store) deleteTombstones(ctx context.Context, prefix string) error {
	return s.update(ctx, store.Key{}, func(tx *bolt.Tx) error {
		for _, name := range tombstonesUnder(tx, prefix) {
			if err := tx.Bucket(deletionsBucket).Delete([]byte(name)); err != nil {
				return err
			}
		}
		return nil
	})
}
