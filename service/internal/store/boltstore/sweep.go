package boltstore

import (
	"bytes"
	"context"
	"time"

	bolt "go.etcd.io/bbolt"
)

// TenantsWithSessions implements [store.Lister].
func (s *Store) TenantsWithSessions(ctx context.Context) (tenants []string, err error) {
	err = s.view(ctx, func(tx *bolt.Tx) error {
		cursor := tx.Bucket(sessionsBucket).Cursor()
		for name, _ := cursor.First(); name != nil; {
			tenant, _, _ := bytes.Cut(name, []byte(":"))
			tenants = append(tenants, string(tenant))
			name, _ = cursor.Seek([]byte(string(tenant) + ";")) // ";" sorts right after ":", so this skips the tenant's sessions.
		}
		return nil
	})
	return tenants, err
}

// Lease implements [store.Leaser]. The file's lock already keeps other servers out.
func (*Store) Lease(_ context.Context, _, _ string, term time.Duration) (bool, error) {
	return term > 0, nil
}
