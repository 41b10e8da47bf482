package redisclient

import (
	"cmp"
	"context"
	"errors"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/singleflight"
)

// A guard is the [redis.Hook] on one node that makes writes durable. Before a write it checks
// the node's settings, and afterwards it waits for a replica's confirmation.
type guard struct {
	*monitor
	node      *redis.Client
	addr      func() string
	inCluster bool

	shared singleflight.Group
	// keyTag numbers the hash tag of the guard's own keys. See [guard.withLocalKeys].
	keyTag atomic.Int64

	mu    sync.Mutex
	state masterState

	// Only the polling goroutine uses these.
	lastHeartbeat             time.Time
	loggedUnsafe, loggedAlone bool
}

// DialHook implements [redis.Hook].
func (g *guard) DialHook(next redis.DialHook) redis.DialHook {
	return func(ctx context.Context, network, addr string) (net.Conn, error) {
		defer g.update(func(s *masterState) { s.current = false })
		return next(ctx, network, addr)
	}
}

// ProcessHook implements [redis.Hook]. Only a Cluster's writes come this way, since the
// failover hook turns other commands into pipelines.
func (g *guard) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		return g.process(ctx, []redis.Cmder{cmd}, func(ctx context.Context, _ []redis.Cmder) error {
			err := next(ctx, cmd)
			cmd.SetErr(err)
			return err
		})
	}
}

// ProcessPipelineHook implements [redis.Hook].
func (g *guard) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, cmds []redis.Cmder) error { return g.process(ctx, cmds, next) }
}

func (g *guard) process(ctx context.Context, cmds []redis.Cmder, send redis.ProcessPipelineHook) error {
	if !mustBeDurable(ctx, cmds) {
		return send(ctx, cmds)
	}
	state, err := g.check(ctx)
	if err == nil && state.mustWait() && state.stalled {
		// Writing now would only add an unconfirmed write, and hold a connection that reads need.
		err = g.probe(ctx)
	}
	if err != nil {
		return fail(cmds, err, usesData)
	}

	// One address can lead to two servers during a failover, so WAIT must use the write's own
	// connection. A Cluster node has its own address, and its pipelines take no extra commands.
	var wait *barrier
	batch := cmds
	if state.mustWait() && !g.inCluster {
		wait = g.newBarrier(ctx)
		batch = append(slices.Clip(cmds), wait.fence, wait.wait)
	}
	sendErr := send(ctx, batch)
	if !slices.ContainsFunc(cmds, succeeded) {
		return sendErr
	}

	// Sending may have opened a connection to a server that had not been checked.
	after, err := g.check(ctx)
	switch {
	case wait != nil:
		err = cmp.Or(g.outcome(wait), err)
	case err != nil || !state.mustWait() && !after.mustWait():
	case g.inCluster:
		err = g.confirm(unguarded(ctx))
	default:
		return g.process(ctx, cmds, send)
	}
	if err != nil {
		return fail(cmds, err, succeeded)
	}
	return sendErr
}

// check returns the node's state, or an error if it must not be written to.
func (g *guard) check(ctx context.Context) (masterState, error) {
	state := g.snapshot()
	if !state.current {
		if err := g.inspect(ctx); err != nil {
			return state, err
		}
		state = g.snapshot()
	}
	return state, state.refusal
}

func succeeded(cmd redis.Cmder) bool {
	return usesData(cmd) && (cmd.Err() == nil || errors.Is(cmd.Err(), redis.Nil))
}

// fail gives err to the commands that match, and returns it.
func fail(cmds []redis.Cmder, err error, match func(redis.Cmder) bool) error {
	for _, cmd := range cmds {
		if match(cmd) {
			cmd.SetErr(err)
		}
	}
	return err
}
