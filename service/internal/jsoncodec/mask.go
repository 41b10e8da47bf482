package jsoncodec

import (
	"bytes"
	"encoding/json"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

// editedByField lists the messages whose fields a PATCH merges. Any other is replaced whole.
var editedByField = []protoreflect.FullName{
	proto.MessageName(&gamev1.HouseRules{}), proto.MessageName(&apiv1.Identity{}), proto.MessageName(&apiv1.Quotas{}),
}

// Paths returns the field mask of a PATCH: the fields, other than null ones, that
// its body has. The body must be one that Decode accepted for such a message.
func Paths(body []byte, message protoreflect.MessageDescriptor) []string {
	var members map[string]json.RawMessage
	if json.Unmarshal(bytes.TrimPrefix(body, []byte(byteOrderMark)), &members) != nil {
		return nil // The body is empty.
	}
	var paths []string
	for i, fields := 0, message.Fields(); i < fields.Len(); i++ {
		field := fields.Get(i)
		raw, ok := members[field.JSONName()]
		if !ok {
			raw = members[field.TextName()]
		}
		switch {
		case isBlank(raw):
		case field.Message() != nil && slices.Contains(editedByField, field.Message().FullName()):
			for _, leaf := range Paths(raw, field.Message()) {
				paths = append(paths, field.TextName()+"."+leaf)
			}
		default:
			paths = append(paths, field.TextName())
		}
	}
	return paths
}
