package tenants

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/boonbane/boonbane/engine"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/boltstore"
	"github.com/boonbane/boonbane/service/internal/store/storetest"
)

// propagationLimit is how soon a change must reach every replica.
const propagationLimit = 5 * time.Second

// A faultyStore wraps the shared store for one replica, to count its calls and inject faults.
type faultyStore struct {
	*boltstore.Store
	polls       atomic.Int32
	unreachable atomic.Bool
	// alwaysConflict makes every write lose a race.
	alwaysConflict bool
	// staleCount is added to the count of sessions, and lists counts the calls of List.
	staleCount, lists int
	// afterSwap, unless nil, runs after the next write and supplies its error.
	afterSwap func() error
}

func (l *faultyStore) TenantsSince(ctx context.Context, version string) (store.TenantChanges, error) {
	l.polls.Add(1)
	if l.unreachable.Load() {
		time.Sleep(4 * time.Second)
		return store.TenantChanges{}, store.ErrUnavailable
	}
	return l.Store.TenantsSince(ctx, version)
}

func (l *faultyStore) SwapTenant(ctx context.Context, tenant string, old, next []byte) error {
	if l.alwaysConflict {
		return store.ErrConflict
	}
	err := l.Store.SwapTenant(ctx, tenant, old, next)
	if afterSwap := l.afterSwap; afterSwap != nil && err == nil {
		l.afterSwap = nil
		return afterSwap()
	}
	return err
}

func (l *faultyStore) CountSessions(ctx context.Context, tenant string) (int, error) {
	count, err := l.Store.CountSessions(ctx, tenant)
	return count + l.staleCount, err
}

func (l *faultyStore) List(ctx context.Context, tenant, after string, limit int, field string) ([]store.Listing, string, error) {
	l.lists++
	return l.Store.List(ctx, tenant, after, limit, field)
}

type replica struct {
	*Registry
	*faultyStore
}

// withReplicas runs a test on synctest's fake clock. Both replicas' flags name "house".
func withReplicas(t *testing.T, test func(t *testing.T, near, far replica)) {
	synctest.Test(t, func(t *testing.T) {
		file, err := boltstore.Open(filepath.Join(t.TempDir(), "boonbane.db"))
		storetest.WantError(t, err, nil)
		var replicas [2]replica
		for i := range replicas {
			replicas[i].faultyStore = &faultyStore{Store: file}
			replicas[i].Registry = Open(replicas[i].faultyStore, []string{"house"}, slog.New(slog.DiscardHandler))
		}
		defer func() {
			replicas[0].Close()
			replicas[1].Close()
			time.Sleep(propagationLimit)
			storetest.WantError(t, file.Close(), nil)
		}()
		synctest.Wait()
		test(t, replicas[0], replicas[1])
	})
}

func wantReason(t *testing.T, err error, want engine.Reason) {
	t.Helper()
	if err != nil && fault.ReasonOf(fault.Status(err)) != want || err == nil && want != "" {
		t.Fatalf("got %v, want the reason %q", err, want)
	}
}

func (r replica) createGuild(t *testing.T, settings *storagev1.TenantSettings) *Tenant {
	t.Helper()
	created, err := r.Create(t.Context(), "guild", settings)
	wantReason(t, err, "")
	return created
}

func (r replica) set(t *testing.T, id string, settings *storagev1.TenantSettings) {
	t.Helper()
	_, err := r.Update(t.Context(), id, func(record *storagev1.Tenant) error {
		record.Settings = settings
		return nil
	})
	wantReason(t, err, "")
}

func (r replica) erase(t *testing.T, key store.Key) {
	t.Helper()
	storetest.WantError(t, r.faultyStore.Delete(t.Context(), key, store.Deletion{}), nil)
}

func hasGuests(t *Tenant) bool { return t.Settings().GetGuests() }

