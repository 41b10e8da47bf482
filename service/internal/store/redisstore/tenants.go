package redisstore

import (
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/boonbane/boonbane/service/internal/store"
)

// The tenants are two keys in one slot, under a hash tag that no tenant's id can be. A version
// is a tenant's id, a space and a random word, since a counter could repeat after a failover.
const (
	// tenantRecordsKey is a hash from a tenant's id to its record.
	tenantRecordsKey = keyPrefix + ".tenants}:records"
	// tenantWritesKey lists the versions of the latest writes, newest first.
	tenantWritesKey = keyPrefix + ".tenants}:writes"
)

var (
	//go:embed lua/swaptenant.lua
	swapTenantSource string
	swapTenantScript = redis.NewScript(constants + swapTenantSource)
)

var _ store.Tenants = (*Store)(nil)

// ReadTenant implements [store.Tenants].
func (s *Store) ReadTenant(ctx context.Context, tenant string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	record, err := s.client.HGet(ctx, tenantRecordsKey, tenant).Bytes()
	if errors.Is(err, redis.Nil) {
		return nil, nil
	}
	return record, classify(err)
}

// SwapTenant implements [store.Tenants].
func (s *Store) SwapTenant(ctx context.Context, tenant string, old, next []byte) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return s.run(ctx, swapTenantScript, []string{tenantRecordsKey, tenantWritesKey},
		[]any{tenant, old, next, tenant + " " + rand.Text(), store.RecentTenantWrites})
}

// TenantsSince implements [store.Tenants]. It reads the version before the records, so
// a write in between is at worst returned twice.
func (s *Store) TenantsSince(ctx context.Context, version string) (store.TenantChanges, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()

	versions, err := s.client.LRange(ctx, tenantWritesKey, 0, 0).Result()
	if err == nil && len(versions) > 0 && versions[0] != version {
		versions, err = s.client.LRange(ctx, tenantWritesKey, 0, -1).Result()
	}
	if err != nil || len(versions) == 0 {
		return store.TenantChanges{Whole: true}, classify(err)
	}
	behind := slices.Index(versions, version)
	changes := store.TenantChanges{Version: versions[0], Whole: behind < 0, Records: map[string][]byte{}}
	switch {
	case changes.Whole:
		err = s.readAllTenants(ctx, changes.Records)
	case behind > 0:
		err = s.readChangedTenants(ctx, versions[:behind], changes.Records)
	}
	return changes, classify(err)
}

func (s *Store) readAllTenants(ctx context.Context, into map[string][]byte) error {
	for cursor := uint64(0); ; {
		pairs, next, err := s.client.HScan(ctx, tenantRecordsKey, cursor, "", 500).Result()
		for pair := range slices.Chunk(pairs, 2) {
			into[pair[0]] = []byte(pair[1])
		}
		if cursor = next; err != nil || next == 0 {
			return err
		}
	}
}

func (s *Store) readChangedTenants(ctx context.Context, versions []string, into map[string][]byte) error {
	tenants := make([]string, len(versions))
	for i, version := range versions {
		tenants[i], _, _ = strings.Cut(version, " ")
	}
	slices.Sort(tenants)
	tenants = slices.Compact(tenants)
	records, err := s.client.HMGet(ctx, tenantRecordsKey, tenants...).Result()
	for i, record := range records {
		into[tenants[i]] = bytesOf(record)
	}
	return err
}

// CountSessions implements [store.Tenants].
func (s *Store) CountSessions(ctx context.Context, tenant string) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	count, err := s.client.ZCard(ctx, indexKey(tenant)).Result()
	return int(count), classify(err)
}
