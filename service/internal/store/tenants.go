package store

import "context"

// RecentTenantWrites is how many writes a caller of [Tenants.TenantsSince] may fall behind
// before it is given every record again.
const RecentTenantWrites = 1000

// Tenants keeps one record for each tenant, and never removes one.
type Tenants interface {
	// ReadTenant returns a tenant's record, or nil if it has none.
	ReadTenant(ctx context.Context, tenant string) ([]byte, error)

	// SwapTenant is a compare-and-swap of a tenant's record. old is nil for none, and next is
	// not empty. It fails with ErrConflict if the record is neither old nor already next.
	SwapTenant(ctx context.Context, tenant string, old, next []byte) error

	// TenantsSince returns the records written since a version, or all for the empty version.
	// With nothing new it costs one small read.
	TenantsSince(ctx context.Context, version string) (TenantChanges, error)

	// CountSessions returns how many sessions a tenant has. It may also count those
	// that are being created, or whose creation or deletion was cut short.
	CountSessions(ctx context.Context, tenant string) (int, error)
}

// TenantChanges bring a copy of the tenants' records up to date.
type TenantChanges struct {
	// Version is what to pass to TenantsSince next time.
	Version string
	// Whole means that Records replace the copy: the version was too old, or names a
	// write that a failover has lost.
	Whole   bool
	Records map[string][]byte
}
