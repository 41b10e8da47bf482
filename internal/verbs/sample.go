package verbs

import (
	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

// Samples returns minimal bodies of a verb for one character. Each has characterID and a
// placeholder for any required text, and there is one for each value of a required enum.
func (v Verb) Samples(characterID string) []proto.Message {
	bodies := []protoreflect.Message{(&gamev1.Command{}).ProtoReflect().NewField(v.Field).Message()}
	for i, fields := 0, v.Field.Message().Fields(); i < fields.Len(); i++ {
		if values := sampleValues(fields.Get(i), characterID); values != nil {
			bodies = withEach(bodies, fields.Get(i), values)
		}
	}
	samples := make([]proto.Message, len(bodies))
	for i, body := range bodies {
		samples[i] = body.Interface()
	}
	return samples
}

func sampleValues(field protoreflect.FieldDescriptor, characterID string) (values []protoreflect.Value) {
	switch {
	case field.Name() == "character_id" || field.Name() == "character_ids":
		return append(values, protoreflect.ValueOfString(characterID))
	case !proto.GetExtension(field.Options(), validate.E_Field).(*validate.FieldRules).GetRequired():
	case field.Kind() == protoreflect.StringKind:
		return append(values, protoreflect.ValueOfString("?"))
	case field.Kind() == protoreflect.EnumKind:
		for i, all := 1, field.Enum().Values(); i < all.Len(); i++ {
			values = append(values, protoreflect.ValueOfEnum(all.Get(i).Number()))
		}
	}
	return values
}

// withEach returns a copy of each body for each value of a field.
func withEach(bodies []protoreflect.Message, field protoreflect.FieldDescriptor, values []protoreflect.Value) (all []protoreflect.Message) {
	for _, body := range bodies {
		for _, value := range values {
			copied := proto.Clone(body.Interface()).ProtoReflect()
			if field.IsList() {
				copied.Mutable(field).List().Append(value)
			} else {
				copied.Set(field, value)
			}
			all = append(all, copied)
		}
	}
	return all
}
