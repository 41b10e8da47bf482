package main

import (
	"errors"
	"regexp"
	"slices"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"buf.build/go/protovalidate"
	"google.golang.org/genproto/googleapis/api/annotations"
	"google.golang.org/protobuf/compiler/protogen"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"
)

func rulesOf(field *protogen.Field) *validate.FieldRules {
	return proto.GetExtension(field.Desc.Options(), validate.E_Field).(*validate.FieldRules)
}

func isRequired(oneof *protogen.Oneof) bool {
	return proto.GetExtension(oneof.Desc.Options(), validate.E_Oneof).(*validate.OneofRules).GetRequired()
}

// requiredIn returns the fields that a request must set: those that protovalidate rejects in an
// empty message, and those marked REQUIRED, which the handlers check.
func (g *generator) requiredIn(message *protogen.Message) map[*protogen.Field]bool {
	err := protovalidate.Validate(dynamicpb.NewMessage(message.Desc))
	invalid, ok := errors.AsType[*protovalidate.ValidationError](err)
	if !ok {
		g.fail(err)
		invalid = &protovalidate.ValidationError{}
	}
	required := map[*protogen.Field]bool{}
	for _, field := range message.Fields {
		behaviors := proto.GetExtension(field.Desc.Options(), annotations.E_FieldBehavior).([]annotations.FieldBehavior)
		if slices.Contains(behaviors, annotations.FieldBehavior_REQUIRED) ||
			slices.ContainsFunc(invalid.Violations, func(v *protovalidate.Violation) bool { return v.FieldDescriptor == field.Desc }) {
			required[field] = true
		}
	}
	return required
}

// keywords maps buf.validate's rules to JSON Schema keywords.
var keywords = map[protoreflect.Name]string{
	"gte": "minimum", "lte": "maximum", "gt": "exclusiveMinimum", "lt": "exclusiveMaximum",
	"min_len": "minLength", "max_len": "maxLength", "pattern": "pattern",
	"min_items": "minItems", "max_items": "maxItems", "unique": "uniqueItems",
	"min_pairs": "minProperties", "max_pairs": "maxProperties",
}

// withConstraints adds a value's buf.validate rules to its schema.
func withConstraints(schema object, rules *validate.FieldRules) object {
	all := rules.ProtoReflect()
	ofType := all.WhichOneof(all.Descriptor().Oneofs().ByName("type"))
	if ofType == nil {
		return schema
	}
	all.Get(ofType).Message().Range(func(rule protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		if keyword, ok := keywords[rule.Name()]; ok {
			schema[keyword] = value.Interface()
		}
		return true
	})
	if pattern, ok := schema["pattern"].(string); ok && rules.GetIgnore() == validate.Ignore_IGNORE_IF_ZERO_VALUE {
		schema["pattern"] = "^$|" + pattern
	}
	return schema
}

// allowZero relaxes the constraints of a response's field to allow its zero value, which the server
// sends for a value that is unset or hidden from the caller.
func allowZero(schema object) {
	delete(schema, "minLength")
	delete(schema, "minItems")
	if least, ok := schema["minimum"].(int32); ok {
		schema["minimum"] = min(least, 0)
	}
	if pattern, ok := schema["pattern"].(string); ok && !regexp.MustCompile(pattern).MatchString("") {
		schema["pattern"] = "^$|" + pattern
	}
}

// refuseValues rules out the zero value of a required field, and the values of an enum that the field does not take.
func refuseValues(schema object, field *protogen.Field, required bool) {
	if required && schema["type"] == "string" && schema["pattern"] == nil && schema["minLength"] == nil {
		schema["minLength"] = 1
	}
	if field.Enum == nil || field.Desc.IsList() {
		return
	}
	var refused []string
	taken := rulesOf(field).GetEnum().GetIn()
	for _, value := range field.Enum.Values {
		if number := int32(value.Desc.Number()); required && number == 0 || taken != nil && !slices.Contains(taken, number) {
			refused = append(refused, string(value.Desc.Name()))
		}
	}
	if refused != nil {
		schema["not"] = object{"enum": refused}
	}
}
