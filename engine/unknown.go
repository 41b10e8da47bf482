package engine

import (
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// A later release may have stored fields that this one does not know. Those are preserved for as
// long as their message exists. Unknown fields in a request are discarded.

// keepUnknown gives a message that was rebuilt the unknown fields of its original.
func keepUnknown[M proto.Message](rebuilt, original M) M {
	if unknown := original.ProtoReflect().GetUnknown(); len(unknown) > 0 {
		rebuilt.ProtoReflect().SetUnknown(unknown)
	}
	return rebuilt
}

// inheritUnknown is a recursive keepUnknown, for a message that an edit has replaced. It does not
// write to submessages that the two share.
func inheritUnknown(edited, old proto.Message) {
	if edited == old || !old.ProtoReflect().IsValid() {
		return
	}
	keepUnknown(edited, old)
	for field, value := range edited.ProtoReflect().Range {
		switch was := old.ProtoReflect().Get(field); {
		case isSingleMessage(field):
			inheritUnknown(value.Message().Interface(), was.Message().Interface())
		case field.IsList() && field.Message() != nil:
			oldItems, items := messagesIn(was.List()), messagesIn(value.List())
			for i, from := range sameItems(oldItems, items) {
				if from >= 0 {
					inheritUnknown(items[i], oldItems[from])
				}
			}
		}
	}
}

// sameItems returns, for each edited item, its index in old or -1. edited must not be empty.
func sameItems(old, edited []proto.Message) []int {
	switch edited[0].(type) {
	case identified:
		ids := positions(mapped(old, func(item proto.Message) string { return item.(identified).GetId() }))
		return mapped(edited, func(item proto.Message) int {
			if i, ok := ids[item.(identified).GetId()]; ok {
				return i
			}
			return -1
		})
	case named:
		name := func(item proto.Message) string { return item.(named).GetName() }
		return predecessors(mapped(old, name), mapped(edited, name))
	default:
		return nil // Items with no id or name cannot be edited.
	}
}

func messagesIn(list protoreflect.List) []proto.Message {
	messages := make([]proto.Message, list.Len())
	for i := range messages {
		messages[i] = list.Get(i).Message().Interface()
	}
	return messages
}

// copyInput returns a deep copy of a caller's message without its unknown fields, or an empty
// message for nil. The state thus shares no memory with a request.
func copyInput[M any, P interface {
	*M
	proto.Message
}](message P) P {
	copied := P(new(M))
	proto.Merge(copied, message)
	discardUnknown(copied.ProtoReflect())
	return copied
}

func discardUnknown(message protoreflect.Message) {
	message.SetUnknown(nil)
	for field, value := range message.Range {
		switch {
		case isSingleMessage(field):
			discardUnknown(value.Message())
		case field.IsList() && field.Message() != nil:
			for i := range value.List().Len() {
				discardUnknown(value.List().Get(i).Message())
			}
		}
	}
}

func isSingleMessage(field protoreflect.FieldDescriptor) bool {
	return field.Message() != nil && field.Cardinality() != protoreflect.Repeated
}
