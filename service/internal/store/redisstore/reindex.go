package redisstore

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/boonbane/boonbane/service/internal/store"
)

// scanKeys is how many keys Redis looks at in one SCAN or HSCAN call.
const scanKeys = 1000

// reindexState records the latest complete run of [Store.Reindex].
type reindexState struct {
	// running is a mutex whose wait can be cancelled. It guards the other fields.
	running chan struct{}
	epoch   string
	time    time.Time
}

// TenantsWithSessions implements [store.Lister].
func (s *Store) TenantsWithSessions(ctx context.Context) ([]string, error) {
	// Data from a release that kept no set of tenants is indexed here too.
	reindexErr := s.Reindex(ctx, store.ReindexInterval)

	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	tenants, err := s.client.SMembers(ctx, indexedTenantsKey).Result()
	slices.Sort(tenants)
	return tenants, errors.Join(reindexErr, classify(err))
}

// Reindex implements [store.Reindexer]. On a Cluster an index is on another shard than most of
// its sessions, so a failover that loses writes can lose a member and keep the session.
func (s *Store) Reindex(ctx context.Context, maxAge time.Duration) error {
	select {
	case s.reindexed.running <- struct{}{}:
		defer func() { <-s.reindexed.running }()
	case <-ctx.Done():
		return classify(ctx.Err())
	}
	epoch := s.client.Epoch()
	if epoch == s.reindexed.epoch && time.Since(s.reindexed.time) < maxAge {
		return nil
	}
	began := time.Now()
	if err := s.scanSessions(ctx, s.reindex); err != nil {
		return err
	}
	s.reindexed.epoch, s.reindexed.time = epoch, began
	return nil
}

// reindex adds sessions to their indexes. It writes only what is missing.
func (s *Store) reindex(ctx context.Context, keys []store.Key) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()

	generations, err := s.readField(ctx, keys, generationField)
	if err != nil {
		return err
	}
	pipeline := s.client.Pipeline()
	scores := make([]*redis.FloatCmd, len(keys))
	for i, key := range keys {
		scores[i] = pipeline.ZScore(ctx, indexKey(key.Tenant), member(key.Session, generations[i]))
	}
	tenants := pipeline.SMembers(ctx, indexedTenantsKey)
	_, _ = pipeline.Exec(ctx) // Each reply has its own error.
	if err := tenants.Err(); err != nil {
		return classify(err)
	}
	known := map[string]bool{}
	for _, tenant := range tenants.Val() {
		known[tenant] = true
	}
	for i, key := range keys {
		// A session that has just been deleted, or is damaged, has no generation.
		if generations[i] == "" || scores[i].Err() == nil && known[key.Tenant] {
			continue
		}
		if err := s.restoreMember(ctx, key, generations[i]); errors.Is(err, store.ErrUnavailable) {
			return err
		}
		known[key.Tenant] = true
	}
	return nil
}

// restoreMember indexes a session, and undoes that if the session has been deleted meanwhile.
func (s *Store) restoreMember(ctx context.Context, key store.Key, generation string) error {
	// Sweeps need the indexes to make room in a full Redis.
	if err := s.doEvenIfFull(ctx, "ZADD", indexKey(key.Tenant), 0, member(key.Session, generation)); err != nil {
		return err
	}
	if err := s.doEvenIfFull(ctx, "SADD", indexedTenantsKey, key.Tenant); err != nil {
		return err
	}
	now, err := s.readField(ctx, []store.Key{key}, generationField)
	if err == nil && now[0] != generation {
		s.removeFromIndex(ctx, key.Tenant, member(key.Session, generation))
	}
	return err
}

// readField returns one field of each session's state hash, or "" where there is none.
func (s *Store) readField(ctx context.Context, keys []store.Key, field string) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	pipeline := s.client.Pipeline()
	replies := make([]*redis.SliceCmd, len(keys))
	for i, key := range keys {
		replies[i] = pipeline.HMGet(ctx, stateKey(key), field)
	}
	_, _ = pipeline.Exec(ctx) // Each reply has its own error.

	values := make([]string, len(keys))
	for i, reply := range replies {
		if err := classify(reply.Err()); errors.Is(err, store.ErrUnavailable) {
			return nil, err
		} else if err == nil {
			values[i] = string(bytesOf(reply.Val()[0]))
		}
	}
	return values, nil
}

// scanSessions finds every session with SCAN, and passes them to visit a page at a time. Calls
// to visit do not overlap. An error from it ends the scan of that master.
func (s *Store) scanSessions(ctx context.Context, visit func(context.Context, []store.Key) error) error {
	var mu sync.Mutex
	err := s.client.ForEachMaster(ctx, func(ctx context.Context, master *redis.Client) error {
		for cursor := uint64(0); ; {
			call, cancel := context.WithTimeout(ctx, callTimeout)
			names, next, err := master.ScanType(call, cursor, stateKey(store.Key{Tenant: "*", Session: "*"}), scanKeys, "hash").Result()
			cancel()
			var keys []store.Key
			for _, name := range names {
				if key := sessionOf(name); !strings.ContainsAny(key.Tenant+key.Session, ":{}") {
					keys = append(keys, key)
				}
			}
			if len(keys) > 0 {
				mu.Lock()
				err = visit(ctx, keys)
				mu.Unlock()
			}
			if cursor = next; err != nil || next == 0 {
				return err
			}
		}
	})
	if errors.Is(err, store.ErrUnavailable) {
		return err
	}
	return classify(err)
}
