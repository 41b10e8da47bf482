package redisstore

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"go.opentelemetry.io/otel/metric/noop"

	"github.com/boonbane/boonbane/internal/testkit/process"
	"github.com/boonbane/boonbane/internal/testkit/redistest"
	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/cold"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/storetest"
)

// A fixture is a Redis and a cold store in a folder.
type fixture struct {
	t     *testing.T
	redis *redistest.Server
	dir   string
}

func newFixture(t *testing.T) fixture {
	t.Parallel()
	return fixture{t: t, redis: redistest.Start(t), dir: t.TempDir()}
}

// A hookedCold lets a test act in the middle of parking or waking.
type hookedCold struct {
	cold.Store
	beforePut, beforeGet func()
}

func (h *hookedCold) Put(ctx context.Context, name string, data []byte) error {
	runOnce(&h.beforePut, name)
	return h.Store.Put(ctx, name, data)
}

func (h *hookedCold) Get(ctx context.Context, name string, limit int) ([]byte, error) {
	runOnce(&h.beforeGet, name)
	return h.Store.Get(ctx, name, limit)
}

func runOnce(hook *func(), name string) {
	if run := *hook; run != nil && !strings.Contains(name, "/marker.") {
		*hook = nil
		run()
	}
}

type replica struct {
	*Store
	*hookedCold
	t *testing.T
}

func (l fixture) replica() replica { return parkingReplica(l.t, l.redis.URL, l.dir) }

func parkingReplica(t *testing.T, url, dir string) replica {
	folder, err := cold.Open("file://" + dir)
	must(t, err)
	r := replica{Store: open(t, url), hookedCold: &hookedCold{Store: folder}, t: t}
	_, err = r.ParkIn(ParkingOptions{Cold: r.hookedCold, Reserve: budget.Reserve, Logger: slog.New(slog.DiscardHandler), Meter: noop.Meter{}})
	must(t, err)
	return r
}

func must(t *testing.T, err error) {
	t.Helper()
	storetest.WantError(t, err, nil)
}

func (r replica) tryPark(key store.Key, writes []store.Write) error {
	return r.parking.Park(r.t.Context(), key, writes[len(writes)-1].Head, func(field string) bool { return field == "n" })
}

// park plays a session with sealed and unsealed entries, and parks it.
func (r replica) park(key store.Key) []store.Write {
	r.t.Helper()
	writes := storetest.Play(r.t, r.Store, key, 10)
	storetest.Seal(r.t, r.Store, key, 3)
	storetest.Seal(r.t, r.Store, key, 6)
	must(r.t, r.tryPark(key, writes))
	return writes
}

func (r replica) wantParked(key store.Key, want bool) {
	r.t.Helper()
	if status, err := r.Check(r.t.Context(), key, ""); err != nil || status.Parked != want {
		r.t.Fatalf("parked is %v (%v), want %v", status.Parked, err, want)
	}
}

func (l fixture) keys(key store.Key) []string {
	return l.redis.Client.Keys(l.t.Context(), keyOf(key, "}*")).Val()
}

