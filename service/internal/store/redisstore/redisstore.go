// Package redisstore keeps sessions in Redis 7 or later: a single server, a
// Sentinel set or a Cluster. Any number of replicas may share it.
package redisstore

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/boonbane/boonbane/service/internal/store"
	"github.com/boonbane/boonbane/service/internal/store/redisclient"
)

const callTimeout = redisclient.CallTimeout

// Options configure a [Store].
type Options = redisclient.Options

// Store is a [store.Store] in Redis.
type Store struct {
	client *redisclient.Client
	// writer names this replica in a session's queue of writers.
	writer        string
	subscriptions *subscriptions
	batcher       *batcher // nil if commits are not batched
	parking       *Parking // nil with no cold store
	reindexed     reindexState
}

var _ interface {
	store.Store
	store.Verifier
	store.Reindexer
} = (*Store)(nil)

// Open prepares a store for the Redis at url. It does not connect, so only a bad
// URL makes it fail.
func Open(url string, options Options) (*Store, error) {
	client, err := redisclient.Open(url, options)
	if err != nil {
		return nil, err
	}
	writer := rand.Text()[:writerSize]
	s := &Store{
		client:        client,
		writer:        writer,
		subscriptions: newSubscriptions(client, writer),
		reindexed:     reindexState{running: make(chan struct{}, 1)},
	}
	// A batch belongs to no one trace, and on a Cluster it would wait for its slowest node.
	if !client.IsCluster() && options.TracerProvider == nil {
		s.batcher = newBatcher(client)
	}
	return s, nil
}

// String says where the sessions are kept. It has no password.
func (s *Store) String() string { return s.client.String() }

// Ping implements [store.Store]. On a Cluster it asks every master that has slots.
func (s *Store) Ping(ctx context.Context) error { return classify(s.client.Ready(ctx)) }

// Verify implements [store.Verifier].
func (s *Store) Verify(ctx context.Context) error { return s.client.Verify(ctx) }

// Warnings implements [store.Verifier].
func (s *Store) Warnings(ctx context.Context) []string { return s.client.Warnings(ctx) }

// Usage implements [store.Gauge], for the fullest master.
func (s *Store) Usage() (used, limit int64) { return s.client.MemoryInUse() }

// Close implements [store.Store].
func (s *Store) Close() error {
	if s.parking != nil {
		s.parking.stop()
	}
	if s.batcher != nil {
		s.batcher.stop()
	}
	return s.subscriptions.closeWith(s.client.Close)
}

// damageErrors are parts of the errors by which Redis and the scripts report a damaged key.
var damageErrors = []string{"DAMAGED", "WRONGTYPE", "equal or smaller than the target stream top item"}

// classify turns an error from go-redis into one of the store's.
func classify(err error) error {
	if err == nil {
		return nil
	}
	if reply, ok := errors.AsType[redis.Error](err); ok {
		for _, sign := range damageErrors {
			if strings.Contains(reply.Error(), sign) {
				return fmt.Errorf("%w: %w", store.ErrDamaged, err)
			}
		}
	}
	return fmt.Errorf("%w: %w", store.ErrUnavailable, err)
}
