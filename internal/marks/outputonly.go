package marks

import (
	"slices"

	"google.golang.org/genproto/googleapis/api/annotations"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// IsOutputOnly reports whether a field is marked OUTPUT_ONLY: the server sets it, and ignores it in a request.
func IsOutputOnly(field protoreflect.FieldDescriptor) bool {
	behaviors, _ := proto.GetExtension(field.Options(), annotations.E_FieldBehavior).([]annotations.FieldBehavior)
	return slices.Contains(behaviors, annotations.FieldBehavior_OUTPUT_ONLY)
}

// ClearOutputOnly clears every output-only field of a message, recursively.
func ClearOutputOnly(message protoreflect.Message) {
	message.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		switch {
		case IsOutputOnly(field):
			message.Clear(field)
		case field.Message() == nil || field.IsMap():
		case field.IsList():
			for i := range value.List().Len() {
				ClearOutputOnly(value.List().Get(i).Message())
			}
		default:
			ClearOutputOnly(value.Message())
		}
		return true
	})
}
