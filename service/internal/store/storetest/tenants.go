package storetest

import (
	"errors"
	"fmt"
	"maps"
	"sync"
	"testing"

	"github.com/boonbane/boonbane/service/internal/store"
)

// RunTenants tests [store.Tenants] through two stores that share data, which has no tenant yet.
func RunTenants(t *testing.T, near, far store.Store) {
	for _, test := range []struct {
		name string
		run  func(t *testing.T, near, far store.Store)
	}{
		{"a copy follows the writes", copyFollows},
		{"a swap needs the record that is there", swapChecks},
		{"racing swaps lose nothing", racingSwaps},
		{"a tenant's sessions are counted", sessionsCounted},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, near, far) })
	}
}

func wantTenant(t *testing.T, r store.Store, tenant string, want []byte) {
	t.Helper()
	got, err := r.ReadTenant(t.Context(), tenant)
	WantError(t, err, nil)
	wantEqual(t, "the tenant's record", got, want)
}

func copyFollows(t *testing.T, near, far store.Store) {
	version := ""
	wantChanges := func(whole bool, want map[string][]byte) {
		t.Helper()
		changes, err := far.TenantsSince(t.Context(), version)
		WantError(t, err, nil)
		wantEqual(t, "whether the changes are whole", changes.Whole, whole)
		if len(want)+len(changes.Records) > 0 {
			wantEqual(t, "the changed records", changes.Records, want)
		}
		version = changes.Version
	}
	all := map[string][]byte{}
	write := func(tenant, record string) {
		t.Helper()
		WantError(t, near.SwapTenant(t.Context(), tenant, all[tenant], []byte(record)), nil)
		all[tenant] = []byte(record)
	}

	wantChanges(true, nil)
	write("guild", "1")
	write("club", "\x00\xff")
	wantChanges(true, all)
	wantChanges(false, nil)
	write("guild", "22")
	write("guild", "3")
	wantChanges(false, map[string][]byte{"guild": []byte("3")})

	version = "of a write that was lost"
	wantChanges(true, all)

	crowd := map[string][]byte{}
	var writers sync.WaitGroup
	for i := range store.RecentTenantWrites {
		tenant := fmt.Sprint("t", i)
		crowd[tenant] = []byte(tenant)
		writers.Go(func() {
			if err := near.SwapTenant(t.Context(), tenant, nil, []byte(tenant)); err != nil {
				t.Error(err)
			}
		})
		if i%50 == 49 {
			writers.Wait()
		}
	}
	writers.Wait()
	maps.Copy(all, crowd)
	wantChanges(true, all)
	wantChanges(false, nil)
}

func swapChecks(t *testing.T, near, far store.Store) {
	tenant, first, second := NewKey().Tenant, []byte("first"), []byte("second")
	wantTenant(t, far, tenant, nil)
	WantError(t, near.SwapTenant(t.Context(), tenant, first, second), store.ErrConflict)
	wantTenant(t, far, tenant, nil)
	for range 2 { // as after a lost reply
		WantError(t, near.SwapTenant(t.Context(), tenant, nil, first), nil)
	}
	WantError(t, far.SwapTenant(t.Context(), tenant, nil, second), store.ErrConflict)
	wantTenant(t, far, tenant, first)
	WantError(t, far.SwapTenant(t.Context(), tenant, first, second), nil)
	wantTenant(t, near, tenant, second)
}

func racingSwaps(t *testing.T, near, far store.Store) {
	const each = 10
	tenant := NewKey().Tenant
	var writers sync.WaitGroup
	for name, r := range []store.Store{near, far, near, far} {
		writers.Go(func() {
			for written := 0; written < each; {
				old, err := r.ReadTenant(t.Context(), tenant)
				if err == nil {
					err = r.SwapTenant(t.Context(), tenant, old, fmt.Append(nil, string(old), name))
				}
				if err == nil {
					written++
				} else if !errors.Is(err, store.ErrConflict) {
					t.Error(err)
					return
				}
			}
		})
	}
	writers.Wait()
	record, err := far.ReadTenant(t.Context(), tenant)
	WantError(t, err, nil)
	wantEqual(t, "the number of writes", len(record), 4*each)
}

func sessionsCounted(t *testing.T, near, far store.Store) {
	key := NewKey()
	wantCount := func(want int) {
		t.Helper()
		got, err := far.CountSessions(t.Context(), key.Tenant)
		WantError(t, err, nil)
		wantEqual(t, "the count", got, want)
	}
	wantCount(0)
	Create(t, near, key)
	Create(t, near, store.Key{Tenant: key.Tenant, Session: "other"})
	Create(t, near, store.Key{Tenant: key.Tenant + "2", Session: key.Session})
	wantCount(2)
	WantError(t, near.Delete(t.Context(), key, store.Deletion{}), nil)
	wantCount(1)
}
