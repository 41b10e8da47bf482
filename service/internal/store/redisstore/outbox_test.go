package redisstore

import (
	"testing"
	"time"

	"github.com/boonbane/boonbane/internal/testkit/redistest"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/storetest"
)

func TestOutboxConformance(t *testing.T) {
	for name, start := range map[string]func(*testing.T) string{
		"single":  func(t *testing.T) string { return redistest.Start(t).URL },
		"cluster": func(t *testing.T) string { return redistest.StartCluster(t).URL },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url := start(t)
			storetest.RunOutbox(t, open(t, url), open(t, url))
		})
	}
}

func TestATombstoneCountsOnlyOnceItsSessionIsGone(t *testing.T) {
	server := redistest.Start(t)
	s := open(t, server.URL)
	for _, damaged := range []bool{false, true} {
		delivery := store.DeliveryKey{Key: storetest.NewKey(), Webhook: "a"}
		storetest.Create(t, s, delivery.Key)
		if damaged {
			server.Do("SET", stateKey(delivery.Key), "not a hash")
		}
		// A replica dies between the tombstone and the deletion.
		generation := s.client.HGet(t.Context(), stateKey(delivery.Key), generationField).Val()
		storetest.WantError(t, s.addTombstones(t.Context(), delivery.Key, generation, []string{"a"}), nil)
		storetest.WantClaim(t, s, delivery, "holder")
		storetest.WantTombstones(t, s, delivery, 0)

		storetest.WantError(t, s.Delete(t.Context(), delivery.Key, store.Deletion{}), nil)
		storetest.Create(t, s, delivery.Key)
		storetest.WantTombstones(t, s, delivery, 1)
	}
}

func TestAFullRedisGoesOnDeliveringAndIsLeftEmpty(t *testing.T) {
	server := redistest.Start(t)
	s, delivery := open(t, server.URL), store.DeliveryKey{Key: storetest.NewKey(), Webhook: "a"}
	storetest.Create(t, s, delivery.Key)
	server.Do("CONFIG", "SET", "maxmemory", "1")

	storetest.WantClaim(t, s, delivery, "first")
	storetest.WantError(t, s.RenewDelivery(t.Context(), delivery, "first", time.Hour), nil)
	storetest.WantError(t, s.ReleaseDelivery(t.Context(), delivery, "first", store.Progress{Cursor: "1", Note: "note"}), nil)
	if claim := storetest.WantClaim(t, s, delivery, "second"); claim.Cursors.Of("a") != "1" {
		t.Errorf("the claim is %+v", claim)
	}
	storetest.WantError(t, s.Delete(t.Context(), delivery.Key, store.Deletion{Webhooks: []string{"a"}}), nil)
	storetest.WantError(t, s.DeleteTombstone(t.Context(), delivery, storetest.WantTombstones(t, s, delivery, 1)[0].ID), nil)
	storetest.WantError(t, s.ReleaseDelivery(t.Context(), delivery, "second", store.Progress{Cursor: "2"}), nil)
	if left := server.Do("KEYS", "*").([]any); len(left) > 0 {
		t.Errorf("Redis still has %v", left)
	}
}
