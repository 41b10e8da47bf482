package redisclient

import (
	"context"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/boonbane/boonbane/service/internal/store"
)

type unguardedKey struct{}

// unguarded marks the context of a guard's own commands, which it lets through unchanged.
func unguarded(ctx context.Context) context.Context {
	return context.WithValue(ctx, unguardedKey{}, true)
}

// mustBeDurable reports whether the commands need a safe master and a replica's confirmation.
func mustBeDurable(ctx context.Context, cmds []redis.Cmder) bool {
	return slices.ContainsFunc(cmds, func(cmd redis.Cmder) bool {
		return usesData(cmd) && (!isRead(cmd) || store.WantsDurableReads(ctx))
	}) && ctx.Value(unguardedKey{}) == nil
}

// setsUpConnection reports whether a command is one that go-redis or OnConnect sends on a
// new connection, or is otherwise about the server and not its data.
func setsUpConnection(cmd redis.Cmder) bool {
	switch cmd.Name() {
	case "hello", "auth", "select", "client", "info", "config":
		return true
	}
	return false
}

// usesData reports whether a command reads or writes keys.
func usesData(cmd redis.Cmder) bool {
	switch cmd.Name() {
	case "ping", "asking", "cluster", "command":
		return false
	}
	return !setsUpConnection(cmd)
}

// isRead lists the reads, so that a command which is missing here counts as a write.
func isRead(cmd redis.Cmder) bool {
	switch cmd.Name() {
	case "get", "exists", "scan", "memory", "eval_ro", "evalsha_ro", "hget", "hmget", "hgetall", "hscan", "hlen",
		"lrange", "smembers", "xrange", "xlen", "zcard", "zrange", "zscore":
		return true
	}
	return false
}
