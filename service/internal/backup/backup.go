// Package backup copies a whole installation to a backup file, and restores one into an
// empty store. Stored values are copied as bytes, so a backup keeps fields that this
// release does not know, and either kind of store can restore the other's.
package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/boonbane/boonbane/internal/backupfile"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/internal/tuning"
	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/admission/limit"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/codec"
)

const (
	// memoryBytes is about what Write holds at a time: one object from the cold store (compressed,
	// decompressed and decoded), one frame of the file (decoded and encoded), and the compressor.
	memoryBytes = 12 << 20

	// blockWeight is added to a block's size when pacing garbage collection, since the store
	// decompresses each block to verify it.
	blockWeight = 64 << 10

	pageSize = 500
	// maxAttempts bounds the reads of a session that is parked or replaced during each one.
	maxAttempts = 20
)

// A Source is the store that a backup reads.
type Source interface {
	store.Dumper
	store.Lister
	TenantsSince(ctx context.Context, version string) (store.TenantChanges, error)
	CountSessions(ctx context.Context, tenant string) (int, error)
	KeysWithTombstones(ctx context.Context, after store.DeliveryKey, limit int) ([]store.DeliveryKey, error)
	Tombstones(ctx context.Context, delivery store.DeliveryKey) ([]store.Tombstone, error)
}

// Write copies an installation to out while it is in use. The backup has every write that
// finished before Write began, and each session as it was at one instant since.
//
// A damaged session or tenant is reported in the backup, and does not fail it. A store or
// cold store that cannot be reached does.
func Write(ctx context.Context, source Source, out io.Writer) error {
	if err := budget.From(ctx).Await(ctx, memoryBytes, limit.Stall); err != nil {
		return err
	}
	ctx = budget.NewContext(ctx, nil) // The store's reads are covered by that reservation.

	header := &storagev1.BackupHeader{StartTime: timestamppb.Now(), StoredFormat: codec.Version}
	// A failover can drop a session from its tenant's index, and the backup would then miss it.
	if reindexer, ok := source.(store.Reindexer); ok {
		if err := reindexer.Reindex(ctx, 0); err != nil {
			return fmt.Errorf("check the lists of sessions: %w", err)
		}
	}
	// Tenants are listed before their records are read, so no session is copied without the
	// record of a tenant that was created meanwhile.
	tenants, err := source.TenantsWithSessions(ctx)
	if err != nil {
		return fmt.Errorf("list the tenants: %w", err)
	}
	for _, tenant := range tenants {
		count, err := source.CountSessions(ctx, tenant)
		if err != nil {
			return fmt.Errorf("count the sessions: %w", err)
		}
		header.Sessions += int64(count)
	}
	file, err := backupfile.NewWriter(out, header)
	if err != nil {
		return err
	}
	c := &copier{source: source, file: file}
	if err := c.copyAll(ctx, tenants); err != nil {
		_ = file.Fail(err) // If this fails too, the missing end still invalidates the backup.
		return err
	}
	return file.Close()
}

type copier struct {
	source Source
	file   *backupfile.Writer
	bulk   tuning.Bulk
}

func (c *copier) write(record *storagev1.BackupRecord) error {
	c.bulk.Moved(record.SizeVT() + blockWeight*len(record.GetLog().GetBlocks()))
	return c.file.Write(record)
}

func (c *copier) copyAll(ctx context.Context, tenants []string) error {
	if err := c.copyTenantRecords(ctx); err != nil {
		return err
	}
	for _, tenant := range tenants {
		if err := c.copySessions(ctx, tenant); err != nil {
			return err
		}
	}
	// These come last, to include the sessions that were deleted before their turn.
	return c.copyDeletions(ctx)
}

