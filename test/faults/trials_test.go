package faults

import (
	"testing"
	"time"

	"github.com/boonbane/boonbane/internal/testkit/badnet"
	"github.com/boonbane/boonbane/internal/testkit/redistest"
)

// stateKey is where Redis has a session of the default tenant.
func stateKey(id string) string { return "boonbane:{default:" + id + "}:state" }

func (tr *trial) crash(r replica) {
	r.Kill()
	tr.awaitFailures()
	r.Restart()
}

func (tr *trial) redeploy(r replica) {
	if code := r.Terminate(); code != 0 {
		tr.t.Errorf("the server exited with %d", code)
	}
	r.Restart()
}

func TestThreeReplicasOnOneRedis(t *testing.T) {
	repeat(t, func(t *testing.T) {
		redis := redistest.Start(t, "--appendonly", "yes", "--appendfsync", "always")
		var replicas []replica
		var networks []*badnet.Proxy
		for range 3 {
			network := badnet.Start(t, redis.Addr)
			networks, replicas = append(networks, network), append(replicas, startReplica(t, "--redis", "redis://"+network.Addr))
		}

		tr := startTrial(t, replicas...)
		for i, r := range replicas {
			tr.strike(func() { tr.crash(r) })
			tr.strike(func() { redis.Do("SCRIPT", "FLUSH") })
			tr.strike(func() {
				redis.Kill()
				tr.awaitFailures()
				redis.Restart()
			})
			tr.strike(func() { redis.Do("CLIENT", "KILL", "TYPE", "pubsub") })
			tr.strike(func() { // brief enough that the replica retries the write itself
				defer networks[i].DropReplies()()
				time.Sleep(200 * time.Millisecond)
			})
			tr.strike(func() {
				redis.Do("CONFIG", "SET", "maxmemory", 1)
				tr.awaitFailures()
				redis.Do("CONFIG", "SET", "maxmemory", 0)
			})
		}
		tr.strike(func() { tr.redeploy(replicas[0]) })
		tr.strike(func() {
			defer networks[0].DelayReplies(10 * time.Millisecond)()
			tr.awaitCommands()
		})
		tr.strike(func() { // long enough that clients get errors, and try another replica
			defer networks[1].DropReplies()()
			defer networks[2].DelayReplies(2 * time.Second)()
			tr.awaitFailures()
		})
		tr.finish()
	})
}

func TestTheEmbeddedStore(t *testing.T) {
	repeat(t, func(t *testing.T) {
		server := startReplica(t)
		tr := startTrial(t, server)
		for range 6 {
			tr.strike(func() { tr.crash(server) })
		}
		tr.strike(func() { tr.redeploy(server) })
		tr.finish()
	})
}

func TestSlotsMoveInACluster(t *testing.T) {
	repeat(t, func(t *testing.T) {
		cluster := redistest.StartCluster(t)
		tr := startTrial(t, startReplicas(t, 3, cluster.URL)...)
		keys := []string{"boonbane:{default}:sessions"}
		for _, tb := range tr.tables {
			keys = append(keys, stateKey(tb.created.GetId()))
		}
		for _, key := range keys {
			// The pause leaves a session's keys split between two nodes, with play going on.
			tr.strike(func() { cluster.MoveSlot(key, func() { time.Sleep(100 * time.Millisecond) }) })
			if cluster.Owner(key).Do("EXISTS", key) != int64(1) {
				t.Errorf("%s did not move", key)
			}
		}
		tr.finish()
	})
}

// failOver cuts replication during play, and once clients have felt that, replaces the master.
func (tr *trial) failOver(master *redistest.Server, promote func()) {
	tr.strike(func() {
		master.CutReplication()
		tr.awaitFailures()
		master.Kill()
		promote()
	})
}

func TestAFailoverLosesNothing(t *testing.T) {
	t.Parallel()
	for name, start := range replicatedSetUps {
		t.Run(name, func(t *testing.T) {
			repeat(t, func(t *testing.T) {
				redis := start(t, stateKey("table0"))
				tr := startTrial(t, startReplicas(t, 3, redis.url)...)
				tr.failOver(redis.master, redis.promote)
				tr.finishAfterFailover()
			})
		})
	}
}