func (l fixture) objects(key store.Key) (paths []string) {
	must(l.t, filepath.WalkDir(l.dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.Contains(path, key.Tenant) {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

// ageErasures makes every erasure as old as age, and due.
func (l fixture) ageErasures(age time.Duration) {
	for _, member := range l.redis.Client.ZRange(l.t.Context(), erasuresKey, 0, -1).Val() {
		f, _ := folderOf(strings.Fields(member)[0])
		l.redis.Do("ZREM", erasuresKey, member)
		l.redis.Client.ZAdd(l.t.Context(), erasuresKey, redis.Z{Member: erasure{f, time.Now().Add(-age)}.String()})
	}
}

func TestEachCallThatNeedsAParkedSessionWakesIt(t *testing.T) {
	t.Parallel()
	for name, url := range map[string]string{"single": redistest.Start(t).URL, "cluster": redistest.StartCluster(t).URL} {
		dir := t.TempDir()
		near, far := parkingReplica(t, url, dir), parkingReplica(t, url, dir)
		for call, wake := range map[string]func(store.Key, []store.Write) error{
			"load": func(key store.Key, _ []store.Write) error { _, err := far.Load(t.Context(), key); return err },
			"check": func(key store.Key, _ []store.Write) error {
				_, err := far.Check(t.Context(), key, "a request")
				return err
			},
			"read": func(key store.Key, _ []store.Write) error {
				_, err := far.ReadLog(t.Context(), key, 1, 1, 1)
				return err
			},
			"commit again": func(key store.Key, writes []store.Write) error { return far.Commit(t.Context(), key, writes[4]) },
			"create again": func(key store.Key, writes []store.Write) error { return far.Commit(t.Context(), key, writes[0]) },
		} {
			key := storetest.NewKey()
			writes := near.park(key)
			if err := wake(key, writes); err != nil {
				t.Fatalf("%s: %s: %v", name, call, err)
			}
			near.wantParked(key, false)
			storetest.WantHistory(t, near.Store, key, writes)

			must(t, far.tryPark(key, writes))
			writes = append(writes, storetest.Advance(t, near.Store, key, writes[9]))
			storetest.Seal(t, far.Store, key, 9)
			storetest.WantHistory(t, far.Store, key, writes)
		}
	}
}

func TestAStubKeepsWhatItIsToldToAndNothingExpires(t *testing.T) {
	l, key := newFixture(t), storetest.NewKey()
	r, plain := l.replica(), open(t, l.redis.URL)
	first := storetest.Create(t, plain, key)
	seated := store.Write{Expect: first.Head, Head: []byte("seated"), Put: map[string][]byte{"seat": []byte("Noor")}}
	must(t, plain.Commit(t.Context(), key, seated))
	l.redis.Do("HSET", stateKey(key), "of a later release", "kept")
	must(t, r.tryPark(key, []store.Write{seated}))

	record, err := plain.Peek(t.Context(), key)
	if err != nil || !record.Parked || len(record.Fields) != 1 || string(record.Fields["seat"]) != "Noor" {
		t.Errorf("the stub is %+v, %v", record, err)
	}
	if page, _, err := plain.List(t.Context(), key.Tenant, "", 1, "seat"); err != nil || !page[0].Parked || string(page[0].Field) != "Noor" {
		t.Errorf("the list is %+v, %v", page, err)
	}
	if keys := l.keys(key); len(keys) != 1 {
		t.Errorf("Redis has %q", keys)
	}
	_, err = plain.Load(t.Context(), key)
	storetest.WantError(t, err, store.ErrParked)
	storetest.WantError(t, plain.Commit(t.Context(), key, seated), store.ErrParked)

	must(t, r.Commit(t.Context(), key, seated)) // It is recognised by its write id.
	for _, name := range l.keys(key) {
		if l.redis.Do("TTL", name) != int64(-1) {
			t.Errorf("%s expires", name)
		}
	}
	if l.redis.Do("HGET", stateKey(key), "of a later release") != "kept" {
		t.Error("an unknown field was lost")
	}
}

func TestAWriteThatKeepsASessionParkedSurvivesTheWake(t *testing.T) {
	l, key := newFixture(t), storetest.NewKey()
	r, plain := l.replica(), open(t, l.redis.URL)
	before := store.Write{Expect: storetest.Create(t, plain, key).Head, Head: []byte("seated"), Put: map[string][]byte{"seat": []byte("Noor")}}
	must(t, plain.Commit(t.Context(), key, before))
	must(t, r.tryPark(key, []store.Write{before}))

	during := store.Write{Expect: before.Head, Head: []byte("unseated"), Remove: []string{"seat"}, KeepParked: true}
	must(t, plain.Commit(t.Context(), key, during))
	r.wantParked(key, true)

	record, err := r.Load(t.Context(), key)
	if must(t, err); string(record.Head) != "unseated" || record.Fields["seat"] != nil || record.Fields["n"] == nil {
		t.Errorf("it woke as %+v", record)
	}
	// Both writes are still recognised when they are sent again.
	must(t, r.Commit(t.Context(), key, before))
	must(t, r.Commit(t.Context(), key, during))
}

func TestParkingGivesWayToWhateverHappensMeanwhile(t *testing.T) {
	l := newFixture(t)
	r, other := l.replica(), l.replica()
	for name, meanwhile := range map[string]func(store.Key, []store.Write) []store.Write{
		"a command": func(key store.Key, writes []store.Write) []store.Write {
			return append(writes, storetest.Advance(t, other.Store, key, writes[4]))
		},
		"sealing": func(key store.Key, writes []store.Write) []store.Write {
			storetest.Seal(t, other.Store, key, 3)
			return writes
		},
		"parking": func(key store.Key, writes []store.Write) []store.Write {
			must(t, other.tryPark(key, writes))
			return writes
		},
		"parking and waking": func(key store.Key, writes []store.Write) []store.Write {
			must(t, other.tryPark(key, writes))
			storetest.WantAt(t, other.Store, key, writes[4])
			return writes
		},
		"a receipt that the scan missed": func(key store.Key, writes []store.Write) []store.Write {
			l.redis.Do("HSET", receiptsKey(key), "missed", 1)
			return writes
		},
	} {
		key := storetest.NewKey()
		writes := storetest.Play(t, r.Store, key, 5)
		r.beforePut = func() { writes = meanwhile(key, writes) }
		if err := r.tryPark(key, writes); !errors.Is(err, store.ErrConflict) {
			t.Errorf("%s: parking gave %v", name, err)
		}
		storetest.WantHistory(t, r.Store, key, writes)
	}
}

func TestASlowWakeGoesOnAndNeverOverwritesAQuickerOne(t *testing.T) {
	l, key := newFixture(t), storetest.NewKey()
	slow, quick := l.replica(), l.replica()
	writes := quick.park(key)
	loadSlowly := func() (release func()) {
		ctx, giveUp := context.WithCancel(t.Context())
		released := make(chan struct{})
		slow.beforeGet = func() { giveUp(); <-released }
		_, err := slow.Load(ctx, key)
		storetest.WantError(t, err, store.ErrParked)
		return func() { close(released) }
	}
	loadSlowly()()
	process.Await(t, "the wake to go on", func() bool { return !l.redis.Client.HExists(t.Context(), stateKey(key), stubField).Val() })
	must(t, slow.parking.await(t.Context(), key))

	must(t, quick.tryPark(key, writes))
	release := loadSlowly()
	writes = append(writes, storetest.Advance(t, quick.Store, key, writes[9]))
	must(t, quick.tryPark(key, writes))
	release()
	storetest.WantHistory(t, slow.Store, key, writes)
	if keys := l.keys(key); len(keys) != len(allKeys(key)) {
		t.Errorf("Redis has %q", keys)
	}
}

func TestADamagedObjectFailsItsSessionAloneUntilItIsPutBack(t *testing.T) {
	l, key, neighbour := newFixture(t), storetest.NewKey(), storetest.NewKey()
	r := l.replica()
	writes := storetest.Play(t, r.Store, key, 1)
	for range 12 { // enough for two parcels
		next := storetest.Next(writes[len(writes)-1])
		next.Entry.Data = make([]byte, parcelBytes/10)
		rand.Read(next.Entry.Data)
		must(t, r.Commit(t.Context(), key, next))
		writes = append(writes, next)
	}
	must(t, r.tryPark(key, writes))
	sound := r.park(neighbour)
	read := func(path string) []byte {
		data, err := os.ReadFile(path)
		must(t, err)
		return data
	}
	path := l.objects(key)[1]
	whole := read(path)
	altered := slices.Clone(whole)
	altered[len(altered)/2] ^= 1

	for name, data := range map[string][]byte{
		"missing": nil, "empty": {}, "cut short": whole[:len(whole)-1], "altered": altered, "doubled": slices.Concat(whole, whole),
		"another session's": read(l.objects(neighbour)[0]), "its own other parcel": read(l.objects(key)[0]),
	} {
		if data == nil {
			must(t, os.Remove(path))
		} else {
			must(t, os.WriteFile(path, data, 0o600))
		}
		wantUnchanged(t, l.redis, func() {
			if _, err := r.Load(t.Context(), key); !errors.Is(err, store.ErrColdDamaged) {
				t.Errorf("%s: got %v", name, err)
			}
		})
	}
	storetest.WantHistory(t, r.Store, neighbour, sound)
	must(t, os.WriteFile(path, whole, 0o600))
	storetest.WantHistory(t, r.Store, key, writes)
}

func TestAFullRedisSealsParksAndErasesButWakesNothingInPart(t *testing.T) {
	l, key := newFixture(t), storetest.NewKey()
	r := l.replica()
	writes := storetest.Play(t, r.Store, key, 10)
	l.redis.Do("CONFIG", "SET", "maxmemory", 1)
	if held, err := r.Lease(t.Context(), "janitor", "us", time.Minute); !held {
		t.Errorf("the lease was refused: %v", err)
	}
	storetest.Seal(t, r.Store, key, 5)
	must(t, r.tryPark(key, writes))
	wantUnchanged(t, l.redis, func() {
		_, err := r.Load(t.Context(), key)
		storetest.WantError(t, err, store.ErrParked)
	})

	l.redis.Do("CONFIG", "SET", "maxmemory", 0)
	storetest.WantHistory(t, r.Store, key, writes)
	l.redis.Do("CONFIG", "SET", "maxmemory", 1)
	must(t, r.Delete(t.Context(), key, store.Deletion{}))
	must(t, r.parking.Erase(t.Context()))
	if left := l.objects(key); len(left) > 0 {
		t.Errorf("the cold store has %q", left)
	}
}

func TestADeleteErasesItsOwnColdDataAndNoMore(t *testing.T) {
	l, key := newFixture(t), storetest.NewKey()
	r, plain := l.replica(), open(t, l.redis.URL)
	writes := r.park(key)
	storetest.WantAt(t, r.Store, key, writes[9])
	must(t, r.tryPark(key, writes))
	old := l.objects(key)

	// A crash between the intent and the delete erases nothing.
	must(t, plain.planErasure(t.Context(), key, l.redis.Do("HGET", stateKey(key), generationField).(string)))
	for _, age := range []time.Duration{0, deleteTime} {
		l.ageErasures(age)
		must(t, r.parking.Erase(t.Context()))
	}
	if left := l.objects(key); len(left) != 2 || l.redis.Do("EXISTS", erasuresKey) != int64(0) {
		t.Fatalf("the cold store has %q, or the intent is left", left)
	}

	must(t, plain.Delete(t.Context(), key, store.Deletion{}))
	again := r.park(key)
	must(t, r.parking.Erase(t.Context()))
	// An upload that was in flight arrives late.
	must(t, os.Mkdir(filepath.Dir(old[0]), 0o700))
	must(t, os.WriteFile(old[0], []byte("half of it"), 0o600))
	l.ageErasures(eraseAgainAfter)
	must(t, r.parking.Erase(t.Context()))
	if left := l.objects(key); len(left) != 1 || slices.Contains(old, left[0]) || l.redis.Do("EXISTS", erasuresKey) != int64(0) {
		t.Errorf("the cold store has %q, or the intent is left", left)
	}
	storetest.WantHistory(t, r.Store, key, again)
}

func TestNothingFollowsFromADeletionThatNoReplicaHas(t *testing.T) {
	t.Parallel()
	cluster, key := redistest.StartCluster(t), storetest.NewKey()
	for slices.Contains([]*redistest.Server{cluster.Owner(erasuresKey), cluster.Owner(deletionsKey)}, cluster.Owner(stateKey(key))) {
		key = storetest.NewKey()
	}
	master := cluster.Owner(stateKey(key))
	standby, promote := cluster.AddReplica(master)
	master.AwaitReplica(standby)
	r := parkingReplica(t, cluster.URL, t.TempDir())
	writes := r.park(key)

	// This store does not wait, so its deletion stays on the master alone.
	careless, err := Open(cluster.URL, Options{MayLoseData: true})
	must(t, err)
	defer careless.Close()
	master.CutReplication()
	must(t, careless.Delete(t.Context(), key, store.Deletion{Webhooks: []string{"a"}}))
	_, err = r.Tombstones(t.Context(), store.DeliveryKey{Key: key, Webhook: "a"})
	storetest.WantError(t, err, store.ErrUnavailable)
	storetest.WantError(t, r.parking.Erase(t.Context()), store.ErrUnavailable)

	master.Kill()
	promote()
	process.Await(t, "the session to wake", func() bool {
		_, err := r.Load(t.Context(), key)
		return err == nil
	})
	storetest.WantHistory(t, r.Store, key, writes)
}

func TestAnUploadThatOutlastsItsSessionIsErased(t *testing.T) {
	l, key := newFixture(t), storetest.NewKey()
	r := l.replica()
	writes := storetest.Play(t, r.Store, key, 3)
	r.beforePut = func() {
		must(t, r.Delete(t.Context(), key, store.Deletion{}))
		l.ageErasures(eraseAgainAfter)
		must(t, r.parking.Erase(t.Context()))
	}
	storetest.WantError(t, r.tryPark(key, writes), store.ErrConflict)
	must(t, r.parking.Erase(t.Context()))
	if left := slices.Concat(l.objects(key), l.keys(key)); len(left) > 0 {
		t.Errorf("%q is left", left)
	}
}

func TestOnlyAnUploadThatHasLongBeenUnusedIsCollected(t *testing.T) {
	l, key, lost := newFixture(t), storetest.NewKey(), storetest.NewKey()
	r := l.replica()
	collect := func(r replica, keep time.Duration, want int) {
		t.Helper()
		for range 2 {
			must(t, r.parking.Collect(t.Context(), keep))
		}
		must(t, r.parking.Erase(t.Context()))
		if got := l.objects(key); len(got) != want || len(l.objects(lost)) != 1 {
			t.Fatalf("the cold store has %q and %q, want %d and 1", got, l.objects(lost), want)
		}
	}
	r.park(lost)
	l.redis.Do("DEL", stateKey(lost))
	writes := r.park(key)
	stub := l.redis.Do("DUMP", stateKey(key))
	collect(r, 0, 1)

	storetest.WantAt(t, r.Store, key, writes[9])
	collect(parkingReplica(t, redistest.Start(t).URL, l.dir), 0, 1) // another installation's
	collect(r, time.Hour, 2)

	// A failover brings the stub back.
	l.redis.Do("DEL", logKey(key), receiptsKey(key), blocksKey(key))
	l.redis.Do("RESTORE", stateKey(key), 0, stub, "REPLACE")
	collect(r, 0, 1)
	storetest.WantHistory(t, r.Store, key, writes)

	must(t, r.tryPark(key, writes))
	collect(r, 0, 1)
	storetest.WantHistory(t, r.Store, key, writes)
	l.redis.Do("FLUSHALL")
	collect(r, 0, 1)
}

func TestBlocksLeftByAnEarlierSessionAreNeverRead(t *testing.T) {
	l, key := newFixture(t), storetest.NewKey()
	r := l.replica()
	leaveBlocks := func() {
		storetest.Play(t, r.Store, key, 9)
		storetest.Seal(t, r.Store, key, 8)
		l.redis.Client.Unlink(t.Context(), sessionKeys(key)...)
	}
	for _, then := range []func([]store.Write){
		func([]store.Write) {},
		func([]store.Write) { storetest.Seal(t, r.Store, key, 2) },
		func(writes []store.Write) { must(t, r.tryPark(key, writes)) },
	} {
		leaveBlocks()
		writes := storetest.Play(t, r.Store, key, 4)
		then(writes)
		storetest.WantHistory(t, r.Store, key, writes)
		must(t, r.Delete(t.Context(), key, store.Deletion{}))
	}
}

func TestAWakeCountsAmongItsCallersBytesInFlight(t *testing.T) {
	l, key := newFixture(t), storetest.NewKey()
	r := l.replica()
	r.park(key)
	load := func(bytes *budget.Budget) error {
		_, err := r.Load(budget.NewContext(t.Context(), bytes.Open(budget.Owner{Tenant: key.Tenant})), key)
		return err
	}
	full := budget.New(10 * wakeBytes)
	for range 10 {
		full.Open(budget.Owner{Tenant: "others"}).Force(wakeBytes)
	}
	storetest.WantError(t, load(full), store.ErrParked)

	roomy, during := budget.New(10*wakeBytes), 0
	r.beforeGet = func() { during = roomy.Held() }
	must(t, load(roomy))
	if during != wakeBytes || roomy.Held() != 0 {
		t.Errorf("it held %d bytes, and then %d", during, roomy.Held())
	}
}
