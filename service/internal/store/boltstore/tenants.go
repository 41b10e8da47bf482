package boltstore

import (
	"bytes"
	"context"
	"encoding/binary"

	bolt "go.etcd.io/bbolt"

	"github.com/boonbane/boonbane/service/internal/store"
)

// These buckets are created when the first tenant is stored:
//
//	tenants         id -> record
//	tenantWrites    sequence number -> id, for the latest writes
//
// A version is the sequence number of the last write.
var (
	tenantsBucket      = []byte("tenants")
	tenantWritesBucket = []byte("tenantWrites")
)

var _ store.Tenants = (*Store)(nil)

// ReadTenant implements [store.Tenants].
func (s *Store) ReadTenant(ctx context.Context, tenant string) (record []byte, err error) {
	err = s.view(ctx, func(tx *bolt.Tx) error {
		record = bytes.Clone(tenantRecord(tx, []byte(tenant)))
		return nil
	})
	return record, err
}

func tenantRecord(tx *bolt.Tx, tenant []byte) []byte {
	if tenants := tx.Bucket(tenantsBucket); tenants != nil {
		return tenants.Get(tenant)
	}
	return nil
}

// SwapTenant implements [store.Tenants].
func (s *Store) SwapTenant(ctx context.Context, tenant string, old, next []byte) error {
	return s.update(ctx, store.Key{}, func(tx *bolt.Tx) error {
		if now := tenantRecord(tx, []byte(tenant)); bytes.Equal(now, next) {
			return nil
		} else if !bytes.Equal(now, old) {
			return store.ErrConflict
		}
		return putTenant(tx, tenant, next)
	})
}

// putTenant stores a record, and adds its id to the recent writes that TenantsSince reads.
func putTenant(tx *bolt.Tx, tenant string, record []byte) error {
	tenants, err := tx.CreateBucketIfNotExists(tenantsBucket)
	if err != nil {
		return err
	}
	if err := tenants.Put([]byte(tenant), record); err != nil {
		return err
	}
	writes, err := tx.CreateBucketIfNotExists(tenantWritesBucket)
	if err != nil {
		return err
	}
	sequence, err := writes.NextSequence()
	if err != nil {
		return err
	}
	if sequence > store.RecentTenantWrites {
		if err := writes.Delete(binary.BigEndian.AppendUint64(nil, sequence-store.RecentTenantWrites)); err != nil {
			return err
		}
	}
	return writes.Put(binary.BigEndian.AppendUint64(nil, sequence), []byte(tenant))
}

// TenantsSince implements [store.Tenants].
func (s *Store) TenantsSince(ctx context.Context, version string) (store.TenantChanges, error) {
	changes := store.TenantChanges{Whole: true, Records: map[string][]byte{}}
	err := s.view(ctx, func(tx *bolt.Tx) error {
		writes := tx.Bucket(tenantWritesBucket)
		if writes == nil {
			return nil
		}
		cursor := writes.Cursor()
		last, _ := cursor.Last()
		changes.Version = string(last)
		if at, _ := cursor.Seek([]byte(version)); string(at) != version {
			return tx.Bucket(tenantsBucket).ForEach(func(tenant, record []byte) error {
				changes.Records[string(tenant)] = bytes.Clone(record)
				return nil
			})
		}
		changes.Whole = false
		for at, tenant := cursor.Next(); at != nil; at, tenant = cursor.Next() {
			changes.Records[string(tenant)] = bytes.Clone(tenantRecord(tx, tenant))
		}
		return nil
	})
	return changes, err
}

// CountSessions implements [store.Tenants].
func (s *Store) CountSessions(ctx context.Context, tenant string) (count int, err error) {
	prefix := nameOf(store.Key{Tenant: tenant})
	err = s.view(ctx, func(tx *bolt.Tx) error {
		cursor := tx.Bucket(sessionsBucket).Cursor()
		for name, _ := cursor.Seek(prefix); bytes.HasPrefix(name, prefix); name, _ = cursor.Next() {
			count++
		}
		return nil
	})
	return count, err
}
