// Package storetest is the conformance suite for implementations of [store.Store].
package storetest

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	mathrand "math/rand/v2"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/boonbane/boonbane/internal/testkit/process"
	"github.com/boonbane/boonbane/service/internal/store"
)

// Run tests two stores that share data, as two replicas' do. near and far may be the same store.
func Run(t *testing.T, near, far store.Store) {
	for _, test := range []struct {
		name string
		run  func(t *testing.T, near, far store.Store)
	}{
		{"an absent session", absentSession},
		{"a commit puts, removes and logs", commitPutsRemovesAndLogs},
		{"bytes and names are kept as given", bytesAndNames},
		{"a write of many fields", manyFields},
		{"a stale write changes nothing", staleWrite},
		{"a receipt comes before a conflict", receipts},
		{"a write that has been applied succeeds again", resentWrite},
		{"a session created again has a new head", createdAgain},
		{"racing writers lose and double nothing", racingWriters},
		{"a load sees no half write", atomicLoad},
		{"a cancelled call writes nothing", cancelledCall},
		{"the log is read within bounds", logBounds},
		{"a delete erases everything", deleteErases},
		{"a list pages in order", listPages},
		{"a list agrees after creates race deletes", listAfterRaces},
		{"subscribers are notified", subscribers},
		{"a staged session appears whole", stagedSession},
		{"staging refuses a key that is in use", stagedConflict},
		{"a discarded staging cannot be published", discardedStaging},
		{"sealing changes no read", sealingChangesNoRead},
		{"a write that has been sealed succeeds again", sealedWriteSentAgain},
		{"sealing races play", sealingRacesPlay},
		{"blocks are deleted with their session", blocksGoWithTheirSession},
		{"every tenant is found", tenantsAreFound},
		{"links page in order of session", linkPages},
		{"a link is listed with its target", linkTargets},
		{"people's indexes share nothing", separateIndexes},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, near, far) })
	}
}

// NewKey returns a key in a tenant of its own.
func NewKey() store.Key { return store.Key{Tenant: rand.Text(), Session: "game"} }

// Next returns a write that follows last, or creates a session if last is the
// zero Write. It sets the field "n" and logs "entry n", where n is its revision.
func Next(last store.Write) store.Write {
	revision := int32(1)
	if last.Entry != nil {
		revision = last.Entry.Revision + 1
	}
	return store.Write{
		Expect: last.Head,
		Head:   []byte(rand.Text()),
		Put:    map[string][]byte{"n": fmt.Append(nil, revision)},
		Entry: &store.Entry{
			Revision: revision, Token: mathrand.Uint64(), RequestID: rand.Text(), Data: fmt.Append(nil, "entry ", revision),
		},
	}
}

// Advance commits the write that follows last, and returns it.
func Advance(t testing.TB, s store.Store, key store.Key, last store.Write) store.Write {
	t.Helper()
	write := Next(last)
	WantError(t, s.Commit(t.Context(), key, write), nil)
	return write
}

// Create commits a session's first write, and returns it.
func Create(t testing.TB, s store.Store, key store.Key) store.Write {
	t.Helper()
	return Advance(t, s, key, store.Write{})
}

// WantError ends the test unless got is want, which may be nil.
func WantError(t testing.TB, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got the error %v, want %v", got, want)
	}
}

// WantAt checks that a session's head, fields and log are those of a write from [Next].
func WantAt(t testing.TB, s store.Store, key store.Key, last store.Write) {
	t.Helper()
	wantRecord(t, s, key, store.Record{Head: last.Head, Fields: last.Put})
	log := wholeLog(t, s, key)
	if len(log) != int(last.Entry.Revision) || !bytes.Equal(log[len(log)-1], last.Entry.Data) {
		t.Fatalf("the log has %d entries, want %d ending in %.40q", len(log), last.Entry.Revision, last.Entry.Data)
	}
}

// Increment adds one entry to a session as a replica would: it expects its last
// write's head, and loads the session only after a conflict.
func Increment(t testing.TB, s store.Store, key store.Key, last store.Write) (store.Write, error) {
	for {
		write := Next(last)
		if err := s.Commit(t.Context(), key, write); !errors.Is(err, store.ErrConflict) {
			return write, err
		}
		record, err := s.Load(t.Context(), key)
		if err != nil {
			return last, err
		}
		last = store.Write{Head: record.Head, Entry: &store.Entry{}}
		if _, err := fmt.Sscan(string(record.Fields["n"]), &last.Entry.Revision); err != nil {
			return last, err
		}
	}
}

// A Subscription lets a test wait for notifications.
type Subscription struct {
	t      testing.TB
	rung   chan struct{}
	cancel func()
}

// Subscribe subscribes to a session until the test ends.
func Subscribe(t testing.TB, s store.Store, key store.Key) *Subscription {
	a := &Subscription{t: t, rung: make(chan struct{}, 1)}
	a.cancel = s.Subscribe(key, func(bool) {
		select {
		case a.rung <- struct{}{}:
		default:
		}
	})
	t.Cleanup(a.cancel)
	return a
}

// Wait waits for a notification.
func (a *Subscription) Wait() {
	a.t.Helper()
	select {
	case <-a.rung:
	case <-time.After(process.Patience):
		a.t.Fatal("the subscriber was not woken")
	}
}

// WaitAfter waits until notifications have stopped, then runs act and waits for one more.
func (a *Subscription) WaitAfter(act func()) {
	a.t.Helper()
	for quiet := false; !quiet; {
		select {
		case <-a.rung:
		case <-time.After(100 * time.Millisecond):
			quiet = true
		}
	}
	act()
	a.Wait()
}

func wantEqual[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmp.Comparer(bytes.Equal)); diff != "" {
		t.Fatalf("%s (-want +got):\n%.2000s", what, diff)
	}
}

func wantRecord(t testing.TB, s store.Store, key store.Key, want store.Record) {
	t.Helper()
	got, err := s.Load(t.Context(), key)
	WantError(t, err, nil)
	wantEqual(t, "the record", got, want)
}

func wantStatus(t testing.TB, s store.Store, key store.Key, requestID string, want store.Status) {
	t.Helper()
	got, err := s.Check(t.Context(), key, requestID)
	WantError(t, err, nil)
	wantEqual(t, "the status", got, want)
}

func wantAbsent(t testing.TB, s store.Store, key store.Key) {
	t.Helper()
	_, err := s.Load(t.Context(), key)
	WantError(t, err, store.ErrNotFound)
	for _, requestID := range []string{"", "some-request"} {
		_, err = s.Check(t.Context(), key, requestID)
		WantError(t, err, store.ErrNotFound)
	}
	wantEqual(t, "the log's length", len(wholeLog(t, s, key)), 0)
	wantEqual(t, "the list", listed(t, s, key.Tenant, 10), nil)
}

func wholeLog(t testing.TB, s store.Store, key store.Key) [][]byte {
	t.Helper()
	entries, err := s.ReadLog(t.Context(), key, 1, math.MaxInt32, math.MaxInt32)
	WantError(t, err, nil)
	return entries
}

// listed returns the ids of a tenant's sessions, read a page at a time.
func listed(t testing.TB, s store.Store, tenant string, limit int) (ids []string) {
	t.Helper()
	for after := ""; ; {
		page, next, err := s.List(t.Context(), tenant, after, limit, "n")
		WantError(t, err, nil)
		if len(page) > limit {
			t.Fatalf("a page has %d sessions, past the limit of %d", len(page), limit)
		}
		for _, listing := range page {
			ids = append(ids, listing.Session)
		}
		if after = next; next == "" {
			return ids
		}
	}
}
