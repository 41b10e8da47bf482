package redisstore

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/boonbane/boonbane/service/internal/store"
)

// A tenant's index is a sorted set. On a Cluster it is in another slot than the sessions, so
// it cannot change atomically with them. Instead a member is added before a create and removed
// after a delete, and List skips those with no session. A member is the id, a space and the
// generation, so a delete cannot remove the member of a new session with the same id.

// indexedTenantsKey is the set of tenants that have an index, so that finding them needs no SCAN.
const indexedTenantsKey = keyPrefix + ".tenants}:indexed"

func member(session, generation string) string { return session + " " + generation }

// boundAfter is the ZRANGE bound after every member for a session: "!" sorts after a
// space, and before every character of an id.
func boundAfter(session string) string { return "(" + session + "!" }

// createIndexed adds a session to its index, and then calls write to create it.
func (s *Store) createIndexed(ctx context.Context, key store.Key, generation string, write func() error) error {
	if err := s.addToIndex(ctx, key, generation); err != nil {
		return err
	}
	err := write()
	if err != nil && !errors.Is(err, store.ErrUnavailable) {
		s.removeFromIndex(ctx, key.Tenant, member(key.Session, generation))
	}
	return err
}

// addToIndex adds the member before the tenant, which removeFromIndex relies on.
func (s *Store) addToIndex(ctx context.Context, key store.Key, generation string) error {
	if err := s.client.ZAdd(ctx, indexKey(key.Tenant), redis.Z{Member: member(key.Session, generation)}).Err(); err != nil {
		return classify(err)
	}
	return classify(s.client.SAdd(ctx, indexedTenantsKey, key.Tenant).Err())
}

// removeFromIndex ignores failures, since List skips a member that has no session.
func (s *Store) removeFromIndex(ctx context.Context, tenant string, members ...string) {
	isEmpty := func(ctx context.Context) bool {
		count, err := s.client.Exists(ctx, indexKey(tenant)).Result()
		return err == nil && count == 0
	}
	if len(members) == 0 || s.client.ZRem(ctx, indexKey(tenant), members).Err() != nil || !isEmpty(ctx) {
		return
	}
	// A session may be created meanwhile, so look again afterwards, even if the caller has gone.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), callTimeout)
	defer cancel()
	s.client.SRem(ctx, indexedTenantsKey, tenant)
	if !isEmpty(ctx) {
		_ = s.doEvenIfFull(ctx, "SADD", indexedTenantsKey, tenant)
	}
}

// deleteIndexed calls erase to delete a session, and then removes it from its index.
func (s *Store) deleteIndexed(ctx context.Context, key store.Key, generation string, erase func() error) error {
	index, names := indexKey(key.Tenant), []string{member(key.Session, generation)}
	if generation == "" { // The session is damaged, so remove every member for its id.
		names = s.client.ZRangeArgs(ctx, redis.ZRangeArgs{
			Key: index, ByLex: true, Start: "[" + member(key.Session, ""), Stop: boundAfter(key.Session),
		}).Val()
	}
	if err := erase(); err != nil {
		return err
	}
	s.removeFromIndex(ctx, key.Tenant, names...)
	return nil
}

// List implements [store.Lister].
func (s *Store) List(ctx context.Context, tenant, after string, limit int, field string) (page []store.Listing, next string, err error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()

	ids, next, err := s.indexed(ctx, tenant, after, max(limit, 1))
	if err != nil {
		return nil, "", err
	}
	pipeline := s.client.Pipeline()
	replies := make([]*redis.SliceCmd, len(ids))
	for i, id := range ids {
		replies[i] = pipeline.HMGet(ctx, stateKey(store.Key{Tenant: tenant, Session: id}),
			headField, fieldPrefix+field, sealedField, stubField, wokenField, cursorsField)
	}
	_, _ = pipeline.Exec(ctx) // each reply has its own error

	for i, id := range ids {
		listing := store.Listing{Session: id}
		values, err := replies[i].Result()
		switch {
		case err != nil:
			err = classify(err)
		case values[0] == nil:
			err = s.whyNoHead(ctx, store.Key{Tenant: tenant, Session: id})
		default:
			listing.Head, listing.Field = bytesOf(values[0]), bytesOf(values[1])
			listing.Sealed, listing.Parked = int32(numberOf(values[2])), values[3] != nil
			listing.Cursors = store.Cursors(bytesOf(values[5]))
			if values[4] != nil {
				listing.Woken = time.Unix(0, numberOf(values[4]))
			}
		}
		if errors.Is(err, store.ErrUnavailable) {
			return nil, "", err
		}
		if !errors.Is(err, store.ErrNotFound) {
			page = append(page, listing)
		}
	}
	return page, next, nil
}

// indexed returns the ids in up to limit members of the index, and the id to continue after.
func (s *Store) indexed(ctx context.Context, tenant, after string, limit int) (ids []string, next string, err error) {
	ids, err = s.client.ZRangeArgs(ctx, redis.ZRangeArgs{
		Key: indexKey(tenant), ByLex: true, Start: boundAfter(after), Stop: "+", Count: int64(limit) + 1,
	}).Result()
	if err != nil {
		return nil, "", classify(err)
	}
	for i, name := range ids {
		ids[i], _, _ = strings.Cut(name, " ")
	}
	if len(ids) > limit {
		ids, next = ids[:limit], ids[limit-1]
	}
	return slices.Compact(ids), next, nil
}

func bytesOf(value any) []byte {
	if text, ok := value.(string); ok {
		return []byte(text)
	}
	return nil
}
