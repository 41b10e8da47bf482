package storetest

import (
	"errors"
	"slices"
	"sync"
	"testing"

	"github.com/boonbane/boonbane/service/internal/store"
)

func deleteErases(t *testing.T, near, far store.Store) {
	key, neighbour := NewKey(), NewKey()
	first, kept := Create(t, near, key), Create(t, near, neighbour)
	second := Advance(t, near, key, first)

	WantError(t, far.Delete(t.Context(), key, store.Deletion{}), nil)
	wantAbsent(t, near, key)
	WantError(t, near.Commit(t.Context(), key, Next(second)), store.ErrConflict)
	WantAt(t, near, neighbour, kept)

	renewed := Create(t, near, key)
	WantAt(t, near, key, renewed)
	wantStatus(t, near, key, second.Entry.RequestID, store.Status{Head: renewed.Head})
}

func listPages(t *testing.T, near, far store.Store) {
	tenant := NewKey().Tenant
	ids := []string{"-", "0", "A", "_", "a", "a-", "a0", "aa", "b"}
	heads := map[string][]byte{}
	for _, id := range slices.Backward(ids) {
		heads[id] = Create(t, near, store.Key{Tenant: tenant, Session: id}).Head
	}
	for _, other := range []string{tenant + "-", tenant + "a", tenant[1:]} {
		Create(t, near, store.Key{Tenant: other, Session: "elsewhere"})
	}
	for _, limit := range []int{1, 2, len(ids), 100} {
		wantEqual(t, "the list", listed(t, far, tenant, limit), ids)
	}

	page, next, err := far.List(t.Context(), tenant, "ab", 5, "n")
	WantError(t, err, nil)
	wantEqual(t, "the page", page, []store.Listing{{Session: "b", Head: heads["b"], Field: []byte("1")}})
	wantEqual(t, "next", next, "")
}

func listAfterRaces(t *testing.T, near, far store.Store) {
	key := NewKey()
	for range 100 {
		var group sync.WaitGroup
		for _, s := range []store.Store{near, far} {
			group.Go(func() {
				if err := s.Delete(t.Context(), key, store.Deletion{}); err != nil && !errors.Is(err, store.ErrNotFound) {
					t.Error(err)
				}
			})
			group.Go(func() {
				for range 2 {
					if err := s.Commit(t.Context(), key, Next(store.Write{})); err != nil && !errors.Is(err, store.ErrConflict) {
						t.Error(err)
					}
				}
			})
		}
		group.Wait()

		var want []string
		if _, err := near.Check(t.Context(), key, ""); err == nil {
			want = []string{key.Session}
		}
		wantEqual(t, "the list", listed(t, near, key.Tenant, 10), want)
	}
}

func subscribers(t *testing.T, near, far store.Store) {
	key := NewKey()
	staying, leaving := Subscribe(t, far, key), Subscribe(t, far, key)
	var last store.Write
	commit := func() { last = Advance(t, near, key, last) }

	staying.WaitAfter(commit)
	leaving.WaitAfter(commit)
	leaving.cancel()
	select {
	case <-leaving.rung:
	default:
	}

	staying.WaitAfter(commit)
	staying.WaitAfter(func() {
		WantError(t, near.Commit(t.Context(), key, store.Write{Expect: last.Head, Head: []byte("unlogged")}), nil)
	})
	staying.WaitAfter(func() { WantError(t, near.Delete(t.Context(), key, store.Deletion{}), nil) })
	wantEqual(t, "wakes after cancelling", len(leaving.rung), 0)
}

// stage appends count entries in two calls, and returns the writes that they stand for.
func stage(t *testing.T, staging store.Staging, count int) (first, last store.Write) {
	t.Helper()
	first = Next(store.Write{})
	last, entries := first, []store.Entry{*first.Entry}
	for len(entries) < count {
		last = Next(last)
		entries = append(entries, *last.Entry)
	}
	WantError(t, staging.Append(t.Context(), entries[:1]), nil)
	WantError(t, staging.Append(t.Context(), entries[1:]), nil)
	return first, last
}

func publish(t *testing.T, staging store.Staging, last store.Write) error {
	return staging.Publish(t.Context(), store.Record{Head: last.Head, Fields: last.Put})
}

func stagedSession(t *testing.T, near, far store.Store) {
	for _, count := range []int{1, 1300} {
		key := NewKey()
		staging := near.Stage(key)
		first, last := stage(t, staging, count)
		wantAbsent(t, far, key)

		WantError(t, publish(t, staging, last), nil)
		WantError(t, staging.Discard(t.Context()), nil)
		WantAt(t, far, key, last)
		wantStatus(t, far, key, first.Entry.RequestID, store.Status{Head: last.Head, Receipt: 1})
		wantEqual(t, "the list", listed(t, far, key.Tenant, 10), []string{key.Session})

		WantAt(t, near, key, Advance(t, far, key, last))
		WantError(t, far.Delete(t.Context(), key, store.Deletion{}), nil)
		wantAbsent(t, near, key)
	}
}

func stagedConflict(t *testing.T, near, far store.Store) {
	key := NewKey()
	loser, winner := near.Stage(key), far.Stage(key)
	_, lost := stage(t, loser, 5)
	_, won := stage(t, winner, 3)

	WantError(t, publish(t, winner, won), nil)
	WantError(t, publish(t, loser, lost), store.ErrConflict)
	WantError(t, loser.Discard(t.Context()), nil)
	WantAt(t, near, key, won)
	wantEqual(t, "the list", listed(t, near, key.Tenant, 10), []string{key.Session})
}

func discardedStaging(t *testing.T, near, _ store.Store) {
	key := NewKey()
	staging := near.Stage(key)
	_, last := stage(t, staging, 3)
	WantError(t, staging.Discard(t.Context()), nil)

	WantError(t, publish(t, staging, last), store.ErrUnavailable)
	wantAbsent(t, near, key)
}

// WantDamaged checks that a session which has lost its head is listed, can be
// neither read nor overwritten, and can be deleted.
func WantDamaged(t *testing.T, s store.Store, key store.Key, last store.Write) {
	t.Helper()
	_, err := s.Load(t.Context(), key)
	WantError(t, err, store.ErrDamaged)
	_, err = s.Check(t.Context(), key, "")
	WantError(t, err, store.ErrDamaged)
	WantError(t, s.Commit(t.Context(), key, Next(last)), store.ErrDamaged)
	WantError(t, s.Commit(t.Context(), key, Next(store.Write{})), store.ErrDamaged)
	WantError(t, publish(t, s.Stage(key), Next(store.Write{})), store.ErrConflict)

	page, _, err := s.List(t.Context(), key.Tenant, "", 10, "n")
	WantError(t, err, nil)
	wantEqual(t, "the page", page, []store.Listing{{Session: key.Session}})

	WantError(t, s.Delete(t.Context(), key, store.Deletion{}), nil)
	wantAbsent(t, s, key)
	WantAt(t, s, key, Create(t, s, key))
}
