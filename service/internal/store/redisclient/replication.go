package redisclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	// waitTimeout bounds WAIT. It is less than replyTimeout, so that Redis answers first.
	waitTimeout = time.Second
	// maxKeyTries bounds one search for a hash tag that belongs to a Cluster node.
	maxKeyTries = 256
	// heartbeatsPerGrace is how many times the heartbeat is renewed within Options.ReplicaGrace.
	heartbeatsPerGrace = 6
)

// These scripts also run when Redis is full.
const (
	fenceScript         = "#!lua flags=allow-oom\nredis.call('SET', KEYS[1], ''); return redis.call('DEL', KEYS[1])"
	heartbeatScript     = "#!lua flags=allow-oom\nreturn redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])"
	readHeartbeatScript = "return {redis.call('GET', KEYS[1]) or '', tostring(redis.call('PTTL', KEYS[1]))}"
)

var errUnconfirmed = errors.New("no replica of the Redis master has confirmed its latest writes")

// A barrier waits until a replica has everything that the master has.
//
// Since Redis 7.2, WAIT covers only the writes made on its own connection, and a repeated request may
// write nothing. So fence sets and deletes a key, to give WAIT a write. Replication is in order: a
// replica that has the fence has all earlier writes too.
type barrier struct {
	fence *redis.Cmd
	wait  *redis.IntCmd
}

func (g *guard) newBarrier(ctx context.Context) *barrier {
	return &barrier{
		fence: redis.NewCmd(ctx, "eval", fenceScript, 1, g.localKey("fence")),
		wait:  redis.NewIntCmd(ctx, "wait", 1, max(1, shortened(waitTimeout, g.node.Options()).Milliseconds())),
	}
}

// outcome returns nil if a replica confirmed a barrier that has been sent, and updates the state.
func (g *guard) outcome(b *barrier) error {
	if err := cmp.Or(b.fence.Err(), b.wait.Err()); err != nil {
		return fmt.Errorf("waiting for a replica: %w", err)
	}
	if b.wait.Val() == 0 {
		g.update(func(s *masterState) { s.stalled = true })
		return errUnconfirmed
	}
	g.update(func(s *masterState) {
		s.stalled = false
		s.expectReplica(g.ReplicaGrace)
	})
	return nil
}

// confirm sends a barrier in a round trip of its own.
func (g *guard) confirm(ctx context.Context) error {
	var b *barrier
	g.withLocalKeys(func() error {
		b = g.newBarrier(ctx)
		pipeline := g.node.Pipeline()
		_ = pipeline.BatchProcess(ctx, b.fence, b.wait) // It only queues them.
		_, _ = pipeline.Exec(ctx)                       // Each reply has its own error.
		return b.fence.Err()
	})
	return g.outcome(b)
}

// probe finds out whether a stalled replica has recovered. Concurrent callers share one barrier.
func (g *guard) probe(ctx context.Context) error { return g.share(ctx, "probe", g.confirm) }

// trackReplica probes a replica that has stalled, or renews the heartbeat for one that works.
//
// The heartbeat is an expiring key that says that this master has had a replica lately. It lets
// a Boonbane process that starts just after the replica's link drops wait as the others do.
func (g *guard) trackReplica(ctx context.Context) {
	interval := g.ReplicaGrace / heartbeatsPerGrace
	switch state := g.snapshot(); {
	case g.MayLoseData || state.onlineReplicas == 0:
	case state.stalled:
		_ = g.probe(ctx) // It records its outcome in the state.
	case state.mustWait() && time.Since(g.lastHeartbeat) >= interval:
		g.lastHeartbeat = time.Now()
		g.withLocalKeys(func() error {
			lifetime := time.Until(state.waitUntil) + interval
			return g.node.Eval(unguarded(ctx), heartbeatScript, []string{g.localKey("heartbeat")}, state.replicationID, lifetime.Milliseconds()).Err()
		})
	}
}

// readHeartbeat returns how much longer writes must wait for a replica that is not connected now.
func (g *guard) readHeartbeat(ctx context.Context, master info) (graceLeft time.Duration) {
	g.withLocalKeys(func() error {
		reply, err := g.node.EvalRO(ctx, readHeartbeatScript, []string{g.localKey("heartbeat")}).StringSlice()
		// A promoted master has a copy of its predecessor's heartbeat, which does not apply to it.
		if err == nil && (reply[0] == master.replicationID || !master.wasReplica) {
			graceLeft = min(time.Duration(number(reply[1]))*time.Millisecond, g.ReplicaGrace)
		}
		return err
	})
	return graceLeft
}

func (g *guard) localKey(name string) string {
	return fmt.Sprintf("boonbane:{.replica%d}:%s", g.keyTag.Load(), name)
}

// withLocalKeys calls send, which uses [guard.localKey]. While a Cluster node redirects the
// key to another node, it moves on to the next hash tag and calls send again.
func (g *guard) withLocalKeys(send func() error) {
	for range maxKeyTries {
		tag := g.keyTag.Load()
		err := send()
		_, moved := redis.IsMovedError(err)
		if _, ask := redis.IsAskError(err); !moved && !ask {
			return
		}
		g.keyTag.CompareAndSwap(tag, tag+1)
	}
}
