package api

import (
	"context"
	"log/slog"
	"net/http"
	"path/filepath"
	"sync"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/boonbane/boonbane/internal/testkit/issuertest"
	"github.com/boonbane/boonbane/internal/testkit/redistest"
	"github.com/boonbane/boonbane/internal/testkit/socketconn"
	"github.com/boonbane/boonbane/service"
)

// The keys that every server takes. The first two are one tenant's.
const (
	key        = "first-key-of-the-guild"
	rotatedKey = "second-key-of-the-guild"
	rivalKey   = "only-key-of-the-rivals"
	adminKey   = "key-of-the-operator"
)

// A transport is how a test reaches its server: gRPC, REST or the socket.
type transport string

const (
	overGRPC   transport = "gRPC"
	overREST   transport = "REST"
	overSocket transport = "socket"
)

// eachTransport runs a test over every transport, in parallel.
func eachTransport(t *testing.T, test func(*testing.T, transport)) {
	runOver(t, test, overGRPC, overREST, overSocket)
}

// overGRPCAndREST leaves out the socket, for a test of a header or a slow one that is about the rules.
func overGRPCAndREST(t *testing.T, test func(*testing.T, transport)) {
	runOver(t, test, overGRPC, overREST)
}

func runOver(t *testing.T, test func(*testing.T, transport), transports ...transport) {
	t.Parallel()
	for _, over := range transports {
		t.Run(string(over), func(t *testing.T) {
			t.Parallel()
			test(t, over)
		})
	}
}

// A server is a running replica, with a connection over one transport.
type server struct {
	t         testing.TB
	transport transport
	config    service.Config
	conn      grpc.ClientConnInterface
	stop      func()
}

// start runs a server, on a file of its own unless config names a store.
func (over transport) start(t testing.TB, config service.Config) *server {
	t.Helper()
	config.GRPCAddr, config.HTTPAddr = "127.0.0.1:0", "127.0.0.1:0"
	if config.APIKeys == nil {
		config.APIKeys = []string{"guild:" + key, "guild:" + rotatedKey, "rivals:" + rivalKey}
		config.AdminKeys, config.AllowOutbound = []string{adminKey}, []string{issuertest.Range}
	}
	if config.RedisURL == "" && config.DataFile == "" {
		config.DataFile = filepath.Join(t.TempDir(), "games.db")
	}
	if config.Logger == nil {
		config.Logger = slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelError}))
	}
	ctx, cancel := context.WithCancel(context.Background())
	running, err := service.Listen(ctx, config)
	if err != nil {
		cancel()
		t.Fatal(err)
	}
	served := make(chan error)
	go func() { served <- running.Serve(ctx) }()

	conn, hangUp := over.dial(t, running)
	s := &server{t: t, transport: over, config: config, conn: conn, stop: sync.OnceFunc(func() {
		hangUp()
		cancel()
		if err := <-served; err != nil {
			t.Error(err)
		}
	})}
	t.Cleanup(s.stop)
	return s
}

func (over transport) dial(t testing.TB, running *service.Server) (conn grpc.ClientConnInterface, hangUp func()) {
	if over == overREST {
		pool := &http.Transport{MaxIdleConnsPerHost: 32}
		return restConn{base: "http://" + running.HTTPAddr(), client: &http.Client{Transport: asDocumented{t, pool}}}, pool.CloseIdleConnections
	}
	// The client keeps gRPC's default 4 MiB limit on a response, as most real clients do.
	client, err := grpc.NewClient(running.GRPCAddr(), grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy())
	if err != nil {
		t.Fatal(err)
	}
	if over == overSocket {
		sockets := socketconn.New("http://"+running.HTTPAddr(), client)
		return sockets, func() {
			sockets.Close()
			_ = client.Close()
		}
	}
	return client, func() { _ = client.Close() }
}

// onFile runs a server on the embedded store.
func (over transport) onFile(t testing.TB) *server {
	t.Helper()
	return over.start(t, service.Config{})
}

// twoReplicas runs two servers on one Redis.
func (over transport) twoReplicas(t testing.TB) (first, second *server) {
	t.Helper()
	config := service.Config{RedisURL: redistest.Start(t).URL}
	return over.start(t, config), over.start(t, config)
}

// restart stops a server, and starts another on its store.
func (s *server) restart() *server {
	s.t.Helper()
	s.stop()
	return s.transport.start(s.t, s.config)
}
