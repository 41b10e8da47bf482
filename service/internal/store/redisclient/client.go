// Package redisclient connects to one Redis, a Sentinel set or a Cluster. Its client stays
// on the masters through a failover, refuses to write to a master that could lose data, and
// reports a write as successful only once a replica has it, if the master has replicas.
//
// A command may be sent more than once, so every write must be idempotent. In this package a replica
// is a Redis replica, and not a Boonbane server.
package redisclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"
)

// CallTimeout bounds a call to Redis, including all of go-redis's retries.
const CallTimeout = 4 * time.Second

// Options configure a [Client]. All are optional.
type Options struct {
	// MayLoseData accepts a Redis with any settings, and never waits for a replica.
	MayLoseData bool
	// ReplicaGrace is how long writes fail after a master's last replica stops confirming
	// them. After that the master takes writes alone. The default is a minute.
	ReplicaGrace time.Duration
	// Restoring is for the client of a restore, which alone may use a Redis that has [RestoringKey].
	Restoring bool

	Logger *slog.Logger
	Meter  metric.Meter
	// TracerProvider gets a span for each command of a traced call, without its arguments.
	TracerProvider trace.TracerProvider
}

// A Client is a go-redis client with the hooks that the package comment describes.
type Client struct {
	redis.UniversalClient
	monitor  *monitor
	restore  restoreGate
	location string

	stop    context.CancelFunc
	running sync.WaitGroup
}

// Open returns a client for the Redis at url. It does not connect, so only a bad URL makes it fail.
func Open(url string, options Options) (*Client, error) {
	options.ReplicaGrace = cmp.Or(options.ReplicaGrace, time.Minute)
	options.Logger = cmp.Or(options.Logger, slog.Default())
	u, err := parseURL(url)
	if err != nil {
		return nil, fmt.Errorf("the Redis URL is not usable: %w", err)
	}
	client, failover, err := newClient(*u)
	if err != nil {
		return nil, fmt.Errorf("the Redis URL is not usable: %w", err)
	}
	c := &Client{UniversalClient: client, monitor: &monitor{Options: options}, location: withoutSecrets(u)}
	if err := errors.Join(instrument(client, options.TracerProvider), c.monitor.registerMetrics()); err != nil {
		return nil, errors.Join(err, client.Close())
	}

	var ctx context.Context
	ctx, c.stop = context.WithCancel(context.Background())
	// Hooks run in the order that they are added: tracing, the restore gate, failover, then the guard.
	c.restore.client = client
	c.restore.open.Store(options.Restoring)
	client.AddHook(&c.restore)
	if cluster, ok := client.(*redis.ClusterClient); ok {
		cluster.OnNewNode(func(node *redis.Client) {
			c.monitor.addGuard(node, func() string { return node.Options().Addr }, true)
		})
	} else {
		failover.client.AddHook(failover)
		c.monitor.addGuard(failover.client, failover.masterAddr, false)
		if failover.sentinels != nil {
			go failover.sentinels.run(ctx)
		}
	}
	c.running.Go(func() { c.pollMasters(ctx) })
	return c, nil
}

// String returns the URL without its password.
func (c *Client) String() string { return c.location }

// IsCluster reports whether the client is for a Cluster.
func (c *Client) IsCluster() bool {
	_, ok := c.UniversalClient.(*redis.ClusterClient)
	return ok
}

// ForEachMaster calls visit concurrently for every master, and returns one of the errors.
func (c *Client) ForEachMaster(ctx context.Context, visit func(context.Context, *redis.Client) error) error {
	if cluster, ok := c.UniversalClient.(*redis.ClusterClient); ok {
		return cluster.ForEachMaster(ctx, visit)
	}
	return visit(ctx, c.UniversalClient.(*redis.Client))
}

// MasterForKey returns the master that holds a key.
func (c *Client) MasterForKey(ctx context.Context, key string) (*redis.Client, error) {
	if cluster, ok := c.UniversalClient.(*redis.ClusterClient); ok {
		return cluster.MasterForKey(ctx, key)
	}
	return c.UniversalClient.(*redis.Client), nil
}

// ReloadSlots starts to reload a Cluster's slot map. Otherwise it does nothing.
func (c *Client) ReloadSlots(ctx context.Context) {
	if cluster, ok := c.UniversalClient.(*redis.ClusterClient); ok {
		cluster.ReloadState(ctx)
	}
}

// Close stops the polling and closes the connections.
func (c *Client) Close() error {
	c.stop()
	defer c.running.Wait()
	return c.UniversalClient.Close()
}
