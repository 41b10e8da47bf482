package storetest

import (
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/boonbane/boonbane/service/internal/store"
)

// Play creates a session with count entries, and returns its writes.
func Play(t testing.TB, s store.Store, key store.Key, count int) []store.Write {
	t.Helper()
	writes := []store.Write{Create(t, s, key)}
	for len(writes) < count {
		writes = append(writes, Advance(t, s, key, writes[len(writes)-1]))
	}
	return writes
}

// Seal seals a log up to a revision.
func Seal(t testing.TB, s store.Store, key store.Key, through int32) {
	t.Helper()
	for size, err := 1, error(nil); size > 0; {
		size, err = s.Seal(t.Context(), key, through)
		WantError(t, err, nil)
	}
}

// WantHistory checks that a session has exactly these writes, with their receipts.
func WantHistory(t testing.TB, s store.Store, key store.Key, writes []store.Write) {
	t.Helper()
	last := writes[len(writes)-1]
	WantAt(t, s, key, last)
	for i, data := range wholeLog(t, s, key) {
		entry := writes[i].Entry
		wantEqual(t, "an entry", data, entry.Data)
		wantStatus(t, s, key, entry.RequestID, store.Status{Head: last.Head, Receipt: entry.Revision})
	}
}

func sealedThrough(t *testing.T, s store.Store, key store.Key) int32 {
	t.Helper()
	page, _, err := s.List(t.Context(), key.Tenant, "", 1, "n")
	WantError(t, err, nil)
	return page[0].Sealed
}

func sealingChangesNoRead(t *testing.T, near, far store.Store) {
	key := NewKey()
	writes := Play(t, near, key, 12)
	read := func() (pages [][][]byte) {
		for from := range int32(14) {
			for _, bounds := range [][2]int{{1, 1}, {3, math.MaxInt32}, {100, 20}, {100, math.MaxInt32}} {
				page, err := far.ReadLog(t.Context(), key, from+1, bounds[0], bounds[1])
				WantError(t, err, nil)
				pages = append(pages, append([][]byte{}, page...))
			}
		}
		return pages
	}
	want := read()
	for _, through := range []int32{1, 5, 11} {
		Seal(t, near, key, through)
		wantEqual(t, "the sealed revision", sealedThrough(t, far, key), through)
		wantEqual(t, "the pages", read(), want)
	}
	Seal(t, near, key, 12)
	wantEqual(t, "the sealed revision", sealedThrough(t, far, key), 11)
	WantHistory(t, far, key, append(writes, Advance(t, far, key, writes[11])))
}

func sealedWriteSentAgain(t *testing.T, near, far store.Store) {
	key := NewKey()
	writes := Play(t, near, key, 2)
	anonymous := Next(writes[1])
	anonymous.Entry.RequestID = ""
	WantError(t, near.Commit(t.Context(), key, anonymous), nil)
	last := Advance(t, near, key, anonymous)
	Seal(t, far, key, 3)

	for _, applied := range append(writes, anonymous) {
		WantError(t, near.Commit(t.Context(), key, applied), nil)
	}
	stale := Next(writes[1])
	WantError(t, near.Commit(t.Context(), key, stale), store.ErrConflict)
	WantError(t, near.Commit(t.Context(), key, Next(store.Write{})), store.ErrConflict)
	stale.Entry.RequestID = writes[0].Entry.RequestID
	WantError(t, near.Commit(t.Context(), key, stale), store.ErrRepeat)
	WantAt(t, far, key, last)
}

func sealingRacesPlay(t *testing.T, near, far store.Store) {
	key := NewKey()
	writes := Play(t, near, key, 1)
	for len(writes) < 100 {
		var group sync.WaitGroup
		for i, s := range []store.Store{near, far} {
			group.Go(func() {
				if _, err := s.Seal(t.Context(), key, int32(len(writes)-i)); err != nil {
					t.Error(err)
				}
			})
		}
		next := Advance(t, near, key, writes[len(writes)-1])
		WantAt(t, far, key, next)
		group.Wait()
		writes = append(writes, next)
	}
	WantHistory(t, far, key, writes)
	if sealed := sealedThrough(t, far, key); sealed < 90 {
		t.Errorf("only %d were sealed", sealed)
	}
}

func blocksGoWithTheirSession(t *testing.T, near, far store.Store) {
	key := NewKey()
	Play(t, near, key, 6)
	Seal(t, near, key, 5)
	WantError(t, far.Delete(t.Context(), key, store.Deletion{}), nil)
	wantAbsent(t, near, key)
	Seal(t, near, key, 5)

	writes := Play(t, near, key, 4)
	Seal(t, near, key, 2)
	WantHistory(t, far, key, writes)
}

func tenantsAreFound(t *testing.T, near, far store.Store) {
	key := NewKey()
	want := []string{key.Tenant, key.Tenant + "-", key.Tenant + "0", key.Tenant + "a"}
	for _, tenant := range want {
		Create(t, near, store.Key{Tenant: tenant, Session: "a"})
		Create(t, near, store.Key{Tenant: tenant, Session: "sessions"})
	}
	found, err := far.TenantsWithSessions(t.Context())
	WantError(t, err, nil)
	found = slices.DeleteFunc(found, func(tenant string) bool { return !slices.Contains(want, tenant) })
	slices.Sort(found)
	wantEqual(t, "the tenants", found, want)
}
