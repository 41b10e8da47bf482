package main

import (
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/compiler/protogen"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/boonbane/boonbane/internal/outputonly"
)

// A form is one use of a message. Each requires different fields, and so has its own schema.
type form int

const (
	// An answer has every field that has no presence of its own, zero or not.
	answer form = iota
	// A request needs the fields whose zero value is refused.
	request
	// A patch needs none, though each item of its lists is a whole request.
	patch
)

const maskField = "update_mask"

// formOf returns the form of the message in a field, given that of the field's own message.
func formOf(field *protogen.Field, outer form) form {
	switch {
	case outer == answer:
		return answer
	case field.Desc.IsList():
		return request
	case field.Parent.Desc.Fields().ByName(maskField) != nil:
		return patch
	}
	return outer
}

// define returns a reference to one form of a type, whose schema it builds once. The type's
// own name goes to its answer, or to its request if it is never answered.
func (g *generator) define(typeName protoreflect.FullName, f form, build func() object) object {
	name := string(typeName)
	switch {
	case f == patch:
		name += "Patch"
	case f == request && g.answered[typeName]:
		name += "Input"
	}
	if schemas := g.Components["schemas"]; schemas[name] == nil {
		g.described[typeName] = true
		schemas[name] = object{} // for a message that can hold itself
		schemas[name] = build()
	}
	return ref("schemas/" + name)
}

func (g *generator) messageRef(message *protogen.Message, f form) object {
	if f == patch && !g.patchDiffers(message) {
		f = request
	}
	return g.define(message.Desc.FullName(), f, func() object { return g.messageSchema(message, f) })
}

func (g *generator) patchDiffers(message *protogen.Message) bool {
	return len(g.requiredIn(message)) > 0 || slices.ContainsFunc(message.Fields, func(field *protogen.Field) bool {
		return isOurs(field.Message) && !field.Desc.IsList() && !outputonly.Is(field.Desc) && g.patchDiffers(field.Message)
	})
}

func isOurs(message *protogen.Message) bool {
	return message != nil && !message.Desc.IsMapEntry() && strings.HasPrefix(string(message.Desc.FullName()), "boonbane.")
}

// alwaysAnswered counts on the server to fill in each message field that is not marked optional.
func alwaysAnswered(field *protogen.Field) bool { return field.Oneof == nil }

func (g *generator) messageSchema(message *protogen.Message, f form) object {
	properties, needed := object{}, g.requiredIn(message)
	var required []string
	for _, field := range message.Fields {
		if g.inPath[field] || f != answer && outputonly.Is(field.Desc) {
			continue
		}
		property := g.fieldSchema(field, f)
		property["description"] = strings.TrimSpace(g.prose(field.Comments.Leading) + " " + aboutMarks(field, f))
		if outputonly.Is(field.Desc) {
			property["readOnly"] = true
		}
		properties[field.Desc.JSONName()] = property
		if f == answer && alwaysAnswered(field) || f == request && needed[field] {
			required = append(required, field.Desc.JSONName())
		}
	}
	schema := object{"type": "object", "description": g.prose(message.Comments.Leading), "properties": properties}
	if required != nil {
		schema["required"] = required
	}
	for _, oneof := range message.Oneofs {
		if !oneof.Desc.IsSynthetic() {
			g.addChoice(schema, oneof, f)
		}
	}
	return schema
}

