package redisclient

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/redis/go-redis/v9"

	"github.com/boonbane/boonbane/service/internal/store"
)

// RestoringKey exists from the start of a restore until it finishes or is rolled back.
const RestoringKey = "boonbane:{.restore}:unfinished"

// A restoreGate is the [redis.Hook] that keeps a server away from a half-restored Redis. Once
// it has found RestoringKey absent it stays open, since a restore refuses a Redis that is in use.
type restoreGate struct {
	client redis.Cmdable
	open   atomic.Bool
}

// check fails with [store.ErrUnfinishedRestore] while RestoringKey exists.
func (g *restoreGate) check(ctx context.Context) error {
	if g.open.Load() {
		return nil
	}
	found, err := g.client.Exists(unguarded(ctx), RestoringKey).Result()
	if err != nil {
		return err
	} else if found > 0 {
		return store.ErrUnfinishedRestore
	}
	g.open.Store(true)
	return nil
}

func (g *restoreGate) admit(ctx context.Context, cmds []redis.Cmder) error {
	if g.open.Load() || ctx.Value(unguardedKey{}) != nil || !slices.ContainsFunc(cmds, usesData) {
		return nil
	}
	if err := g.check(ctx); err != nil {
		return fail(cmds, err, usesData)
	}
	return nil
}

// DialHook implements [redis.Hook].
func (*restoreGate) DialHook(next redis.DialHook) redis.DialHook { return next }

// ProcessHook implements [redis.Hook].
func (g *restoreGate) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		if err := g.admit(ctx, []redis.Cmder{cmd}); err != nil {
			return err
		}
		return next(ctx, cmd)
	}
}

// ProcessPipelineHook implements [redis.Hook].
func (g *restoreGate) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, cmds []redis.Cmder) error {
		if err := g.admit(ctx, cmds); err != nil {
			return err
		}
		return next(ctx, cmds)
	}
}
