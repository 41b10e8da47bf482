package redisstore

import (
	"testing"

	"github.com/boonbane/boonbane/internal/testkit/redistest"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/storetest"
)

func TestTenantsConformance(t *testing.T) {
	for name, start := range map[string]func(*testing.T) string{
		"single":  func(t *testing.T) string { return redistest.Start(t).URL },
		"cluster": func(t *testing.T) string { return redistest.StartCluster(t).URL },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url := start(t)
			storetest.RunTenants(t, open(t, url), open(t, url))
		})
	}
}

func TestAFullRedisLetsATenantShrinkButNotGrow(t *testing.T) {
	server := redistest.Start(t)
	s, old := open(t, server.URL), []byte("two keys")
	storetest.WantError(t, s.SwapTenant(t.Context(), "guild", nil, old), nil)
	server.Do("CONFIG", "SET", "maxmemory", "1")
	storetest.WantError(t, s.SwapTenant(t.Context(), "guild", old, []byte("three keys")), store.ErrUnavailable)
	storetest.WantError(t, s.SwapTenant(t.Context(), "guild", old, []byte("one key")), nil)
}
