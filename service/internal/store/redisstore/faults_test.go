package redisstore

import (
	"context"
	"reflect"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/boonbane/boonbane/internal/testkit/badnet"
	"github.com/boonbane/boonbane/internal/testkit/process"
	"github.com/boonbane/boonbane/internal/testkit/redistest"
	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/storetest"
)

// dump returns every key with its serialised value.
func dump(server *redistest.Server) map[any]any {
	values := map[any]any{}
	for _, key := range server.Do("KEYS", "*").([]any) {
		values[key] = server.Do("DUMP", key)
	}
	return values
}

func wantUnchanged(t *testing.T, server *redistest.Server, during func()) {
	t.Helper()
	before := dump(server)
	during()
	if after := dump(server); !reflect.DeepEqual(before, after) {
		t.Errorf("Redis changed from\n%q\nto\n%q", before, after)
	}
}

// openSpareConnections leaves several connections in the pool. While replies are dropped a new one
// cannot finish its handshake, and a background poll may have taken the only open one.
func openSpareConnections(t *testing.T, s *Store, proxy *badnet.Proxy) {
	t.Helper()
	defer proxy.DelayReplies(50 * time.Millisecond)()
	var calls sync.WaitGroup
	for range 4 {
		calls.Go(func() {
			if err := s.client.Ping(t.Context()).Err(); err != nil {
				t.Error(err)
			}
		})
	}
	calls.Wait()
}

func TestAWriteWhoseReplyIsLostIsAppliedOnce(t *testing.T) {
	for name, shape := range map[string]func(*store.Write){
		"with a request id": func(*store.Write) {},
		"without one":       func(w *store.Write) { w.Entry.RequestID = "" },
		"with no entry":     func(w *store.Write) { w.Entry = nil },
	} {
		t.Run(name, func(t *testing.T) {
			server := redistest.Start(t)
			proxy := badnet.Start(t, server.Addr)
			s, other, key := open(t, "redis://"+proxy.Addr), open(t, server.URL), storetest.NewKey()
			openSpareConnections(t, s, proxy)
			first := storetest.Create(t, s, key)
			write := storetest.Next(first)
			shape(&write)

			heal := proxy.DropReplies()
			done := make(chan error, 1)
			go func() { done <- s.Commit(t.Context(), key, write) }()
			process.Await(t, "the write to be applied", func() bool {
				return server.Do("HGET", stateKey(key), headField) == string(write.Head)
			})
			// Another replica writes on top of it before go-redis sends it again.
			logged := store.Write{Head: write.Head, Entry: write.Entry}
			if logged.Entry == nil {
				logged.Entry = first.Entry
			}
			last := storetest.Advance(t, other, key, logged)
			heal()

			storetest.WantError(t, <-done, nil)
			storetest.WantAt(t, other, key, last)
		})
	}
}

func TestAnImportWhoseRepliesAreLostIsAppliedOnce(t *testing.T) {
	s, key := open(t, redistest.Start(t).URL), storetest.NewKey()
	first := storetest.Next(store.Write{})
	original := s.Stage(key).(*staging)
	again := *original
	for _, g := range []*staging{original, &again} {
		storetest.WantError(t, g.Append(t.Context(), []store.Entry{*first.Entry}), nil)
	}
	for _, g := range []*staging{original, &again} {
		storetest.WantError(t, g.Publish(t.Context(), store.Record{Head: first.Head, Fields: first.Put}), nil)
	}
	storetest.WantAt(t, s, key, first)
}

// A volatile eviction policy can drop any key that expires.
func TestAnImportWhoseReceiptsAreEvictedFails(t *testing.T) {
	server := redistest.Start(t)
	g, first := open(t, server.URL).Stage(storetest.NewKey()).(*staging), storetest.Next(store.Write{})
	storetest.WantError(t, g.Append(t.Context(), []store.Entry{*first.Entry}), nil)
	server.Do("DEL", g.keys[1])
	storetest.WantError(t, g.Append(t.Context(), []store.Entry{*storetest.Next(first).Entry}), store.ErrUnavailable)
}

// attempts counts a store's commits, whatever their outcome.
type attempts struct {
	store.Store
	count int
}

func (a *attempts) Commit(ctx context.Context, key store.Key, write store.Write) error {
	a.count++
	return a.Store.Commit(ctx, key, write)
}

