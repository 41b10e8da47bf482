// Package outputonly finds and clears the fields marked OUTPUT_ONLY, which the server sets, and
// ignores on input.
package outputonly

import (
	"slices"

	"google.golang.org/genproto/googleapis/api/annotations"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Is reports whether a field is output only.
func Is(field protoreflect.FieldDescriptor) bool {
	behaviors, _ := proto.GetExtension(field.Options(), annotations.E_FieldBehavior).([]annotations.FieldBehavior)
	return slices.Contains(behaviors, annotations.FieldBehavior_OUTPUT_ONLY)
}

// Clear clears every output-only field of a message, recursively.
func Clear(message protoreflect.Message) {
	message.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		switch {
		case Is(field):
			message.Clear(field)
		case field.Message() == nil || field.IsMap():
		case field.IsList():
			for i := range value.List().Len() {
				Clear(value.List().Get(i).Message())
			}
		default:
			Clear(value.Message())
		}
		return true
	})
}
