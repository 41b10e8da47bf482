package redisclient

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"

	"github.com/redis/go-redis/v9"

	"github.com/boonbane/boonbane/service/internal/store"
)

var errUnsafeAdvice = errors.New("put the same settings in Redis's configuration, so that they outlast a restart; " +
	"or, if this Redis is for throw-away games, start Boonbane with --redis-may-lose-data")

// checkSettings returns why a master must not be written to, or nil.
func (g *guard) checkSettings(state masterState) error {
	if g.MayLoseData || state.isReplica {
		return nil
	}
	if state.forbidden {
		return fmt.Errorf("%w: Redis at %s does not allow INFO, so its settings cannot be checked. Allow it, as in: %s acl setuser USER +info",
			store.ErrUnsafe, g.addr(), g.redisCLI())
	}
	var faults, settings []string
	// The volatile policies evict only keys that expire, and no stored game has such a key.
	if policy := state.evictionPolicy; policy != "noeviction" && !strings.HasPrefix(policy, "volatile-") {
		faults = append(faults, fmt.Sprintf("has maxmemory-policy %s, so it drops games when it is full", policy))
		settings = append(settings, "maxmemory-policy noeviction")
	}
	if !state.appendOnly && !state.reliesOnReplica {
		if state.connectedReplicas > 0 && len(faults) == 0 {
			return fmt.Errorf("the Redis at %s has no append-only file, and its replica is still receiving its first copy", g.addr())
		}
		faults = append(faults, "has neither an append-only file nor a replica, so a crash loses games")
		settings = append(settings, "appendonly yes appendfsync always")
	}
	if len(faults) == 0 {
		return nil
	}
	return fmt.Errorf("%w: Redis at %s %s. To mend it, run: %s config set %s",
		store.ErrUnsafe, g.addr(), strings.Join(faults, ", and "), g.redisCLI(), strings.Join(settings, " "))
}

// redisCLI returns the start of a redis-cli command for the node. It has no password.
func (g *guard) redisCLI() string {
	options := g.node.Options()
	if options.Network == "unix" {
		return "redis-cli -s " + g.addr()
	}
	host, port, _ := net.SplitHostPort(g.addr())
	command := fmt.Sprintf("redis-cli -h %s -p %s", host, port)
	if options.TLSConfig != nil {
		command += " --tls"
	}
	return command
}

// Warnings describes the settings that deserve attention but do not stop writes. Call it after Verify.
func (c *Client) Warnings(ctx context.Context) (warnings []string) {
	ctx, cancel := context.WithTimeout(ctx, CallTimeout)
	defer cancel()
	var mu sync.Mutex
	_ = c.ForEachMaster(ctx, func(ctx context.Context, master *redis.Client) error { // Verify reports an outage.
		state := c.monitor.guardOf(master).snapshot()
		// Only CONFIG shows appendfsync. Where that is forbidden, the value is empty.
		fsync := master.ConfigGet(ctx, "appendfsync").Val()["appendfsync"]

		mu.Lock()
		defer mu.Unlock()
		if state.appendOnly && !state.hadReplica && !c.monitor.MayLoseData && (fsync == "everysec" || fsync == "no") {
			warnings = append(warnings, fmt.Sprintf(
				"Redis has appendfsync %s, so a crash can lose the latest moves: set it to always to keep every one", fsync))
		}
		if major, _, _ := strings.Cut(state.version, "."); major != "" && number(major) < 7 {
			warnings = append(warnings, fmt.Sprintf("Redis %s is too old: Boonbane needs 7.0 or later", state.version))
		}
		return nil
	})
	slices.Sort(warnings)
	return slices.Compact(warnings)
}