// A busy replica beside Redis changes the head many times while a distant one loads
// it. With its turn a distant one needs two attempts: a stale one, and one that succeeds.
func TestDistantReplicasAreNotStarved(t *testing.T) {
	const writes, allowed = 10, 40
	server, key := redistest.Start(t), storetest.NewKey()
	proxy := badnet.Start(t, server.Addr)
	proxy.DelayReplies(15 * time.Millisecond)
	near := open(t, server.URL)
	first := storetest.Create(t, near, key)

	var busy, distant sync.WaitGroup
	var stop atomic.Bool
	keepWriting := func(s store.Store, more func(done int) bool) {
		for last, done := first, 0; more(done); done++ {
			var err error
			if last, err = storetest.Increment(t, s, key, last); err != nil {
				t.Error(err)
				return
			}
		}
	}
	busy.Go(func() { keepWriting(near, func(int) bool { return !stop.Load() }) })
	defer time.AfterFunc(process.Patience, func() { stop.Store(true) }).Stop()
	for range 2 {
		far := &attempts{Store: open(t, "redis://"+proxy.Addr)}
		distant.Go(func() {
			keepWriting(far, func(done int) bool { return done < writes })
			t.Logf("%d writes took %d attempts", writes, far.count)
			if far.count > allowed {
				t.Errorf("that is more than %d", allowed)
			}
		})
	}
	distant.Wait()
	stop.Store(true)
	busy.Wait()
}

func TestAFullRedisRefusesWritesWholeAndStillReadsAndDeletes(t *testing.T) {
	server := redistest.Start(t)
	s, key := open(t, server.URL), storetest.NewKey()
	first := storetest.Create(t, s, key)
	staging := s.Stage(storetest.NewKey())
	storetest.WantError(t, staging.Append(t.Context(), []store.Entry{*first.Entry}), nil)
	server.Do("CONFIG", "SET", "maxmemory", 1)

	wantUnchanged(t, server, func() {
		logged, repeated := storetest.Next(first), storetest.Next(first)
		logged.Remove, repeated.Entry.RequestID = []string{"n"}, first.Entry.RequestID
		storetest.WantError(t, s.Commit(t.Context(), key, logged), store.ErrUnavailable)
		storetest.WantError(t, s.Commit(t.Context(), key, store.Write{Expect: first.Head, Head: []byte("x"), Remove: []string{"n"}}), store.ErrUnavailable)
		storetest.WantError(t, s.Commit(t.Context(), storetest.NewKey(), storetest.Next(store.Write{})), store.ErrUnavailable)
		storetest.WantError(t, staging.Append(t.Context(), []store.Entry{*logged.Entry}), store.ErrUnavailable)
		storetest.WantError(t, staging.Publish(t.Context(), store.Record{Head: first.Head}), store.ErrUnavailable)
		storetest.WantError(t, s.Commit(t.Context(), key, repeated), store.ErrRepeat)
	})

	storetest.WantAt(t, s, key, first)
	if status, err := s.Check(t.Context(), key, first.Entry.RequestID); err != nil || status.Receipt != 1 {
		t.Errorf("Check gave %v, %v", status, err)
	}
	if page, _, err := s.List(t.Context(), key.Tenant, "", 10, "n"); err != nil || len(page) != 1 {
		t.Errorf("List gave %v, %v", page, err)
	}
	storetest.WantError(t, s.Delete(t.Context(), key, store.Deletion{}), nil)
	storetest.WantError(t, staging.Discard(t.Context()), nil)
	if left := dump(server); len(left) > 0 {
		t.Errorf("the delete left %q", left)
	}
}

func TestAFullRedisTakesUrgentWritesButOnlyOneEntry(t *testing.T) {
	server := redistest.Start(t)
	s, key := open(t, server.URL), storetest.NewKey()
	last := storetest.Create(t, s, key)
	urgent := func(after store.Write) store.Write {
		write := storetest.Next(after)
		write.Urgent = true
		return write
	}
	for range 2 {
		server.Do("CONFIG", "SET", "maxmemory", 1)
		last = urgent(last)
		storetest.WantError(t, s.Commit(t.Context(), key, last), nil)
		storetest.WantAt(t, s, key, last)
		wantUnchanged(t, server, func() {
			storetest.WantError(t, s.Commit(t.Context(), key, urgent(last)), store.ErrUnavailable)
		})

		removal := store.Write{Expect: last.Head, Head: append(last.Head, '+'), Remove: []string{"n"}, Urgent: true}
		storetest.WantError(t, s.Commit(t.Context(), key, removal), nil)
		if record, err := s.Load(t.Context(), key); err != nil || record.Fields["n"] != nil {
			t.Fatalf("after the removal, Load gave %q, %v", record.Fields, err)
		}

		server.Do("CONFIG", "SET", "maxmemory", 0)
		last.Head = removal.Head
		last = urgent(last)
		storetest.WantError(t, s.Commit(t.Context(), key, last), nil)
	}
}

