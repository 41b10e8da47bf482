package tenants

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/service/internal/fault"
)

// CountSessions returns about how many sessions a tenant has.
func (r *Registry) CountSessions(ctx context.Context, id string) (int, error) {
	count, err := r.store.CountSessions(ctx, id)
	if err != nil {
		return 0, fmt.Errorf("count the tenant's sessions: %w", err)
	}
	return count, nil
}

// A cachedCount records that a listing of a tenant's sessions confirmed that its quota was full.
type cachedCount struct {
	mu             sync.Mutex
	quota, counted int
	checked        time.Time
}

// cachedCountTTL is how long IsFull trusts a confirmed count without listing again.
const cachedCountTTL = time.Minute

// IsFull reports whether a tenant has reached its quota of sessions. The store's count is
// quick but can be too high after an outage, so a full count is confirmed by listing.
func (r *Registry) IsFull(ctx context.Context, t *Tenant) (bool, error) {
	quota := int(t.Settings().GetMaxSessions())
	if quota == 0 {
		return false, nil
	}
	counted, err := r.CountSessions(ctx, t.ID)
	if err != nil || counted < quota {
		return false, err
	}
	cached, _ := r.cachedCounts.LoadOrStore(t.ID, &cachedCount{})
	last := cached.(*cachedCount)
	last.mu.Lock()
	defer last.mu.Unlock()
	if last.quota == quota && last.counted <= counted && time.Since(last.checked) < cachedCountTTL {
		return true, nil
	}
	full, err := r.hasSessions(ctx, t.ID, quota)
	if full {
		last.quota, last.counted, last.checked = quota, counted, time.Now()
	}
	return full, err
}

// WasDeleted asks the store whether a tenant has been deleted since it was found. Whoever
// creates a session asks afterwards, and deletes the session if so: a tenant and its sessions
// are in different Cluster slots, so Delete cannot be sure that none is being created.
//
// It reads only the records written since the last poll, which is usually none.
func (r *Registry) WasDeleted(ctx context.Context, t *Tenant) (bool, error) {
	if t.Named || t.Record == nil {
		return false, nil
	}
	known := r.current.Load()
	changes, err := r.store.TenantsSince(ctx, known.version)
	if err != nil {
		return false, fmt.Errorf("read the tenants' changes: %w", err)
	}
	if record, changed := changes.Records[t.ID]; changed || changes.Whole {
		return r.decode(t.ID, record).Deleted(), nil
	}
	return known.tenant(t.ID).Deleted(), nil
}

func (r *Registry) mustBeEmpty(ctx context.Context, id string) error {
	if some, err := r.hasSessions(ctx, id, 1); !some {
		return err
	}
	return fault.Refuse(fault.TenantNotEmpty, "refusal.tenantNotEmpty", fact.Quoted("tenant", id))
}

// hasSessions lists a tenant's sessions until it has found as many as are wanted.
func (r *Registry) hasSessions(ctx context.Context, id string, wanted int) (bool, error) {
	for after := ""; ; {
		page, next, err := r.store.List(ctx, id, after, 500, "")
		if err != nil {
			return false, fmt.Errorf("list the tenant's sessions: %w", err)
		}
		if wanted -= len(page); wanted <= 0 || next == "" {
			return wanted <= 0, nil
		}
		after = next
	}
}