func (c *copier) copyTenantRecords(ctx context.Context) error {
	all, err := c.source.TenantsSince(ctx, "")
	if err != nil {
		return fmt.Errorf("read the tenants: %w", err)
	}
	for _, id := range slices.Sorted(maps.Keys(all.Records)) {
		tenant := &storagev1.BackupTenant{Id: id, Record: all.Records[id]}
		err := c.write(&storagev1.BackupRecord{Kind: &storagev1.BackupRecord_Tenant{Tenant: tenant}})
		if err == nil && !codec.IsIntact(tenant.GetRecord()) {
			err = c.reportDamage(&storagev1.BackupDamage{Tenant: id, Cause: "its record does not match its checksum"})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *copier) copySessions(ctx context.Context, tenant string) error {
	for after, more := "", true; more; more = after != "" {
		page, next, err := c.source.List(ctx, tenant, after, pageSize, "")
		if err != nil {
			return fmt.Errorf("list the sessions of tenant %q: %w", tenant, err)
		}
		for _, listing := range page {
			if err := c.copySession(ctx, store.Key{Tenant: tenant, Session: listing.Session}); err != nil {
				return fmt.Errorf("copy session %q of tenant %q: %w", listing.Session, tenant, err)
			}
		}
		after = next
	}
	return nil
}

func (c *copier) copySession(ctx context.Context, key store.Key) error {
	for attempt := 1; ; attempt++ {
		err := c.tryCopySession(ctx, key)
		changed, gone := errors.Is(err, store.ErrConflict), errors.Is(err, store.ErrNotFound)
		if !changed && !gone && !errors.Is(err, store.ErrDamaged) {
			return err
		}
		if err := c.write(&storagev1.BackupRecord{Kind: &storagev1.BackupRecord_DiscardLog{DiscardLog: true}}); err != nil || gone {
			return err
		}
		if changed && attempt < maxAttempts {
			continue
		} else if changed {
			err = fmt.Errorf("its log and receipts did not agree in %d reads", maxAttempts)
		}
		return c.reportDamage(&storagev1.BackupDamage{Tenant: key.Tenant, Session: key.Session, Cause: err.Error(), Omitted: true})
	}
}

func (c *copier) tryCopySession(ctx context.Context, key store.Key) error {
	var check integrityCheck
	state, err := c.source.Dump(ctx, key, func(chunk store.LogChunk) error {
		check.addChunk(chunk)
		return c.write(&storagev1.BackupRecord{Kind: &storagev1.BackupRecord_Log{Log: encodeChunk(key, chunk)}})
	})
	if err != nil {
		return err
	}
	if err := c.write(&storagev1.BackupRecord{Kind: &storagev1.BackupRecord_Session{Session: encodeState(key, state)}}); err != nil {
		return err
	}
	if cause := check.finish(state); cause != "" {
		return c.reportDamage(&storagev1.BackupDamage{Tenant: key.Tenant, Session: key.Session, Cause: cause})
	}
	return nil
}

func (c *copier) reportDamage(damage *storagev1.BackupDamage) error {
	return c.write(&storagev1.BackupRecord{Kind: &storagev1.BackupRecord_Damage{Damage: damage}})
}

// copyDeletions copies the deletions that webhooks have yet to be sent.
func (c *copier) copyDeletions(ctx context.Context) error {
	for after := (store.DeliveryKey{}); ; {
		deliveries, err := c.source.KeysWithTombstones(ctx, after, pageSize)
		if err != nil {
			return fmt.Errorf("list the pending deletions: %w", err)
		} else if len(deliveries) == 0 {
			return nil
		}
		for _, after = range deliveries {
			tombstones, err := c.source.Tombstones(ctx, after)
			if err != nil {
				return fmt.Errorf("read the pending deletions: %w", err)
			}
			for _, tombstone := range tombstones {
				if err := c.write(&storagev1.BackupRecord{Kind: &storagev1.BackupRecord_Deletion{Deletion: encodeDeletion(after, tombstone)}}); err != nil {
					return err
				}
			}
		}
	}
}