func TestAUserThatMayNotAskTheTimeStillSettlesARace(t *testing.T) {
	server := redistest.Start(t)
	server.Do("ACL", "SETUSER", "default", "-time")
	s, key := open(t, server.URL), storetest.NewKey()
	first := storetest.Create(t, s, key)
	second := storetest.Advance(t, s, key, first)
	storetest.WantError(t, s.Commit(t.Context(), key, storetest.Next(first)), store.ErrConflict)
	storetest.WantAt(t, s, key, storetest.Advance(t, s, key, second))
}

func TestDamageStopsAWriteBeforeItBegins(t *testing.T) {
	key := storetest.NewKey()
	keys := sessionKeys(key)
	for name, damage := range map[string][]any{
		"the state is a string":     {"SET", keys[0], "?"},
		"the log is a string":       {"SET", keys[1], "?"},
		"the receipts are a string": {"SET", keys[2], "?"},
		"the log is gone":           {"DEL", keys[1]},
		"the log is ahead":          {"XADD", keys[1], "7", "t", "?"},
	} {
		t.Run(name, func(t *testing.T) {
			server := redistest.Start(t)
			s := open(t, server.URL)
			first := storetest.Create(t, s, key)
			server.Do(damage...)
			wantUnchanged(t, server, func() {
				storetest.WantError(t, s.Commit(t.Context(), key, storetest.Next(first)), store.ErrDamaged)
			})
			storetest.WantError(t, s.Delete(t.Context(), key, store.Deletion{}), nil)
			if left := dump(server); len(left) > 0 {
				t.Errorf("the delete left %q", left)
			}
		})
	}
}

func TestASessionWithoutItsHeadCanOnlyBeDeleted(t *testing.T) {
	key := storetest.NewKey()
	for name, damage := range map[string][][]any{
		"evicted":        {{"DEL", stateKey(key)}},
		"a string":       {{"SET", stateKey(key), "?"}},
		"a newer layout": {{"HDEL", stateKey(key), headField}, {"HSET", stateKey(key), "head:v2", "?"}},
	} {
		t.Run(name, func(t *testing.T) {
			server := redistest.Start(t)
			s := open(t, server.URL)
			first := storetest.Create(t, s, key)
			for _, command := range damage {
				server.Do(command...)
			}
			storetest.WantDamaged(t, s, key, first)
		})
	}
}

func TestAGapInTheLogIsDamage(t *testing.T) {
	server := redistest.Start(t)
	s, key := open(t, server.URL), storetest.NewKey()
	storetest.Advance(t, s, key, storetest.Create(t, s, key))
	server.Do("XDEL", logKey(key), "1-0")
	_, err := s.ReadLog(t.Context(), key, 1, 10, 1000)
	storetest.WantError(t, err, store.ErrDamaged)
}

func TestFlushedScriptsAreSentAgain(t *testing.T) {
	server := redistest.Start(t)
	s, key := open(t, server.URL), storetest.NewKey()
	var last store.Write
	for range 2 {
		last = storetest.Advance(t, s, key, last)
		storetest.WantAt(t, s, key, last)
		server.Do("SCRIPT", "FLUSH")
	}
}

func TestAUserThatMayNotPublishStillCommits(t *testing.T) {
	server := redistest.Start(t)
	server.Do("ACL", "SETUSER", "default", "resetchannels")
	s, key := open(t, server.URL), storetest.NewKey()
	storetest.WantAt(t, s, key, storetest.Create(t, s, key))
}

// The URL's own timeout is far off, so only the call's deadline can end it.
func TestAFrozenRedisFailsACallAtItsDeadline(t *testing.T) {
	server := redistest.Start(t)
	s, key := open(t, server.URL+"?read_timeout=1h"), storetest.NewKey()
	first := storetest.Create(t, s, key)
	server.Signal(syscall.SIGSTOP)

	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	write, done := storetest.Next(first), make(chan error, 1)
	go func() { done <- s.Commit(ctx, key, write) }()
	process.Await(t, "the call to fail", func() bool { return len(done) > 0 })
	storetest.WantError(t, <-done, store.ErrUnavailable)

	server.Signal(syscall.SIGCONT)
	storetest.WantError(t, s.Commit(t.Context(), key, write), nil)
	storetest.WantAt(t, s, key, write)
}
