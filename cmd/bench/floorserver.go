package main

import (
	"context"
	"net"
	"net/http"
	"os/exec"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"github.com/redis/go-redis/v9"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/encoding/protojson"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	"github.com/boonbane/boonbane/internal/tuning"
)

// The floor runs in a process of its own, as the service does, with the service's
// transport and runtime settings.
type floorCommand struct {
	Redis    string `required:""`
	Samples  string `required:""`
	GRPCAddr string `name:"grpc-addr" required:""`
	HTTPAddr string `name:"http-addr" required:""`
}

func (h *harness) startFloor(store *redis.Client, samples string) *server {
	return h.startServer(exec.Command("/proc/self/exe", "floor", "--redis", store.Options().Addr, "--samples", samples))
}

func (c *floorCommand) Run(ctx context.Context) error {
	tuning.Runtime()
	handlers, err := newFloor(redis.NewClient(&redis.Options{Addr: c.Redis, Protocol: 2}), c.Samples)
	if err != nil {
		return err
	}

	server := grpc.NewServer(append(tuning.GRPC(), grpc.ForceServerCodecV2(codec{}))...)
	apiv1.RegisterRulesServiceServer(server, handlers)
	apiv1.RegisterSessionServiceServer(server, handlers)
	gateway := runtime.NewServeMux(runtime.WithWriteContentLength(), runtime.WithMarshalerOption(runtime.MIMEWildcard,
		&runtime.JSONPb{MarshalOptions: protojson.MarshalOptions{EmitDefaultValues: true}}))
	if err := apiv1.RegisterRulesServiceHandlerServer(ctx, gateway, handlers); err != nil {
		return err
	}

	sockets, err := handlers.socketHandler()
	if err != nil {
		return err
	}
	routes := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/v1/socket" {
			sockets(w, r)
		} else {
			gateway.ServeHTTP(w, r)
		}
	})

	listener, err := net.Listen("tcp", c.GRPCAddr)
	if err != nil {
		return err
	}
	failed := make(chan error, 2)
	go func() { failed <- server.Serve(listener) }()
	go func() { failed <- http.ListenAndServe(c.HTTPAddr, routes) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return nil
	}
}
