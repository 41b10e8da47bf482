package storetest

import (
	"errors"
	"maps"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/boonbane/boonbane/internal/ids"
	"github.com/boonbane/boonbane/internal/testkit/process"
	"github.com/boonbane/boonbane/service/internal/store"
)

// RunOutbox tests [store.Outbox] through two stores that share data, which has no tombstone yet.
func RunOutbox(t *testing.T, near, far store.Store) {
	for _, test := range []struct {
		name string
		run  func(t *testing.T, near, far store.Store)
	}{
		{"tombstones are listed and dropped", tombstonesListed},
		{"a lease has one holder", oneHolder},
		{"a lease expires unless it is renewed", leaseExpires},
		{"cursors and notes pass to the next holder", progressPasses},
		{"a lease outlasts its session, and a cursor does not", leaseOutlastsSession},
		{"each deletion leaves its tombstones", deletionsLeaveTombstones},
		{"a deletion that is refused leaves none", refusedDeletion},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, near, far) })
	}
}

// WantClaim takes a delivery lease for longer than a test lasts.
func WantClaim(t testing.TB, s store.Outbox, delivery store.DeliveryKey, holder string) store.Claim {
	t.Helper()
	claim, err := s.ClaimDelivery(t.Context(), delivery, holder, time.Hour)
	WantError(t, err, nil)
	return claim
}

// WantTombstones checks how many tombstones a key has, and returns them.
func WantTombstones(t testing.TB, s store.Outbox, delivery store.DeliveryKey, count int) []store.Tombstone {
	t.Helper()
	deletions, err := s.Tombstones(t.Context(), delivery)
	WantError(t, err, nil)
	wantEqual(t, "the number of tombstones", len(deletions), count)
	return deletions
}

func wantHeld(t *testing.T, s store.Outbox, delivery store.DeliveryKey) {
	t.Helper()
	_, err := s.ClaimDelivery(t.Context(), delivery, ids.New(), time.Hour)
	WantError(t, err, store.ErrConflict)
}

func oneHolder(t *testing.T, near, far store.Store) {
	delivery := store.DeliveryKey{Key: NewKey(), Webhook: "a"}
	var winners atomic.Int32
	var racers sync.WaitGroup
	for _, s := range []store.Store{near, far, near, far, near, far} {
		racers.Go(func() {
			holder := ids.New()
			_, err := s.ClaimDelivery(t.Context(), delivery, holder, time.Hour)
			_, again := s.ClaimDelivery(t.Context(), delivery, holder, time.Hour) // as after a lost reply
			if err == nil && again == nil {
				winners.Add(1)
			} else if !errors.Is(err, store.ErrConflict) {
				t.Errorf("a claim gave %v, and then %v", err, again)
			}
		})
	}
	racers.Wait()
	wantEqual(t, "the number of holders", winners.Load(), 1)

	WantError(t, far.RenewDelivery(t.Context(), delivery, "another", time.Hour), store.ErrConflict)
	WantError(t, far.ReleaseDelivery(t.Context(), delivery, "another", store.Progress{}), nil)
	wantHeld(t, far, delivery)
	WantClaim(t, far, store.DeliveryKey{Key: delivery.Key, Webhook: "b"}, "another")
	wantAbsent(t, far, delivery.Key)
}

func leaseExpires(t *testing.T, near, far store.Store) {
	delivery := store.DeliveryKey{Key: NewKey(), Webhook: "a"}
	Create(t, near, delivery.Key)
	WantClaim(t, near, delivery, "first")
	WantError(t, near.RenewDelivery(t.Context(), delivery, "first", time.Millisecond), nil)
	process.Await(t, "the lease to expire", func() bool {
		_, err := far.ClaimDelivery(t.Context(), delivery, "second", time.Hour)
		return err == nil
	})
	WantError(t, near.RenewDelivery(t.Context(), delivery, "first", time.Hour), store.ErrConflict)
	WantError(t, near.ReleaseDelivery(t.Context(), delivery, "first", store.Progress{Cursor: "late"}), nil)
	wantEqual(t, "the cursors", WantClaim(t, far, delivery, "second").Cursors, "")
}

func progressPasses(t *testing.T, near, far store.Store) {
	key := NewKey()
	last := Create(t, near, key)
	pass := func(webhook string, progress store.Progress, want map[string]string) {
		t.Helper()
		delivery := store.DeliveryKey{Key: key, Webhook: webhook}
		WantClaim(t, near, delivery, "first")
		WantError(t, near.ReleaseDelivery(t.Context(), delivery, "first", progress), nil)
		last = Advance(t, near, key, last)

		WantClaim(t, far, delivery, "second")
		claim := WantClaim(t, far, delivery, "second")
		wantEqual(t, "the head", claim.Head, last.Head)
		wantEqual(t, "the note", claim.Note, progress.Note)
		wantEqual(t, "the cursors", maps.Collect(claim.Cursors.All()), want)
		WantError(t, far.ReleaseDelivery(t.Context(), delivery, "second", store.Progress{}), nil)

		page, _, err := far.List(t.Context(), key.Tenant, "", 1, "n")
		WantError(t, err, nil)
		wantEqual(t, "the listed cursors", page[0].Cursors, claim.Cursors)
		head, cursors, err := far.ReadCursors(t.Context(), key)
		WantError(t, err, nil)
		wantEqual(t, "what is read", store.Claim{Head: head, Cursors: cursors, Note: claim.Note}, claim)
		WantAt(t, far, key, last)
	}
	pass("a", store.Progress{Cursor: "1"}, map[string]string{"a": "1"})
	pass("ab", store.Progress{Cursor: "2.x-y:z", Note: "in two words"}, map[string]string{"a": "1", "ab": "2.x-y:z"})
	pass("ab", store.Progress{}, map[string]string{"a": "1", "ab": "2.x-y:z"})
	pass("a", store.Progress{Cursor: "3"}, map[string]string{"a": "3", "ab": "2.x-y:z"})
	pass("c", store.Progress{Cursor: "4", Forget: []string{"a", "unknown"}}, map[string]string{"ab": "2.x-y:z", "c": "4"})
}

