package redisclient

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

// Settings that a URL may override.
const (
	// replyTimeout leaves time, within CallTimeout, to send a command again.
	replyTimeout = 1500 * time.Millisecond
	dialRetries  = 2
	// redirects also limits the retries of a call while its slot is migrating.
	redirects = 8
	// slotsLifetime is how long a Cluster's slot map is cached. A frozen master sends
	// no redirect, so only a reload finds its replacement.
	slotsLifetime = time.Second
	// protocol is RESP2, with which go-redis does not poll for pushes at every command.
	protocol = 2
)

// newClient returns the kind of client that a URL asks for. Unless it is for a Cluster, it
// comes with a failoverHook, which the caller must add to it.
func newClient(u url.URL) (client redis.UniversalClient, f *failoverHook, err error) {
	var topology string
	u.Scheme, topology, _ = strings.Cut(u.Scheme, "+")
	switch {
	case u.Scheme != "redis" && u.Scheme != "rediss" && u.Scheme != "unix":
		err = errScheme
	case topology == "cluster":
		client, err = newClusterClient(u)
	case topology == "sentinel", topology == "" && u.Query().Has("master_name"):
		f, err = newSentinelClient(u)
	case topology == "":
		f, err = newAddressClient(u)
	default:
		err = errScheme
	}
	if err != nil && u.Query().Has("password") && strings.Contains(err.Error(), "unexpected option") {
		err = errOption // The unexpected option may be the rest of the password.
	}
	if f != nil {
		client = f.client
	}
	return client, f, err
}

func newAddressClient(u url.URL) (*failoverHook, error) {
	o, err := parseOptions(u)
	if err != nil {
		return nil, err
	}
	d := newDialer(o.DialTimeout, o.TLSConfig)
	o.Dialer, o.OnConnect = d.dial, requireSingleServer
	return newFailoverHook(o, d, nil), nil
}

// newSentinelClient does not use go-redis's Sentinel client, which listens to one
// sentinel at a time and does not leave one that has frozen.
func newSentinelClient(u url.URL) (*failoverHook, error) {
	failover, err := redis.ParseFailoverURL(u.String())
	switch {
	case err != nil:
		return nil, err
	case failover.MasterName == "":
		return nil, errNoMaster
	case failover.ReplicaOnly || failover.RouteByLatency || failover.RouteRandomly:
		return nil, errReplicas
	}
	query := u.Query()
	for _, name := range []string{
		"master_name", "addr", "username", "password", "sentinel_auth_empty_password", "replica_only",
		"use_disconnected_replicas", "route_by_latency", "route_by_latency_tolerance", "route_randomly",
		"unstable_resp3", "disableIdentity", "identitySuffix",
	} {
		query.Del(name)
	}
	u.RawQuery = query.Encode()
	o, err := parseOptions(u)
	if err != nil {
		return nil, err
	}
	// The password before the host is the sentinels', and the data servers' too unless they have their own.
	if failover.Password != "" {
		o.Username, o.Password = "", failover.Password
	}
	o.Username = cmp.Or(failover.Username, o.Username)

	d := newDialer(o.DialTimeout, o.TLSConfig)
	s := newSentinels(failover, d)
	o.Dialer = s.dialMaster
	return newFailoverHook(o, d, s), nil
}

func parseOptions(u url.URL) (*redis.Options, error) {
	o, err := redis.ParseURL(u.String())
	if err != nil {
		return nil, err
	}
	setDefaults(&o.DialTimeout, &o.ReadTimeout, &o.DialerRetries, &o.Protocol)
	o.ContextTimeoutEnabled = true
	o.PipelinePoolSize = cmp.Or(o.PipelinePoolSize, -1) // Every call is a pipeline, so one pool serves.
	return o, nil
}

func newClusterClient(u url.URL) (redis.UniversalClient, error) {
	o, err := redis.ParseClusterURL(u.String())
	switch {
	case err != nil:
		return nil, err
	case o.ReadOnly || o.RouteByLatency || o.RouteRandomly:
		return nil, errReplicas
	}
	setDefaults(&o.DialTimeout, &o.ReadTimeout, &o.DialerRetries, &o.Protocol)
	o.ContextTimeoutEnabled = true
	o.MaxRedirects = cmp.Or(o.MaxRedirects, redirects)
	o.ClusterStateReloadInterval = cmp.Or(o.ClusterStateReloadInterval, slotsLifetime)
	o.Dialer = newDialer(o.DialTimeout, o.TLSConfig).dial
	cluster := redis.NewClusterClient(o)
	cluster.OnNewNode(func(node *redis.Client) { node.AddHook(clusterSlotsHook{}) })
	return cluster, nil
}

func setDefaults(dialTimeout, readTimeout *time.Duration, dialerRetries, version *int) {
	*dialTimeout = cmp.Or(*dialTimeout, replyTimeout)
	*readTimeout = cmp.Or(*readTimeout, replyTimeout)
	*dialerRetries = cmp.Or(*dialerRetries, dialRetries)
	*version = cmp.Or(*version, protocol)
}

// requireSingleServer refuses a connection to a cluster node, where only the
// sessions in that node's slots would work, or to a sentinel.
func requireSingleServer(ctx context.Context, conn *redis.Conn) error {
	// If INFO is forbidden, the reply is empty and the connection is accepted.
	switch info := conn.Info(ctx, "server").Val(); {
	case strings.Contains(info, "_mode:cluster"):
		return errors.New("this Redis is a node of a cluster: start its URL with redis+cluster:// (rediss+cluster:// for TLS)")
	case strings.Contains(info, "_mode:sentinel"):
		return errors.New("this Redis is a sentinel: add ?master_name= and the name of its master to the URL")
	}
	return nil
}

// clusterSlotsHook fails CLUSTER SHARDS, which keeps listing a master that has been
// replaced, so that go-redis falls back to CLUSTER SLOTS.
type clusterSlotsHook struct{}

func (clusterSlotsHook) DialHook(next redis.DialHook) redis.DialHook { return next }

func (clusterSlotsHook) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}

func (clusterSlotsHook) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		if _, ok := cmd.(*redis.ClusterShardsCmd); ok {
			// go-redis reports this error if both commands fail, so PING finds the real cause.
			return cmp.Or(next(ctx, redis.NewStatusCmd(ctx, "ping")), errors.New("the node refuses CLUSTER SLOTS"))
		}
		return next(ctx, cmd)
	}
}
