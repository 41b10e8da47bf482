// Package rpc is the table of methods that every transport serves. A transport presents each
// call as a grpc.ServerStream, even a unary one, which receives once and sends once. So the
// same middleware runs for all calls, and runs before the request has been read.
package rpc

import (
	"slices"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
)

// A Handler serves one call.
type Handler func(grpc.ServerStream) error

// A Middleware wraps the handler of a method. It is called once for each method, at registration.
type Middleware func(method *Method, next Handler) Handler

// A Method is one RPC.
type Method struct {
	// FullName is in gRPC's form: /package.Service/Method.
	FullName   string
	Descriptor protoreflect.MethodDescriptor
	// Serve is its handler, wrapped in all the middleware.
	Serve Handler
}

// IsUnary reports whether the method has one request and one response.
func (m *Method) IsUnary() bool {
	return !m.Descriptor.IsStreamingClient() && !m.Descriptor.IsStreamingServer()
}

// A Table collects the methods of the services that are registered with it.
type Table struct {
	Methods    []*Method
	middleware []Middleware
}

// NewTable returns an empty table. The first middleware is the outermost.
func NewTable(middleware ...Middleware) *Table { return &Table{middleware: middleware} }

// RegisterService implements grpc.ServiceRegistrar.
func (t *Table) RegisterService(service *grpc.ServiceDesc, server any) {
	for _, unary := range service.Methods {
		t.add(service.ServiceName, unary.MethodName, func(stream grpc.ServerStream) error {
			response, err := unary.Handler(server, stream.Context(), stream.RecvMsg, nil)
			if err != nil {
				return err
			}
			return stream.SendMsg(response)
		})
	}
	for _, streaming := range service.Streams {
		t.add(service.ServiceName, streaming.StreamName, func(stream grpc.ServerStream) error { return streaming.Handler(server, stream) })
	}
}

func (t *Table) add(service, name string, handler Handler) {
	found, _ := protoregistry.GlobalFiles.FindDescriptorByName(protoreflect.FullName(service + "." + name)) // Generated code registers it.
	method := &Method{FullName: "/" + service + "/" + name, Descriptor: found.(protoreflect.MethodDescriptor)}
	for _, wrap := range slices.Backward(t.middleware) {
		handler = wrap(method, handler)
	}
	method.Serve = handler
	t.Methods = append(t.Methods, method)
}
