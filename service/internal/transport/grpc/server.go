// Package grpc is the API's gRPC face: the transport's settings and limits,
// health and reflection.
package grpc

import (
	"context"
	"crypto/tls"
	"slices"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/reflection"

	"github.com/boonbane/boonbane/internal/tuning"
	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/admission/limit"
	"github.com/boonbane/boonbane/service/internal/rpc"
)

// Config is what the face serves, and how.
type Config struct {
	// Methods are the API's.
	Methods []*rpc.Method
	// Budget holds the calls' bytes, and Streams has a place for each stream that may be open.
	Budget, Streams *budget.Budget
	// Ready returns nil while the server should be sent calls.
	Ready func(context.Context) error
	// Stopping is closed when the server begins to shut down.
	Stopping <-chan struct{}
	// Keyless limits the server to calls that are addressed to loopback.
	Keyless bool
	// TLS is nil for plain text.
	TLS *tls.Config
}

// New returns a server that is ready for a listener.
func New(config Config) *grpc.Server {
	options := []grpc.ServerOption{
		grpc.InTapHandle(config.admit),
		grpc.ForceServerCodecV2(codec{}),
		// A larger request has its window widened once there is room for it.
		grpc.StaticStreamWindowSize(limit.WindowBytes),
		// One connection may carry all of a platform's watches, and its client would wait for ever at this limit.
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
	builtIn := rpc.NewTable(config.tokenless)
	grpc_health_v1.RegisterHealthServer(builtIn, &health{services: server, ready: config.Ready, stopping: config.Stopping})
	reflection.Register(struct {
		grpc.ServiceRegistrar
		reflection.ServiceInfoProvider
	}{builtIn, server})
	config.register(server, slices.Concat(config.Methods, builtIn.Methods))
	return server
}

// register serves unary methods as streams too, which is the same on the wire.
func (c Config) register(server *grpc.Server, methods []*rpc.Method) {
	services := map[string][]grpc.StreamDesc{}
	for _, method := range methods {
		service := string(method.Descriptor.Parent().FullName())
		services[service] = append(services[service], grpc.StreamDesc{
			StreamName:    string(method.Descriptor.Name()),
			ClientStreams: method.Descriptor.IsStreamingClient(),
			ServerStreams: method.Descriptor.IsStreamingServer(),
			Handler:       c.guarded(method, limitCompression(method)),
		})
	}
	for name, streams := range services {
		server.RegisterService(&grpc.ServiceDesc{ServiceName: name, Streams: streams}, nil)
	}
}