// addChoice says that a message has at most one of some fields, or exactly one. Each branch rules
// the others out by name, which is the only way that a generated union of types can tell.
// A choice that only the server makes is left to words: later releases add to it.
func (g *generator) addChoice(schema object, oneof *protogen.Oneof, f form) {
	var names []string
	for _, field := range oneof.Fields {
		names = append(names, field.Desc.JSONName())
	}
	needed, howMany := isNeeded(oneof), "at most"
	if needed {
		howMany = "exactly"
	}
	schema["description"] = paragraphs(schema["description"].(string),
		fmt.Sprintf("It has %s one of `%s`. %s", howMany, strings.Join(names, "`, `"), g.prose(oneof.Comments.Leading)))
	if f == answer && !g.asked[oneof.Parent.Desc.FullName()] {
		return
	}

	none := func() object {
		properties := object{}
		for _, name := range names {
			properties[name] = false
		}
		return properties
	}
	var branches []object
	for i, name := range names {
		properties := none()
		properties[name] = g.fieldSchema(oneof.Fields[i], f)
		branches = append(branches, object{"type": "object", "required": []string{name}, "properties": properties})
	}
	if !needed {
		branches = append(branches, object{"type": "object", "properties": none()})
	}
	if schema["oneOf"] != nil {
		g.fail(fmt.Errorf("%s has two oneofs, and its schema can hold one", oneof.Parent.Desc.FullName()))
	}
	schema["oneOf"] = branches
}

func (g *generator) fieldSchema(field *protogen.Field, f form) object {
	rules := rulesOf(field)
	var schema object
	switch {
	case field.Desc.IsMap():
		schema = object{
			"type":                 "object",
			"propertyNames":        bounded(object{"type": "string"}, rules.GetMap().GetKeys()),
			"additionalProperties": bounded(g.valueSchema(field.Message.Fields[1], f), rules.GetMap().GetValues()),
		}
	case field.Desc.IsList():
		schema = object{"type": "array", "items": bounded(g.valueSchema(field, f), rules.GetRepeated().GetItems())}
	default:
		schema = g.valueSchema(field, f)
	}
	bounded(schema, rules)
	if f == answer {
		allowZero(schema)
	} else {
		refuseValues(schema, field, g.requiredIn(field.Parent)[field])
	}
	return schema
}

// scalars has the JSON form of each other type that the protos use.
var scalars = map[string]struct{ typ, format string }{
	"bool":                      {"boolean", ""},
	"bytes":                     {"string", "byte"},
	"double":                    {"number", "double"},
	"int32":                     {"integer", "int32"},
	"int64":                     {"string", "int64"},
	"string":                    {"string", ""},
	"uint32":                    {"integer", "int64"},
	"google.protobuf.FieldMask": {"string", ""},
	"google.protobuf.Timestamp": {"string", "date-time"},
}

func scalarName(field *protogen.Field) string {
	if field.Message != nil {
		return string(field.Message.Desc.FullName())
	}
	return field.Desc.Kind().String()
}

func (g *generator) valueSchema(field *protogen.Field, f form) object {
	switch {
	case isOurs(field.Message):
		return g.messageRef(field.Message, formOf(field, f))
	case field.Enum != nil && g.answered[field.Parent.Desc.FullName()]:
		return g.enumRef(field.Enum, answer) // so that what was read can be sent back
	case field.Enum != nil:
		return g.enumRef(field.Enum, request)
	}
	scalar, ok := scalars[scalarName(field)]
	if !ok {
		g.fail(fmt.Errorf("%s: add %s to the table of scalars", field.Desc.FullName(), scalarName(field)))
	}
	schema := object{"type": scalar.typ}
	if scalar.format != "" {
		schema["format"] = scalar.format
	}
	if field.Desc.Kind() == protoreflect.Uint32Kind {
		schema["minimum"], schema["maximum"] = 0, uint32(1<<32-1)
	}
	return schema
}

// enumRef leaves an answer's enum open, since a later release may add to it.
func (g *generator) enumRef(enum *protogen.Enum, f form) object {
	return g.define(enum.Desc.FullName(), f, func() object {
		var names, meanings []string
		for _, value := range enum.Values {
			names = append(names, string(value.Desc.Name()))
			meanings = append(meanings, fmt.Sprintf("- `%s`: %s", value.Desc.Name(), g.prose(value.Comments.Leading)))
		}
		schema := object{"type": "string", "enum": names}
		if f == answer {
			schema = object{"anyOf": []object{schema, {"type": "string", "description": "A value from a later release."}}}
		}
		schema["description"] = paragraphs(g.prose(enum.Comments.Leading), strings.Join(meanings, "\n"))
		return schema
	})
}
