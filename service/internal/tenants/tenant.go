package tenants

import (
	"cmp"
	"fmt"
	"time"

	"golang.org/x/time/rate"

	"github.com/boonbane/boonbane/engine"
	"github.com/boonbane/boonbane/internal/fact"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/store/codec"
)

const defaultSessionsPerUser = 20

// A Tenant is a snapshot of one tenant id, which may not exist. It is shared, and must not be modified.
type Tenant struct {
	ID string
	// Named means that this server's flags name it, so it exists even with no record.
	Named bool
	// Record is nil if the store has none.
	Record *storagev1.Tenant

	unreadable error
	calls      *rate.Limiter // nil for no limit
}

func (r *Registry) decode(id string, encoded []byte) *Tenant {
	t := &Tenant{ID: id, Named: r.named[id]}
	if encoded == nil {
		return t
	}
	record := &storagev1.Tenant{}
	if err := codec.Decode(encoded, record); err != nil {
		t.unreadable = fmt.Errorf("%w: %w", fault.Refuse(fault.StoreUnavailable,
			"The stored record of tenant %s is damaged, or from a newer release.", fact.Quoted("tenant", id)), err)
		return t
	}
	t.Record = record
	if perSecond := record.GetSettings().GetCallsPerSecond(); perSecond > 0 {
		t.calls = rate.NewLimiter(rate.Limit(perSecond), int(perSecond))
	}
	return t
}

// Exists reports whether the tenant is named, or was created and has not been deleted.
func (t *Tenant) Exists() bool {
	return t.Named || t.unreadable != nil || t.Record != nil && !t.Record.GetDeleted()
}

// Deleted reports whether the tenant has been deleted.
func (t *Tenant) Deleted() bool { return t.Record.GetDeleted() && !t.Named }

// Settings returns what the operator has set. Its getters work on a tenant with no record.
func (t *Tenant) Settings() *storagev1.TenantSettings { return t.Record.GetSettings() }

// MaxSessionsPerUser returns how many sessions one person may have created.
func (t *Tenant) MaxSessionsPerUser() int {
	return int(cmp.Or(t.Settings().GetMaxSessionsPerUser(), defaultSessionsPerUser))
}

// CountCall counts one call toward the tenant's rate on this replica.
func (t *Tenant) CountCall() error {
	if t.calls == nil || t.calls.Allow() {
		return nil
	}
	perSecond := t.Settings().GetCallsPerSecond()
	return fault.Throttled(max(time.Second/time.Duration(perSecond), time.Millisecond),
		fmt.Sprintf("This tenant may make %d calls a second. Wait a moment and try again.", perSecond))
}

func (t *Tenant) hasQuotas() bool {
	s := t.Settings()
	return s.GetMaxSessions() > 0 || s.GetCallsPerSecond() > 0 || s.GetMaxLogBytes() > 0
}

// NotFound refuses a call on a tenant that does not exist.
func NotFound(id string) error {
	return fault.Refuse(engine.NotFound, "missing.tenant", fact.Quoted("tenant", id))
}
