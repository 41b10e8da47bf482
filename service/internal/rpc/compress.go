package rpc

import (
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
)

// MayCompress reports whether the method's responses may be compressed. A watch's may not, since it
// would hold a compressor for as long as it is open. Nor may one with a field marked debug_redact:
// if an attacker's text is compressed together with a secret, the size reveals it (BREACH).
func (m *Method) MayCompress() bool {
	return m.FullName != apiv1.SessionService_WatchSession_FullMethodName &&
		!holdsSecret(m.Descriptor.Output(), map[protoreflect.MessageDescriptor]bool{})
}

func holdsSecret(message protoreflect.MessageDescriptor, seen map[protoreflect.MessageDescriptor]bool) bool {
	seen[message] = true
	for i, fields := 0, message.Fields(); i < fields.Len(); i++ {
		field := fields.Get(i)
		if field.Options().(*descriptorpb.FieldOptions).GetDebugRedact() {
			return true
		}
		if inner := field.Message(); inner != nil && !seen[inner] && holdsSecret(inner, seen) {
			return true
		}
	}
	return false
}
