package faults

import (
	"cmp"
	"crypto/rand"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	"github.com/boonbane/boonbane/internal/testkit/badnet"
	"github.com/boonbane/boonbane/internal/testkit/process"
	"github.com/boonbane/boonbane/internal/testkit/redistest"
	"github.com/boonbane/boonbane/internal/testkit/s3test"
	"github.com/boonbane/boonbane/internal/testkit/servertest"
)

// In these trials each session in turn is left idle for about as long as it takes to park it. So
// calls race with sealing, parking and waking.
const (
	parkAfter  = "--park-after=10ms"
	idlePeriod = 130 * time.Millisecond
	// longUndo is enough undos in a row to reach a sealed entry.
	longUndo = 12
)

type parkingTrial struct {
	*trial
	// resting, if not nil, is the table to keep idle, in place of the rotation.
	resting atomic.Pointer[table]
}

func startParkingTrial(t *testing.T, replicas ...replica) *parkingTrial {
	t.Helper()
	tr := &parkingTrial{}
	tr.trial = startTrialOf(t, func(c client) {
		tb := pick(c, c.tables)
		if tb == cmp.Or(tr.resting.Load(), c.tables[int(time.Since(c.began)/idlePeriod)%trialSessions]) {
			return
		}
		switch n := c.random.IntN(100); {
		case n == 0:
			for range longUndo {
				c.undo(tb)
			}
		case n < 10:
			c.repeatAnOldRoll(tb)
		default:
			c.act(tb)
		}
	}, replicas...)
	return tr
}

func (c client) undo(tb *table) {
	made := call{undo: &apiv1.UndoRequest{SessionId: tb.created.GetId(), RequestId: rand.Text()}, sent: time.Since(c.began)}
	for again := true; again; {
		answer, err := pick(c, c.replicas).Undo(c.t.Context(), made.undo)
		if made.answered = time.Since(c.began); err == nil {
			made.answer = answer
		}
		again = err != nil && reasonOf(err) != "NOTHING_TO_UNDO" && c.failed(err)
	}
	tb.record(made)
}

func (c client) repeatAnOldRoll(tb *table) {
	var old call
	tb.mu.Lock()
	if len(tb.calls) > 0 {
		old = pick(c, tb.calls)
	}
	tb.mu.Unlock()
	if old.answer != nil && old.roll.GetRequestId() != "" {
		c.send(tb, old.roll)
	}
}

// awaitUpkeep waits until every table has been sealed, and has been parked once more.
func (tr *parkingTrial) awaitUpkeep(owner func(key string) *redistest.Server) {
	tr.t.Helper()
	field := func(tb *table, name string) string {
		key := stateKey(tb.created.GetId())
		return owner(key).Client.HGet(tr.t.Context(), key, name).Val()
	}
	for _, tb := range tr.tables {
		process.Await(tr.t, "a table to be sealed", func() bool { return field(tb, "sealed") != "" })
		woken := field(tb, "woken")
		tr.resting.Store(tb)
		process.Await(tr.t, "a table to be parked", func() bool { return field(tb, "parked") != "" || field(tb, "woken") != woken })
		tr.resting.Store(nil)
	}
}

func only(server *redistest.Server) func(string) *redistest.Server {
	return func(string) *redistest.Server { return server }
}

func startParkingReplicas(t *testing.T, redisURL string) (replicas []replica) {
	t.Helper()
	folder := "--cold-store=file://" + t.TempDir()
	for range 3 {
		replicas = append(replicas, startReplica(t, "--redis", redisURL, folder, parkAfter))
	}
	return replicas
}

// crashAll kills every replica, and with them whichever was parking or waking.
func (tr *trial) crashAll(redis *redistest.Server) {
	for _, r := range tr.replicas {
		r.Kill()
	}
	for _, lease := range redis.Do("KEYS", "boonbane:{.janitor}:*").([]any) {
		redis.Do("DEL", lease) // as if it had expired
	}
	for _, r := range tr.replicas {
		r.Restart()
	}
}

func TestParkingInS3(t *testing.T) {
	repeat(t, func(t *testing.T) { s3test.Each(t, testParkingInS3) })
}

