package codec

import (
	"bytes"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// HasUnknown reports whether a message, or any within it, has an unknown field.
func HasUnknown(message proto.Message) bool { return hasUnknown(message.ProtoReflect()) }

func hasUnknown(message protoreflect.Message) bool {
	found := len(message.GetUnknown()) > 0
	message.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		switch {
		case field.IsMap():
			if field.MapValue().Message() != nil {
				value.Map().Range(func(_ protoreflect.MapKey, value protoreflect.Value) bool {
					found = found || hasUnknown(value.Message())
					return !found
				})
			}
		case field.Message() == nil:
		case field.IsList():
			for i := range value.List().Len() {
				found = found || hasUnknown(value.List().Get(i).Message())
			}
		default:
			found = found || hasUnknown(value.Message())
		}
		return !found
	})
	return found
}

// CopyUnknown copies the top-level unknown fields of from, which may be nil, to another message.
func CopyUnknown(to, from proto.Message) {
	if fields := from.ProtoReflect().GetUnknown(); len(fields) > 0 {
		to.ProtoReflect().SetUnknown(fields)
	}
}

// RebaseUnknown changes the unknown fields of message wherever those of now differ from
// those of was, at any depth. It passes over whatever is not in all three.
func RebaseUnknown(message, was, now proto.Message) {
	rebase(message.ProtoReflect(), was.ProtoReflect(), now.ProtoReflect())
}

func rebase(message, was, now protoreflect.Message) {
	if !message.IsValid() || !was.IsValid() || !now.IsValid() {
		return
	}
	if !bytes.Equal(was.GetUnknown(), now.GetUnknown()) {
		message.SetUnknown(now.GetUnknown())
	}
	message.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		switch {
		case field.IsMap() || field.Message() == nil:
		case field.IsList():
			items, were, are := value.List(), was.Get(field).List(), now.Get(field).List()
			if items.Len() == were.Len() && items.Len() == are.Len() {
				for i := range items.Len() {
					rebase(items.Get(i).Message(), were.Get(i).Message(), are.Get(i).Message())
				}
			}
		default:
			rebase(value.Message(), was.Get(field).Message(), now.Get(field).Message())
		}
		return true
	})
}
