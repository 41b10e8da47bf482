// Package client calls a Boonbane server over gRPC.
//
// A [Client] has every RPC of the generated stubs as a method. To each call it adds the caller's
// credentials, a request id and retries, and it returns a failure as an [*Error]. [Client.Watch]
// keeps a live copy of a session.
//
// # Retries
//
// A unary call that fails for a transient cause is sent again, with exponential backoff and no
// sooner than the server asks. A request with an empty RequestId is sent with a random one, which is
// the same for every attempt, so the server applies it once. The caller's request is not modified.
// To retry across restarts of your own program, set a RequestId that you have stored.
//
// A write that has no RequestId field and is not idempotent, such as CreateKey, is sent again only
// if it is known not to have been applied. Otherwise the call fails with [Error.MayHaveApplied].
//
// The streaming RPCs are not retried. Use [Client.Watch] in place of WatchSession.
package client

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
)

// maxResponseBytes is far above the largest valid response. gRPC's default, 4 MiB, is below it.
const maxResponseBytes = 128 << 20

// Config configures a [Client]. The zero value suits a local server with no keys.
type Config struct {
	// Token is a key's secret, or a seat's or person's token. For one that expires, use
	// [Client.WithTokenSource].
	Token string

	// TLS configures the connection's encryption. If it is nil, a loopback address is called in
	// plain text, and any other over TLS with the system's root certificates.
	TLS *tls.Config
	// Plaintext turns TLS off for any address, which exposes the token to the network.
	Plaintext bool

	// AttemptTimeout limits each attempt at a unary call. The default is 10 seconds.
	AttemptTimeout time.Duration
	// RetryFor is how long after a unary call begins a retry may start. The default is 30 seconds,
	// and a negative value turns retries off. The context's deadline also applies.
	RetryFor time.Duration

	// DialOptions are applied after the client's own. An interceptor among them sees each attempt.
	DialOptions []grpc.DialOption
}

// A Client makes calls as one caller. It is safe for concurrent use.
//
// The With methods return a client for another caller on the same connection, and are cheap enough
// to use for each request.
type Client struct {
	apiv1.EngineServiceClient
	apiv1.RulesServiceClient
	apiv1.SessionServiceClient
	apiv1.TenantServiceClient
	apiv1.WebhookServiceClient

	conn           *grpc.ClientConn
	attemptTimeout time.Duration
	retryFor       time.Duration
	caller         caller
}

var _ grpc.ClientConnInterface = (*Client)(nil)

// New returns a client for the server at target, which is host:port or any other name that
// [grpc.NewClient] accepts. It connects on the first call.
func New(target string, config Config) (*Client, error) {
	target = strings.TrimSpace(target)
	if target == "" || strings.HasPrefix(target, "http://") || strings.HasPrefix(target, "https://") {
		return nil, fmt.Errorf("boonbane: want the server's gRPC address, such as 127.0.0.1:9090, not %q", target)
	}
	if config.Plaintext && config.TLS != nil {
		return nil, errors.New("boonbane: set Config.TLS or Config.Plaintext, not both")
	}
	if config.AttemptTimeout < 0 {
		return nil, errors.New("boonbane: Config.AttemptTimeout is negative")
	}

	security := credentials.NewTLS(config.TLS)
	if config.Plaintext || config.TLS == nil && isLoopback(target) {
		security = insecure.NewCredentials()
	}
	conn, err := grpc.NewClient(target, append([]grpc.DialOption{
		grpc.WithTransportCredentials(security),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxResponseBytes)),
		// A retry policy from the resolver would also resend the writes that are not idempotent.
		grpc.WithDisableRetry(),
		// By default gRPC waits up to two minutes to reconnect, which is longer than a call is retried.
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: backoffConfig, MinConnectTimeout: 10 * time.Second}),
		// Without pings, retries would keep using a connection whose peer has vanished.
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 10 * time.Second, Timeout: 10 * time.Second}),
	}, config.DialOptions...)...)
	if err != nil {
		return nil, fmt.Errorf("boonbane: %w", err)
	}

	c := &Client{
		conn:           conn,
		attemptTimeout: cmp.Or(config.AttemptTimeout, 10*time.Second),
		retryFor:       cmp.Or(config.RetryFor, 30*time.Second),
	}
	return c.WithToken(config.Token), nil
}

// Close closes the connection, which ends the calls and watches of every client that shares it.
func (c *Client) Close() error { return c.conn.Close() }

// as returns a copy of c that makes its calls as caller.
func (c *Client) as(caller caller) *Client {
	d := &Client{conn: c.conn, attemptTimeout: c.attemptTimeout, retryFor: c.retryFor, caller: caller}
	d.EngineServiceClient = apiv1.NewEngineServiceClient(d)
	d.RulesServiceClient = apiv1.NewRulesServiceClient(d)
	d.SessionServiceClient = apiv1.NewSessionServiceClient(d)
	d.TenantServiceClient = apiv1.NewTenantServiceClient(d)
	d.WebhookServiceClient = apiv1.NewWebhookServiceClient(d)
	return d
}

// isLoopback reports whether a gRPC target names this machine. gRPC reads ":9090" as localhost.
func isLoopback(target string) bool {
	hostport := strings.TrimPrefix(strings.TrimPrefix(target, "dns:///"), "passthrough:///")
	host := (&url.URL{Host: hostport}).Hostname()
	return host == "" || strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}