func (r replica) wantGuests(t *testing.T, want bool) {
	t.Helper()
	if found, err := r.Find(t.Context(), "guild", hasGuests); err != nil || (found != nil) != want {
		t.Fatalf("looking for guests gives %v, %v; want %v", found, err, want)
	}
}

func TestAGrantHoldsAtOnceAndARevocationWithin5Seconds(t *testing.T) {
	withReplicas(t, func(t *testing.T, near, far replica) {
		near.createGuild(t, &storagev1.TenantSettings{Guests: true})
		far.wantGuests(t, true)
		stream, release := far.While(t.Context(), Grant{Tenant: "guild", Admits: hasGuests})
		defer release()
		time.Sleep(time.Minute)
		storetest.WantError(t, stream.Err(), nil)

		near.set(t, "guild", &storagev1.TenantSettings{})
		near.wantGuests(t, false)
		time.Sleep(propagationLimit)
		far.wantGuests(t, false)
		wantReason(t, context.Cause(stream), fault.Unauthenticated)
	})
}

func TestAStaleSnapshotIsRefusedWithin5Seconds(t *testing.T) {
	withReplicas(t, func(t *testing.T, near, far replica) {
		near.createGuild(t, &storagev1.TenantSettings{Guests: true})
		far.wantGuests(t, true)
		stream, release := far.While(t.Context(), Grant{Tenant: "guild", Admits: hasGuests})
		defer release()

		far.unreachable.Store(true)
		time.Sleep(propagationLimit - time.Millisecond)
		wantReason(t, context.Cause(stream), fault.StoreUnavailable)
		_, err := far.Find(t.Context(), "guild", hasGuests)
		wantReason(t, err, fault.StoreUnavailable)
		_, err = far.Get(t.Context(), "guild")
		wantReason(t, err, fault.StoreUnavailable)
		_, err = far.Get(t.Context(), "house")
		wantReason(t, err, "")

		far.unreachable.Store(false)
		time.Sleep(propagationLimit)
		far.wantGuests(t, true)
		near.set(t, "house", &storagev1.TenantSettings{CallsPerSecond: 1})
		time.Sleep(propagationLimit)
		far.unreachable.Store(true)
		time.Sleep(propagationLimit)
		_, err = far.Get(t.Context(), "house")
		wantReason(t, err, fault.StoreUnavailable)
	})
}

func TestUnknownTenantsCauseFewPolls(t *testing.T) {
	withReplicas(t, func(t *testing.T, _, far replica) {
		for i := range 10_000 {
			if found, err := far.Find(t.Context(), fmt.Sprint("t", i), (*Tenant).Exists); found != nil || err != nil {
				t.Fatalf("got %v, %v", found, err)
			}
			time.Sleep(time.Millisecond)
		}
		if polls, held := far.polls.Load(), len(far.current.Load().tenants); polls > 60 || held != 1 {
			t.Errorf("ten seconds of them made %d polls, and left %d tenants in memory", polls, held)
		}
	})
}

func TestRacingEditsAllLand(t *testing.T) {
	withReplicas(t, func(t *testing.T, near, far replica) {
		var editors sync.WaitGroup
		for i := range 10 {
			editors.Go(func() {
				_, err := []replica{near, far}[i%2].Update(t.Context(), "house", func(record *storagev1.Tenant) error {
					record.Settings.Name += fmt.Sprint(i)
					return nil
				})
				if err != nil {
					t.Error(err)
				}
			})
		}
		editors.Wait()
		if house, err := far.Read(t.Context(), "house"); err != nil || len(house.Settings().GetName()) != 10 {
			t.Errorf("got %v, %v; want ten digits", house.Settings(), err)
		}
	})
}

func TestAnEditThatAlwaysConflictsEnds(t *testing.T) {
	withReplicas(t, func(t *testing.T, near, _ replica) {
		near.createGuild(t, nil)
		near.alwaysConflict = true
		_, err := near.Create(t.Context(), "order", nil)
		wantReason(t, err, fault.StoreUnavailable)
		wantReason(t, near.Delete(t.Context(), "guild"), fault.StoreUnavailable)
	})
}