func testParkingInS3(t *testing.T, s3 *s3test.Server) {
	redis := redistest.Start(t, "--appendonly", "yes", "--appendfsync", "always")
	toS3, toRedis := badnet.Start(t, s3.Addr), badnet.Start(t, redis.Addr)
	var replicas []replica
	for range 3 {
		replicas = append(replicas, replicaOf(t, servertest.StartWithEnv(t, s3test.Env,
			"--redis", "redis://"+toRedis.Addr, "--cold-store", s3test.URL(toS3.Addr, "trial"), parkAfter)))
	}
	tr := startParkingTrial(t, replicas...)
	briefly := func(heal func()) {
		defer heal()
		time.Sleep(3 * idlePeriod)
	}
	for _, fault := range []func(){
		func() { tr.crashAll(redis) },
		func() { briefly(toS3.DropReplies()) },
		func() { // in the middle of an upload or a download
			defer toS3.DropReplies()()
			time.Sleep(3 * idlePeriod)
			tr.crashAll(redis)
		},
		func() { briefly(toRedis.DropReplies()) },
		func() { // between one script and the next
			defer toRedis.DelayReplies(15 * time.Millisecond)()
			time.Sleep(3 * idlePeriod)
			tr.crashAll(redis)
		},
		func() {
			s3.Signal(syscall.SIGSTOP)
			briefly(func() { s3.Signal(syscall.SIGCONT) })
		},
		func() {
			redis.Kill()
			tr.awaitFailures()
			redis.Restart()
		},
		func() {
			redis.Do("CONFIG", "SET", "maxmemory", 1)
			briefly(func() { redis.Do("CONFIG", "SET", "maxmemory", 0) })
		},
	} {
		tr.awaitUpkeep(only(redis))
		tr.strike(fault)
	}
	tr.finish()
	t.Logf("uploads=%d", len(s3.Names("trial/")))

	replicas[0].create("short-lived")
	awaitParked(t, redis, "short-lived")
	patiently(t, replicas[1].DeleteSession, &apiv1.DeleteSessionRequest{SessionId: "short-lived"})
	process.Await(t, "its cold data to be erased", func() bool {
		return !slices.ContainsFunc(s3.Names("trial/"), func(name string) bool { return strings.Contains(name, "short-lived") })
	})
}

func TestParkingWhileSlotsMove(t *testing.T) {
	repeat(t, func(t *testing.T) {
		cluster := redistest.StartCluster(t)
		tr := startParkingTrial(t, startParkingReplicas(t, cluster.URL)...)
		keys := []string{"boonbane:{.cold}:id"}
		for _, tb := range tr.tables {
			keys = append(keys, stateKey(tb.created.GetId()))
		}
		for _, key := range keys {
			tr.awaitUpkeep(cluster.Owner)
			tr.strike(func() { cluster.MoveSlot(key, func() { time.Sleep(idlePeriod) }) })
		}
		tr.awaitUpkeep(cluster.Owner)
		tr.finish()
	})
}

func TestAFailoverDuringParkingLosesNothing(t *testing.T) {
	repeat(t, func(t *testing.T) {
		set := redistest.StartSentinel(t, "")
		replicas := startParkingReplicas(t, set.URL)
		tr := startParkingTrial(t, replicas...)
		resting := replicas[0].create("resting")
		awaitParked(t, set.Master, "resting")
		tr.awaitUpkeep(only(set.Master))
		tr.failOver(set.Master, func() { set.Promote(set.Sentinel) })
		tr.awaitUpkeep(only(set.Replica))

		tr.finishAfterFailover()
		wantSame(t, "the parked session", replicas[2].get("resting"), resting)
	})
}

func TestAFailoverBringsBackAStubThatStillWakes(t *testing.T) {
	t.Parallel()
	set := redistest.StartSentinel(t, "")
	server := startReplica(t, "--redis", set.URL, mayLoseData, "--cold-store", "file://"+t.TempDir(), "--park-after", "10ms")
	resting := server.create("resting")
	awaitParked(t, set.Master, "resting")
	set.AwaitReplication()
	set.CutReplication()
	server.roll("resting")
	set.FailOver()
	wantSame(t, "the session whose wake was lost", server.get("resting"), resting)
}

func awaitParked(t *testing.T, redis *redistest.Server, id string) {
	t.Helper()
	process.Await(t, id+" to be parked", func() bool { return redis.Do("HEXISTS", stateKey(id), "parked") == int64(1) })
}
