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
	"github.com/boonbane/boonbane/service/internal/store/internal/notice"
)

var (
	// cursorsKey holds the [store.Cursors] in a session's bucket.
	cursorsKey = []byte("cursors")
	// deletionsBucket is created on first use. Its keys are encoded notices, with empty values.
	deletionsBucket = []byte("deletions")
)

var _ store.Outbox = (*Store)(nil)

func (s session) cursors() store.Cursors { return store.Cursors(s.root.Get(cursorsKey)) }

// ClaimLane implements [store.Outbox].
func (s *Store) ClaimLane(ctx context.Context, lane store.Lane, holder string, term time.Duration) (claim store.Claim, err error) {
	granted := s.leases.swap(lane, term, func(next *lease) bool {
		free := next.holder == "" || next.holder == holder
		next.holder, claim.Note = holder, next.note
		return free
	})
	if !granted {
		return store.Claim{}, store.ErrConflict
	}
	claim.Head, claim.Cursors, err = s.ReadCursors(ctx, lane.Key)
	if isRefusal(err) { // A deleted or damaged session may still have notices to deliver.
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

// RenewLane implements [store.Outbox].
func (s *Store) RenewLane(_ context.Context, lane store.Lane, holder string, term time.Duration) error {
	if !s.leases.swap(lane, term, func(next *lease) bool { return next.holder == holder }) {
		return store.ErrConflict
	}
	return nil
}

// ReleaseLane implements [store.Outbox].
func (s *Store) ReleaseLane(ctx context.Context, lane store.Lane, holder string, progress store.Progress) error {
	if progress.Cursor != "" {
		err := s.update(ctx, store.Key{}, func(tx *bolt.Tx) error {
			found, err := find(tx, nameOf(lane.Key))
			if err != nil || !s.leases.holds(lane, holder) {
				return store.ErrConflict
			}
			return found.setCursor(lane.Webhook, progress)
		})
		if err != nil && !errors.Is(err, store.ErrConflict) {
			return err
		}
	}
	s.leases.swap(lane, store.NoteLifetime, func(next *lease) bool {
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

// addNotices must run in the transaction that deletes the session.
func addNotices(tx *bolt.Tx, key store.Key, webhooks []string) error {
	for _, name := range notice.Names(key, rand.Text(), webhooks) {
		if err := putNotice(tx, name); err != nil {
			return err
		}
	}
	return nil
}

func putNotice(tx *bolt.Tx, name string) error {
	deletions, err := tx.CreateBucketIfNotExists(deletionsBucket)
	if err != nil {
		return err
	}
	return deletions.Put([]byte(name), nil)
}

// noticeNames returns the encoded notices that sort at or after from, until more returns false.
func noticeNames(tx *bolt.Tx, from string, more func(name string, count int) bool) (names []string) {
	if deletions := tx.Bucket(deletionsBucket); deletions != nil {
		cursor := deletions.Cursor()
		for name, _ := cursor.Seek([]byte(from)); name != nil && more(string(name), len(names)); name, _ = cursor.Next() {
			names = append(names, string(name))
		}
	}
	return names
}

func noticesUnder(tx *bolt.Tx, prefix string) []string {
	return noticeNames(tx, prefix, func(name string, _ int) bool { return strings.HasPrefix(name, prefix) })
}

// Notices implements [store.Outbox].
func (s *Store) Notices(ctx context.Context, lane store.Lane) (deletions []store.Notice, err error) {
	err = s.view(ctx, func(tx *bolt.Tx) error {
		deletions = notice.Notices(noticesUnder(tx, notice.Of(lane)))
		return nil
	})
	return deletions, err
}

// LanesWithNotices implements [store.Outbox].
func (s *Store) LanesWithNotices(ctx context.Context, after store.Lane, limit int) (lanes []store.Lane, err error) {
	err = s.view(ctx, func(tx *bolt.Tx) error {
		lanes = notice.Lanes(noticeNames(tx, notice.Beyond(notice.Of(after)), func(_ string, count int) bool { return count < limit }))
		return nil
	})
	return lanes, err
}

// DropNotice implements [store.Outbox].
func (s *Store) DropNotice(ctx context.Context, lane store.Lane, id string) error {
	return s.dropNotices(ctx, notice.Of(lane)+notice.Prefix(id))
}

// DropNotices implements [store.Outbox].
func (s *Store) DropNotices(ctx context.Context, tenant, webhook string) error {
	return s.dropNotices(ctx, notice.Prefix(tenant, webhook))
}

func (s *Store) dropNotices(ctx context.Context, prefix string) error {
	return s.update(ctx, store.Key{}, func(tx *bolt.Tx) error {
		for _, name := range noticesUnder(tx, prefix) {
			if err := tx.Bucket(deletionsBucket).Delete([]byte(name)); err != nil {
				return err
			}
		}
		return nil
	})
}
