package maintenance

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.opentelemetry.io/otel/metric/noop"

	"github.com/boonbane/boonbane/internal/testkit/process"
	"github.com/boonbane/boonbane/internal/testkit/redistest"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/boltstore"
	"github.com/boonbane/boonbane/service/internal/store/redisstore"
	"github.com/boonbane/boonbane/service/internal/store/storetest"
)

func newJanitor(t *testing.T, s store.Store) *Janitor {
	j, err := New(Config{Store: s, Logger: slog.New(slog.DiscardHandler), Meter: noop.Meter{}})
	storetest.WantError(t, err, nil)
	return j
}

func run(t *testing.T, j *Janitor) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { j.Run(ctx) })
	stop = func() { cancel(); running.Wait() }
	t.Cleanup(stop)
	return stop
}

func openFile(t *testing.T) store.Store {
	s, err := boltstore.Open(filepath.Join(t.TempDir(), "games.db"))
	storetest.WantError(t, err, nil)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func openRedis(t *testing.T) store.Store {
	s, err := redisstore.Open(redistest.Start(t).URL, redisstore.Options{})
	storetest.WantError(t, err, nil)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func findAll(_ context.Context, _ string, page []store.Listing) (ids []string, _ error) {
	for _, listing := range page {
		ids = append(ids, listing.Session)
	}
	return ids, nil
}

func TestASweepBringsBackEveryWantedSessionUntilItIsTended(t *testing.T) {
	s := openRedis(t)
	tries := map[store.Key]*atomic.Int32{}
	for i := range pageSize + 20 {
		key := store.Key{Tenant: []string{"small", "unwanted", "large"}[min(i, 2)], Session: fmt.Sprint("game", i)}
		storetest.Create(t, s, key)
		tries[key] = &atomic.Int32{}
	}
	j := newJanitor(t, s)
	j.Add(Job{
		Name: "test", Within: 10 * time.Millisecond, Workers: 3, Find: findAll,
		Wants: func(_ context.Context, tenant string) bool { return tenant != "unwanted" },
		Run: func(_ context.Context, key store.Key) error {
			if tries[key].Add(1) == 1 {
				panic("at first")
			}
			return errors.New("and then")
		},
	})
	stop := run(t, j)
	for key, count := range tries {
		process.Await(t, "a third try", func() bool { return key.Tenant == "unwanted" || count.Load() >= 3 })
	}
	if stop(); tries[store.Key{Tenant: "unwanted", Session: "game1"}].Load() > 0 {
		t.Error("an unwanted tenant was swept")
	}
}

func TestNudgesDuringTheWorkBringItOnceMore(t *testing.T) {
	j, key := newJanitor(t, openFile(t)), storetest.NewKey()
	began, finish := make(chan store.Key, 10), make(chan struct{})
	nudge := j.Add(Job{Name: "test", Within: time.Hour, Workers: 2, Find: findAll, Run: func(_ context.Context, key store.Key) error {
		began <- key
		<-finish
		return nil
	}})
	stop := run(t, j)
	nudge(key)
	<-began
	nudge(key)
	nudge(key)
	other := storetest.NewKey()
	if nudge(other); <-began != other {
		t.Error("two calls for one session overlapped")
	}
	close(finish)
	<-began
	if stop(); len(began) > 0 {
		t.Error("waiting nudges were not merged")
	}
}

func TestOneReplicaOfEachKindLeadsAndHandsOver(t *testing.T) {
	s := openRedis(t)
	start := func(task string) (runs *atomic.Int32, stop func()) {
		j, runs := newJanitor(t, s), &atomic.Int32{}
		j.AddTask(Task{Name: task, Interval: time.Millisecond, Do: func(context.Context) error { runs.Add(1); return nil }})
		return runs, run(t, j)
	}
	first, stopFirst := start("dust")
	process.Await(t, "the first to lead", func() bool { return first.Load() > 0 })
	second, _ := start("dust")
	unlike, _ := start("mop")
	process.Await(t, "one with other work to lead too", func() bool { return unlike.Load() > 20 })
	if second.Load() > 0 {
		t.Error("two led at once")
	}
	stopFirst()
	process.Await(t, "the second to take over", func() bool { return second.Load() > 0 })
}

func TestTheRestGrowsWithTheSweepUpToTheJobsBound(t *testing.T) {
	for _, test := range []struct {
		round      round
		took, want time.Duration
	}{
		{round{sessions: 3}, time.Millisecond, 5 * time.Second},
		{round{sessions: 3}, time.Second, 20 * time.Second},
		{round{sessions: 10_000}, time.Second, 100 * time.Second},
		{round{sessions: 1_000_000}, time.Second, time.Hour},
		{round{sessions: 1_000_000, unfinished: true}, time.Second, 5 * time.Second},
	} {
		test.round.queue = &queue{Job: Job{Within: time.Hour}}
		if got := test.round.intervalAfter(test.took); got != test.want {
			t.Errorf("%+v rests for %v", test, got)
		}
	}
}
