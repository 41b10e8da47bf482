package redisstore

import (
	"context"
	"errors"

	"github.com/redis/go-redis/v9"

	"github.com/boonbane/boonbane/service/internal/store"
)

// linksKey names a sorted set of links. No id has a slash, so its hash tag differs from every session's.
func linksKey(index store.Index) string {
	return keyPrefix + index.Tenant + "/" + index.Person + "}:links:" + index.Name
}

// AddLink implements [store.UserIndex].
func (s *Store) AddLink(ctx context.Context, index store.Index, link store.Link) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return classify(s.client.ZAdd(ctx, linksKey(index), redis.Z{Member: link.String()}).Err())
}

// RemoveLink implements [store.UserIndex].
func (s *Store) RemoveLink(ctx context.Context, index store.Index, link store.Link) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return classify(s.client.ZRem(ctx, linksKey(index), link.String()).Err())
}

// CountLinks implements [store.UserIndex].
func (s *Store) CountLinks(ctx context.Context, index store.Index) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	count, err := s.client.ZCard(ctx, linksKey(index)).Result()
	return int(count), classify(err)
}

// ListLinks implements [store.UserIndex]. It takes two round trips, and one more for each
// session that is gone.
func (s *Store) ListLinks(ctx context.Context, index store.Index, after store.Link, limit int, field string) ([]store.LinkListing, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()

	members, err := s.client.ZRangeArgs(ctx, redis.ZRangeArgs{
		Key: linksKey(index), ByLex: true, Start: "(" + after.String(), Stop: "+", Count: int64(limit),
	}).Result()
	if err != nil {
		return nil, classify(err)
	}
	pipeline := s.client.Pipeline()
	page, replies := make([]store.LinkListing, len(members)), make([]*redis.SliceCmd, len(members))
	for i, member := range members {
		link := store.ParseLink(member)
		page[i].Link = link
		replies[i] = pipeline.HMGet(ctx, stateKey(store.Key{Tenant: index.Tenant, Session: link.Session}),
			headField, fieldPrefix+field, fieldPrefix+link.Field)
	}
	_, _ = pipeline.Exec(ctx) // each reply has its own error

	for i := range page {
		found := &page[i]
		values, err := replies[i].Result()
		switch {
		case err != nil:
			err = classify(err)
		case values[0] == nil:
			err = s.whyNoHead(ctx, store.Key{Tenant: index.Tenant, Session: found.Link.Session})
		default:
			found.Head, found.Field, found.Target = bytesOf(values[0]), bytesOf(values[1]), bytesOf(values[2])
		}
		if errors.Is(err, store.ErrUnavailable) {
			return nil, err
		}
		found.Gone = errors.Is(err, store.ErrNotFound)
	}
	return page, nil
}
