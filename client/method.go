package client

import (
	"crypto/rand"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
)

// A method is what the protos declare about an RPC.
type method struct {
	readOnly   bool // it has no side effects
	idempotent bool // it can be sent twice as it is
	anonymous  bool // it takes no token
}

// describe looks up a method by its gRPC name, "/package.Service/Method". One that is not registered
// is treated as a write that is not idempotent.
func describe(name string) method {
	fullName := strings.ReplaceAll(strings.TrimPrefix(name, "/"), "/", ".")
	descriptor, err := protoregistry.GlobalFiles.FindDescriptorByName(protoreflect.FullName(fullName))
	if err != nil {
		return method{}
	}
	options, _ := descriptor.Options().(*descriptorpb.MethodOptions)
	callers, _ := proto.GetExtension(options, apiv1.E_Callers).([]apiv1.Callers)
	return method{
		readOnly:   options.GetIdempotencyLevel() == descriptorpb.MethodOptions_NO_SIDE_EFFECTS,
		idempotent: options.GetIdempotencyLevel() != descriptorpb.MethodOptions_IDEMPOTENCY_UNKNOWN,
		anonymous:  slices.Contains(callers, apiv1.Callers_CALLERS_ANYONE),
	}
}

// withRequestID returns request and its request id, which is empty if it has no such field. If the
// field is not set, it returns a copy with a random id.
func withRequestID(request any) (any, string) {
	original, ok := request.(interface {
		proto.Message
		GetRequestId() string
	})
	if !ok {
		return request, ""
	}
	if id := original.GetRequestId(); id != "" {
		return request, id
	}
	id, clone := rand.Text(), original.ProtoReflect().New()
	proto.Merge(clone.Interface(), original)
	clone.Set(clone.Descriptor().Fields().ByName("request_id"), protoreflect.ValueOfString(id))
	return clone.Interface(), id
}
