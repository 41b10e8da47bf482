package redisclient

import (
	"context"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/boonbane/boonbane/service/internal/store"
)

// masterState is a server's latest INFO, and what its guard has concluded from the history of those.
type masterState struct {
	info
	// current is false until INFO has been read, and again after each new connection, which
	// may have reached another server.
	current bool
	// refusal, unless nil, is why the server's settings forbid writes.
	refusal error

	// reliesOnReplica means that the server has no append-only file, and was accepted because
	// it has or had a replica. Losing the replica does not withdraw that.
	reliesOnReplica bool
	// hadReplica means that the server has had a replica, or was promoted from being one.
	hadReplica bool
	// waitUntil is when writes stop waiting for a replica. Each sign of a working replica
	// extends it, since one that has just lost its link can still be promoted.
	waitUntil time.Time
	// stalled means that no replica is confirming writes. A successful WAIT clears it.
	stalled bool
}

// mustWait reports whether a write needs a replica's confirmation.
func (s masterState) mustWait() bool { return time.Now().Before(s.waitUntil) }

// isAlone reports whether the master has lost its replicas, and takes writes without them.
func (s masterState) isAlone() bool { return s.hadReplica && !s.mustWait() }

func (s *masterState) expectReplica(length time.Duration) {
	s.hadReplica = true
	if until := time.Now().Add(length); until.After(s.waitUntil) {
		s.waitUntil = until
	}
}

func (g *guard) snapshot() masterState {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.state
}

func (g *guard) update(change func(*masterState)) {
	g.mu.Lock()
	defer g.mu.Unlock()
	change(&g.state)
}

// share runs work once for all concurrent callers with the same name. It has its own
// deadline, so that one caller's cancellation fails no other.
func (g *guard) share(ctx context.Context, name string, work func(context.Context) error) error {
	select {
	case result := <-g.shared.DoChan(name, func() (any, error) {
		ctx, cancel := context.WithTimeout(unguarded(context.Background()), CallTimeout)
		defer cancel()
		return nil, work(ctx)
	}):
		return result.Err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// inspect reads INFO and updates the state.
func (g *guard) inspect(ctx context.Context) error {
	return g.share(ctx, "inspect", func(ctx context.Context) error {
		now, err := g.readInfo(ctx)
		if err != nil {
			return err
		}
		var graceLeft time.Duration
		if now.replicationID != g.snapshot().replicationID && now.onlineReplicas == 0 && !now.isReplica && !g.MayLoseData {
			graceLeft = g.readHeartbeat(ctx, now)
		}
		g.update(func(s *masterState) { g.apply(s, now, graceLeft) })
		return nil
	})
}

func (g *guard) readInfo(ctx context.Context) (info, error) {
	// The failover hook checks the role in a pipeline that starts with PING, and not with a lone INFO.
	pipeline := g.node.Pipeline()
	ping, reply := pipeline.Ping(ctx), pipeline.Info(ctx)
	_, _ = pipeline.Exec(ctx) // Each reply has its own error.
	if err := ping.Err(); err != nil {
		return info{}, err
	}
	if err := reply.Err(); redis.IsPermissionError(err) || redis.HasErrorPrefix(err, "unknown command") {
		return info{forbidden: true}, nil
	}
	return parseInfo(reply.Val()), reply.Err()
}

// apply moves a state on to a new INFO. graceLeft is what [guard.readHeartbeat] found, or 0.
func (g *guard) apply(s *masterState, now info, graceLeft time.Duration) {
	if now.isReplica { // A Cluster node that was demoted. It redirects writes by itself.
		*s = masterState{info: now}
		return
	}
	switch {
	case now.wasReplica && now.replicationID != s.replicationID:
		// A promoted master has no replica to wait for. It needs no append-only file if an earlier poll
		// found every master safe.
		accepted := g.accepted.Load()
		*s = masterState{reliesOnReplica: accepted, hadReplica: accepted && !g.MayLoseData}
	case now.runID != s.runID:
		s.reliesOnReplica = false
	}
	s.info, s.current = now, true
	s.reliesOnReplica = !now.appendOnly && (s.reliesOnReplica || now.onlineReplicas > 0)
	s.refusal = g.checkSettings(*s)

	switch {
	case g.MayLoseData:
	case now.onlineReplicas == 0:
		if graceLeft > 0 {
			s.expectReplica(graceLeft)
		}
		s.stalled = s.mustWait()
	case !s.stalled:
		s.expectReplica(g.ReplicaGrace - now.replicaLag)
	}
}

// logChanges logs what has changed since its last call. Only the polling goroutine calls it.
func (g *guard) logChanges() {
	state := g.snapshot()
	isUnsafe, isAlone := errors.Is(state.refusal, store.ErrUnsafe), state.isAlone()
	switch {
	case isUnsafe && !g.loggedUnsafe:
		g.Logger.Error("writes are refused", "error", errors.Join(state.refusal, errUnsafeAdvice))
	case !isUnsafe && g.loggedUnsafe:
		g.Logger.Info("Redis's settings are safe now, and writes are accepted", "redis", g.addr())
	}
	switch {
	case isAlone && !g.loggedAlone:
		g.Logger.Error("a Redis master has no working replica, and takes writes alone: losing it now loses them", "redis", g.addr())
	case state.mustWait() && g.loggedAlone:
		g.Logger.Info("a Redis master has a replica again, and writes wait for it", "redis", g.addr())
	}
	g.loggedUnsafe, g.loggedAlone = isUnsafe, isAlone
}