func leaseOutlastsSession(t *testing.T, near, far store.Store) {
	delivery := store.DeliveryKey{Key: NewKey(), Webhook: "a"}
	Create(t, near, delivery.Key)
	WantClaim(t, near, delivery, "first")
	WantError(t, near.ReleaseDelivery(t.Context(), delivery, "first", store.Progress{Cursor: "1"}), nil)
	WantClaim(t, near, delivery, "second")

	WantError(t, far.Delete(t.Context(), delivery.Key, store.Deletion{}), nil)
	wantHeld(t, far, delivery)
	WantError(t, near.ReleaseDelivery(t.Context(), delivery, "second", store.Progress{Cursor: "2"}), nil)
	wantAbsent(t, far, delivery.Key)
	_, _, err := far.ReadCursors(t.Context(), delivery.Key)
	WantError(t, err, store.ErrNotFound)
	wantEqual(t, "the claim", WantClaim(t, far, delivery, "third"), store.Claim{})
	first := Create(t, near, delivery.Key)
	wantEqual(t, "the claim", WantClaim(t, far, delivery, "third"), store.Claim{Head: first.Head})
}

// Delete makes a session and deletes it, with a tombstone for each webhook.
func Delete(t testing.TB, s store.Store, key store.Key, webhooks ...string) {
	t.Helper()
	Create(t, s, key)
	WantError(t, s.Delete(t.Context(), key, store.Deletion{Webhooks: webhooks}), nil)
}

func deletionsLeaveTombstones(t *testing.T, near, far store.Store) {
	key, began := NewKey(), time.Now().Truncate(time.Microsecond)
	a, b := store.DeliveryKey{Key: key, Webhook: "a"}, store.DeliveryKey{Key: key, Webhook: "b"}
	WantError(t, near.Delete(t.Context(), key, store.Deletion{Webhooks: []string{"a"}}), store.ErrNotFound)
	Delete(t, near, key)
	WantTombstones(t, far, a, 0)

	Delete(t, near, key, "a", "b")
	Delete(t, near, key, "a")
	Create(t, near, key)
	both, first := WantTombstones(t, far, a, 2), WantTombstones(t, far, b, 1)[0]
	if both[0] != first || both[1].ID == first.ID || first.Time.Before(began) || !both[1].Time.After(first.Time) {
		t.Fatalf("the tombstones are %v, and the first is %v", both, first)
	}
	WantError(t, far.DeleteTombstone(t.Context(), a, first.ID), nil)
	wantEqual(t, "the tombstones", WantTombstones(t, near, a, 1), both[1:])
	WantTombstones(t, near, b, 1)
}

func refusedDeletion(t *testing.T, near, far store.Store) {
	delivery := store.DeliveryKey{Key: NewKey(), Webhook: "a"}
	first := Create(t, near, delivery.Key)
	last := Advance(t, near, delivery.Key, first)
	WantError(t, far.Delete(t.Context(), delivery.Key, store.Deletion{Expect: first.Head, Webhooks: []string{"a"}}), store.ErrConflict)
	WantAt(t, near, delivery.Key, last)
	wantEqual(t, "the list", listed(t, near, delivery.Tenant, 10), []string{delivery.Session})
	WantTombstones(t, near, delivery, 0)

	WantError(t, far.Delete(t.Context(), delivery.Key, store.Deletion{Expect: last.Head, Webhooks: []string{"a"}}), nil)
	wantAbsent(t, near, delivery.Key)
	WantTombstones(t, near, delivery, 1)
}

func tombstonesListed(t *testing.T, near, far store.Store) {
	delivery := func(webhook, session string) store.DeliveryKey {
		return store.DeliveryKey{Key: store.Key{Tenant: "guild", Session: session}, Webhook: webhook}
	}
	wantAfter := func(after store.DeliveryKey, want ...store.DeliveryKey) {
		t.Helper()
		var got []store.DeliveryKey
		for {
			page, err := far.KeysWithTombstones(t.Context(), after, 2)
			WantError(t, err, nil)
			if len(page) == 0 {
				break
			}
			got, after = append(got, page...), page[len(page)-1]
		}
		wantEqual(t, "the keys", got, want)
	}
	wantAfter(store.DeliveryKey{})
	for _, session := range []string{"x", "x", "x", "x-1"} {
		Delete(t, near, delivery("", session).Key, "a", "ab")
	}
	wantAfter(store.DeliveryKey{}, delivery("a", "x"), delivery("a", "x-1"), delivery("ab", "x"), delivery("ab", "x-1"))
	wantAfter(delivery("a", store.LastSession), delivery("ab", "x"), delivery("ab", "x-1"))
	WantError(t, near.DeleteTombstones(t.Context(), "guild", "a"), nil)
	wantAfter(store.DeliveryKey{}, delivery("ab", "x"), delivery("ab", "x-1"))
}
