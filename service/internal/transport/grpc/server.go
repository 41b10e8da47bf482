// Package grpc is the gRPC transport. It serves an [rpc.Table]'s methods, with health and
// reflection, and uses only grpc-go's public API.
package grpc

import (
	"context"
	"crypto/tls"
	"time"

	"golang.org/x/sync/semaphore"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/reflection"

	"github.com/boonbane/boonbane/internal/tuning"
	"github.com/boonbane/boonbane/locale"
	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/admission/limit"
	"github.com/boonbane/boonbane/service/internal/rpc"
)

// Config configures the gRPC server.
type Config struct {
	// Methods are the API's methods, already wrapped in their middleware.
	Methods []*rpc.Method
	// Budget limits the memory of calls in progress, and Streams the number of open streams.
	Budget, Streams *budget.Budget
	// Ready returns nil while the server should be sent calls.
	Ready func(context.Context) error
	// Stopping is closed when the server begins to shut down.
	Stopping <-chan struct{}
	// Languages are those that a caller can choose among.
	Languages *locale.Catalog
	// Keyless limits the server to calls that are addressed to loopback.
	Keyless bool
	// TLS is nil for plain text.
	TLS *tls.Config
}

// New returns a server that is ready for a listener.
func New(config Config) *grpc.Server {
	options := []grpc.ServerOption{
		grpc.InTapHandle(config.tap),
		grpc.StatsHandler(encodingRecorder{}),
		grpc.ForceServerCodecV2(rawCodec{}),
		grpc.RPCDecompressor(skipGunzip{}), //nolint:staticcheck // Supported throughout 1.x. Its replacement would affect the whole process.
		// This is above every method's limit, so that a request that is somewhat too large gets
		// LIMIT_EXCEEDED. Past it, grpc-go itself responds with RESOURCE_EXHAUSTED.
		grpc.MaxRecvMsgSize(limit.ReadBytes),
		// grpc-go widens the window for a larger message only during RecvMsg.
		grpc.StaticStreamWindowSize(limit.WindowBytes),
		// One connection may carry all of a platform's watches, and a client blocks when it reaches this limit.
		grpc.MaxConcurrentStreams(uint32(config.Streams.Size())),
		grpc.MaxHeaderListSize(limit.HeaderBytes),
		grpc.ConnectionTimeout(10 * time.Second),
		grpc.KeepaliveParams(keepalive.ServerParameters{MaxConnectionIdle: 5 * time.Minute, Time: time.Minute, Timeout: 20 * time.Second}),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: 5 * time.Second, PermitWithoutStream: true}),
	}
	if config.TLS != nil {
		options = append(options, grpc.Creds(credentials.NewTLS(config.TLS)))
	}
	server := grpc.NewServer(append(options, tuning.GRPC()...)...)
	// Health and reflection need no token.
	builtIn := rpc.NewTable(rpc.Localize(config.Languages), config.limitAnonymous)
	grpc_health_v1.RegisterHealthServer(builtIn, &health{services: server, ready: config.Ready, stopping: config.Stopping})
	reflection.Register(struct {
		grpc.ServiceRegistrar
		reflection.ServiceInfoProvider
	}{builtIn, server})
	config.register(server, builtIn.Methods, nil)
	config.register(server, config.Methods, semaphore.NewWeighted(int64(config.Budget.Size()/12)))
	return server
}

// register declares every method as a bidirectional stream, which is the same on the wire. The
// handler then starts before the request is read, and [stream] checks the number of requests.
// gzipBytes bounds the memory of compressed responses. If it is nil, none is compressed.
func (c Config) register(server *grpc.Server, methods []*rpc.Method, gzipBytes *semaphore.Weighted) {
	services := map[string][]grpc.StreamDesc{}
	for _, method := range methods {
		service := string(method.Descriptor.Parent().FullName())
		services[service] = append(services[service], grpc.StreamDesc{
			StreamName:    string(method.Descriptor.Name()),
			ClientStreams: true,
			ServerStreams: true,
			Handler:       c.handler(method, gzipBytes),
		})
	}
	for name, streams := range services {
		server.RegisterService(&grpc.ServiceDesc{ServiceName: name, Streams: streams}, nil)
	}
}
