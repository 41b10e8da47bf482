package redisclient

import (
	"context"
	"errors"
	"net"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"
)

var errReplica = errors.New("this Redis is a replica, which takes no writes and may be behind: " +
	"give the URL of its master or its sentinels")

// A failoverHook is the [redis.Hook] that keeps a client on the master, behind one address or
// with Sentinel. Connections to an old master can stay open, and that server is then either
// unresponsive or a replica that answers reads. In both cases all connections are closed, so
// that the client dials the new master.
type failoverHook struct {
	client    *redis.Client
	dialer    *dialer
	sentinels *sentinels // nil if the master has one address
}

func newFailoverHook(o *redis.Options, d *dialer, s *sentinels) *failoverHook {
	d.unresponsiveAfter = shortened(replyTimeout*2/3, o)
	return &failoverHook{client: redis.NewClient(o), dialer: d, sentinels: s}
}

// shortened limits a duration to two thirds of the read timeout, so that it reliably ends
// first: go-redis computes deadlines from a coarse clock.
func shortened(length time.Duration, o *redis.Options) time.Duration {
	if o.ReadTimeout > 0 {
		return min(length, o.ReadTimeout*2/3)
	}
	return length
}

func (f *failoverHook) masterAddr() string {
	if f.sentinels == nil {
		return f.client.Options().Addr
	}
	addr, _ := f.sentinels.current()
	return addr
}

// DialHook implements [redis.Hook].
func (f *failoverHook) DialHook(next redis.DialHook) redis.DialHook { return next }

// ProcessHook implements [redis.Hook]. It sends a command as a pipeline, so that the role
// is checked in the same round trip.
func (f *failoverHook) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		if setsUpConnection(cmd) {
			return next(ctx, cmd)
		}
		pipeline := f.client.Pipeline()
		_ = pipeline.BatchProcess(ctx, cmd, newRoleQuery(ctx)) // It only queues them.
		_, _ = pipeline.Exec(ctx)
		return cmd.Err()
	}
}

// ProcessPipelineHook implements [redis.Hook]. It appends a query of the server's role to
// each pipeline, and discards the replies if the server is a replica.
func (f *failoverHook) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, cmds []redis.Cmder) error {
		// Nothing can be appended to a transaction.
		if setsUpConnection(cmds[0]) || cmds[0].Name() == "multi" {
			return next(ctx, cmds)
		}
		if !endsWithRoleQuery(cmds) {
			cmds = append(slices.Clip(cmds), newRoleQuery(ctx))
		}
		role := cmds[len(cmds)-1].(*redis.MapStringInterfaceCmd)
		for redialled := false; ; {
			connections := f.dialer.generation()
			err := next(ctx, cmds)
			if errors.Is(err, net.ErrClosed) && ctx.Err() == nil {
				continue // The pool held more closed connections than go-redis has retries.
			}
			if role.Err() != nil || role.Val()["role"] != "replica" {
				return err
			}
			connections.closeAll()
			if redialled {
				for _, cmd := range cmds {
					cmd.SetErr(errReplica)
				}
				return errReplica
			}
			redialled = true
		}
	}
}

// newRoleQuery uses HELLO, which unlike ROLE is open to every user.
func newRoleQuery(ctx context.Context) redis.Cmder {
	return redis.NewMapStringInterfaceCmd(ctx, "hello")
}

func endsWithRoleQuery(cmds []redis.Cmder) bool { return cmds[len(cmds)-1].Name() == "hello" }
