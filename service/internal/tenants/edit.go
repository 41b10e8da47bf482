package tenants

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/boonbane/boonbane/engine"
	"github.com/boonbane/boonbane/internal/fact"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/codec"
)

// Read returns a tenant from the store, bypassing the cache. It fails if there is none.
func (r *Registry) Read(ctx context.Context, id string) (*Tenant, error) {
	t, _, err := r.read(ctx, id)
	if err != nil {
		return nil, err
	}
	return t, t.mustExist()
}

func (r *Registry) read(ctx context.Context, id string) (t *Tenant, encoded []byte, err error) {
	if encoded, err = r.store.ReadTenant(ctx, id); err != nil {
		return nil, nil, fmt.Errorf("read the tenant: %w", err)
	}
	return r.decode(id, encoded), encoded, nil
}

func (t *Tenant) mustExist() error {
	if !t.Exists() {
		return NotFound(t.ID)
	}
	return t.unreadable
}

// Create makes a tenant under an id that has never been used.
func (r *Registry) Create(ctx context.Context, id string, settings *storagev1.TenantSettings) (*Tenant, error) {
	record := &storagev1.Tenant{Secret: newSecret(), Settings: settings}
	return r.write(ctx, id, func(now *Tenant) (*storagev1.Tenant, error) {
		switch {
		case bytes.Equal(now.Record.GetSecret(), record.GetSecret()):
			return now.Record, nil // An earlier attempt was stored, but its reply was lost.
		case now.Exists():
			return nil, fault.Refuse(engine.AlreadyExists, "There is already a tenant %s.", fact.Quoted("tenant", id))
		case now.Deleted():
			return nil, fault.Refuse(engine.AlreadyExists, "The tenant %s was deleted, and its id is never given again.", fact.Quoted("tenant", id))
		}
		return record, nil
	})
}

// Update calls edit on a copy of a tenant's record, and stores it by compare-and-swap. After a
// conflict it calls edit again, possibly on a record that already has the change.
func (r *Registry) Update(ctx context.Context, id string, edit func(*storagev1.Tenant) error) (*Tenant, error) {
	return r.write(ctx, id, func(now *Tenant) (*storagev1.Tenant, error) {
		if err := now.mustExist(); err != nil {
			return nil, err
		}
		record := now.Record.CloneVT()
		if record.GetSecret() == nil { // a named tenant's first edit
			record = &storagev1.Tenant{Secret: newSecret(), Settings: &storagev1.TenantSettings{}}
		}
		return record, edit(record)
	})
}

// write stores the record that decide returns, and refreshes the cache before it returns.
func (r *Registry) write(ctx context.Context, id string, decide func(now *Tenant) (*storagev1.Tenant, error)) (*Tenant, error) {
	written := &Tenant{ID: id, Named: r.named[id]}
	err := store.Retry(ctx, store.ErrConflict, func() error {
		now, encoded, err := r.read(ctx, id)
		if err != nil {
			return err
		}
		if written.Record, err = decide(now); err != nil || written.Record.EqualVT(now.Record) {
			return err
		}
		return r.swap(ctx, id, encoded, codec.Encode(written.Record))
	})
	if err != nil {
		return nil, err
	}
	return written, nil
}

func (r *Registry) swap(ctx context.Context, id string, old, next []byte) error {
	if err := r.store.SwapTenant(ctx, id, old, next); err != nil {
		return fmt.Errorf("write the tenant: %w", err)
	}
	_ = r.catchUp(ctx) // If this fails, the snapshot goes stale within maxAge.
	return nil
}

// Delete replaces the record of a tenant that has no sessions with a tombstone.
func (r *Registry) Delete(ctx context.Context, id string) error {
	if r.named[id] {
		return fault.Refuse(fault.PermissionDenied, "denied.deleteTenant", fact.Quoted("tenant", id))
	}
	tombstone := codec.Encode(&storagev1.Tenant{Deleted: true})
	var previous []byte
	err := store.Retry(ctx, store.ErrConflict, func() error {
		now, encoded, err := r.read(ctx, id)
		if err != nil {
			return err
		} else if !now.Exists() {
			return NotFound(id)
		}
		if err := r.mustBeEmpty(ctx, id); err != nil {
			return err
		}
		previous = encoded
		return r.swap(ctx, id, encoded, tombstone)
	})
	if err != nil {
		return err
	}
	// A concurrent create is either listed by now, and the deletion is undone, or sees the tombstone (see WasDeleted).
	if err = r.mustBeEmpty(ctx, id); isRefusal(err) {
		return cmp.Or(r.swap(context.WithoutCancel(ctx), id, tombstone, previous), err)
	}
	return err
}

func isRefusal(err error) bool {
	_, ok := errors.AsType[*engine.Refusal](err)
	return ok
}

func newSecret() []byte { return []byte(rand.Text()) }