func TestARetriedCreateSucceeds(t *testing.T) {
	withReplicas(t, func(t *testing.T, near, far replica) {
		near.afterSwap = func() error {
			far.set(t, "guild", &storagev1.TenantSettings{Name: "Edited meanwhile"})
			return store.ErrConflict // A write that succeeded gets this when the client sends it again.
		}
		near.createGuild(t, nil)
	})
}

func TestASessionThatRacesItsTenantsDeletionIsNotOrphaned(t *testing.T) {
	withReplicas(t, func(t *testing.T, near, far replica) {
		guild, key := near.createGuild(t, nil), store.Key{Tenant: "guild", Session: "game"}
		near.afterSwap = func() error {
			storetest.Create(t, far.faultyStore, key)
			return nil
		}
		wantReason(t, near.Delete(t.Context(), "guild"), fault.TenantNotEmpty)
		_, err := far.Read(t.Context(), "guild")
		wantReason(t, err, "")

		far.erase(t, key)
		wantReason(t, near.Delete(t.Context(), "guild"), "")
		if deleted, err := far.WasDeleted(t.Context(), guild); !deleted {
			t.Errorf("a late session would not be taken back: %v", err)
		}
		if deleted, err := near.WasDeleted(t.Context(), guild); !deleted {
			t.Errorf("a replica that has polled since missed the deletion: %v", err)
		}
	})
}

func TestAStaleCountDoesNotUseUpTheQuota(t *testing.T) {
	withReplicas(t, func(t *testing.T, near, _ replica) {
		guild := near.createGuild(t, &storagev1.TenantSettings{MaxSessions: 2})
		wantFull := func(want bool) {
			t.Helper()
			if full, err := near.IsFull(t.Context(), guild); full != want || err != nil {
				t.Fatalf("got %v, %v; want %v", full, err, want)
			}
		}
		near.staleCount = 5
		for _, id := range []string{"first", "second"} {
			wantFull(false)
			storetest.Create(t, near.faultyStore, store.Key{Tenant: "guild", Session: id})
		}
		near.lists = 0
		for range 100 {
			wantFull(true)
		}
		if near.lists != 1 {
			t.Errorf("100 refusals listed the sessions %d times", near.lists)
		}
		near.erase(t, store.Key{Tenant: "guild", Session: "first"})
		wantFull(false)
	})
}

func TestADamagedRecordStopsItsTenantAlone(t *testing.T) {
	withReplicas(t, func(t *testing.T, near, far replica) {
		storetest.WantError(t, near.SwapTenant(t.Context(), "club", nil, []byte("not a record")), nil)
		near.createGuild(t, &storagev1.TenantSettings{Guests: true})
		far.wantGuests(t, true)
		_, err := far.Get(t.Context(), "club")
		wantReason(t, err, fault.StoreUnavailable)
		_, err = far.Create(t.Context(), "club", nil)
		wantReason(t, err, engine.AlreadyExists)
	})
}

func TestAnEditDoesNotRefillTheRate(t *testing.T) {
	withReplicas(t, func(t *testing.T, near, _ replica) {
		admitted := func() (calls int) {
			house, err := near.Get(t.Context(), "house")
			wantReason(t, err, "")
			for house.CountCall() == nil {
				calls++
			}
			return calls
		}
		near.set(t, "house", &storagev1.TenantSettings{CallsPerSecond: 3})
		first := admitted()
		near.set(t, "house", &storagev1.TenantSettings{CallsPerSecond: 3, Name: "House"})
		edited := admitted()
		time.Sleep(time.Minute)
		if later := admitted(); first != 3 || edited != 0 || later != 3 {
			t.Errorf("it admitted %d calls, %d after an edit and %d after a rest; want 3, 0 and 3", first, edited, later)
		}
	})
}
