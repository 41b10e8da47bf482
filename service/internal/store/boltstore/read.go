package boltstore

import (
	"bytes"
	"context"

	bolt "go.etcd.io/bbolt"

	"github.com/boonbane/boonbane/service/internal/store"
)

// Load implements [store.SessionReader].
func (s *Store) Load(ctx context.Context, key store.Key) (record store.Record, err error) {
	err = s.viewSession(ctx, key, func(found session) error {
		record = found.record()
		return nil
	})
	return record, err
}

// Peek implements [store.SessionReader]. Nothing in the file is ever parked.
func (s *Store) Peek(ctx context.Context, key store.Key) (store.Record, error) {
	return s.Load(ctx, key)
}

// Check implements [store.SessionReader].
func (s *Store) Check(ctx context.Context, key store.Key, requestID string) (status store.Status, err error) {
	err = s.viewSession(ctx, key, func(found session) error {
		status.Head = bytes.Clone(found.head())
		status.Receipt, err = found.receipt(requestID)
		return err
	})
	return status, err
}

// List implements [store.Lister].
func (s *Store) List(ctx context.Context, tenant, after string, limit int, field string) (page []store.Listing, next string, err error) {
	prefix := nameOf(store.Key{Tenant: tenant})
	justAfter := append(nameOf(store.Key{Tenant: tenant, Session: after}), 0)
	err = s.view(ctx, func(tx *bolt.Tx) error {
		cursor := tx.Bucket(sessionsBucket).Cursor()
		for name, _ := cursor.Seek(justAfter); bytes.HasPrefix(name, prefix); name, _ = cursor.Next() {
			if len(page) >= max(limit, 1) {
				next = page[len(page)-1].Session
				break
			}
			listing := store.Listing{Session: string(name[len(prefix):])}
			if found, err := find(tx, name); err == nil {
				listing.Head, listing.Field = bytes.Clone(found.head()), bytes.Clone(found.fields.Get([]byte(field)))
				listing.Sealed, listing.Cursors = found.sealed(), found.cursors()
			}
			page = append(page, listing)
		}
		return nil
	})
	return page, next, err
}
