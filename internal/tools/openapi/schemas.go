package main

import (
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/compiler/protogen"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/boonbane/boonbane/internal/marks"
)

// A form is one use of a message: as a response, a request or a patch. Each requires different
// fields, and so has its own schema.
type form int

const (
	// A response has every field without explicit presence, even if it is zero.
	response form = iota
	// A request requires the fields whose zero value is invalid.
	request
	// A patch requires no field, but each item of its lists has the request form.
	patch
)

const maskField = "update_mask"

// formOf returns the form of the message in a field, given that of the field's own message.
func formOf(field *protogen.Field, outer form) form {
	switch {
	case outer == response:
		return response
	case field.Desc.IsList():
		return request
	case field.Parent.Desc.Fields().ByName(maskField) != nil:
		return patch
	}
	return outer
}

// define returns a reference to one form of a type, and builds its schema on first use. The
// response form has the type's own name, as does the request form of a type that is in no response.
func (g *generator) define(typeName protoreflect.FullName, f form, build func() object) object {
	name := string(typeName)
	switch {
	case f == patch:
		name += "Patch"
	case f == request && g.inResponses[typeName]:
		name += "Input"
	}
	if schemas := g.Components["schemas"]; schemas[name] == nil {
		g.described[typeName] = true
		schemas[name] = object{} // a placeholder, which ends the recursion of a recursive message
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
		return isOurs(field.Message) && !field.Desc.IsList() && !marks.IsOutputOnly(field.Desc) && g.patchDiffers(field.Message)
	})
}

func isOurs(message *protogen.Message) bool {
	return message != nil && !message.Desc.IsMapEntry() && strings.HasPrefix(string(message.Desc.FullName()), "boonbane.")
}

// alwaysInResponse reports whether every response has a field. It relies on the server to set each
// message field that is not marked optional.
func alwaysInResponse(field *protogen.Field) bool { return field.Oneof == nil }

func (g *generator) messageSchema(message *protogen.Message, f form) object {
	properties, needed := object{}, g.requiredIn(message)
	var required []string
	for _, field := range message.Fields {
		if g.inPath[field] || f != response && marks.IsOutputOnly(field.Desc) {
			continue
		}
		property := g.fieldSchema(field, f)
		property["description"] = strings.TrimSpace(g.prose(field.Comments.Leading) + " " + aboutMarks(field, f))
		if marks.IsOutputOnly(field.Desc) {
			property["readOnly"] = true
		}
		properties[field.Desc.JSONName()] = property
		if f == response && alwaysInResponse(field) || f == request && needed[field] {
			required = append(required, field.Desc.JSONName())
		}
	}
	schema := object{"type": "object", "description": g.prose(message.Comments.Leading), "properties": properties}
	if required != nil {
		schema["required"] = required
	}
	for _, oneof := range message.Oneofs {
		if !oneof.Desc.IsSynthetic() {
			g.addOneof(schema, oneof, f)
		}
	}
	return schema
}

// addOneof adds the constraint that a message has at most one of a oneof's fields, or exactly one.
// Each branch forbids the other fields by name, which code generators need to make a discriminated
// union. A oneof that is only in responses gets a description and no constraint, since later
// releases add cases.
func (g *generator) addOneof(schema object, oneof *protogen.Oneof, f form) {
	var names []string
	for _, field := range oneof.Fields {
		names = append(names, field.Desc.JSONName())
	}
	needed, howMany := isRequired(oneof), "at most"
	if needed {
		howMany = "exactly"
	}
	schema["description"] = paragraphs(schema["description"].(string),
		fmt.Sprintf("It has %s one of `%s`. %s", howMany, strings.Join(names, "`, `"), g.prose(oneof.Comments.Leading)))
	if f == response && !g.inRequests[oneof.Parent.Desc.FullName()] {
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
			"propertyNames":        withConstraints(object{"type": "string"}, rules.GetMap().GetKeys()),
			"additionalProperties": withConstraints(g.valueSchema(field.Message.Fields[1], f), rules.GetMap().GetValues()),
		}
	case field.Desc.IsList():
		schema = object{"type": "array", "items": withConstraints(g.valueSchema(field, f), rules.GetRepeated().GetItems())}
	default:
		schema = g.valueSchema(field, f)
	}
	withConstraints(schema, rules)
	if f == response {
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
	case field.Enum != nil && g.inResponses[field.Parent.Desc.FullName()]:
		return g.enumRef(field.Enum, response) // so that what was read can be sent back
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

// enumRef returns a reference to an enum. The response form also allows any string, since a later
// release may add values.
func (g *generator) enumRef(enum *protogen.Enum, f form) object {
	return g.define(enum.Desc.FullName(), f, func() object {
		var names, meanings []string
		for _, value := range enum.Values {
			names = append(names, string(value.Desc.Name()))
			meanings = append(meanings, fmt.Sprintf("- `%s`: %s", value.Desc.Name(), g.prose(value.Comments.Leading)))
		}
		schema := object{"type": "string", "enum": names}
		if f == response {
			schema = object{"anyOf": []object{schema, {"type": "string", "description": "A value from a later release."}}}
		}
		schema["description"] = paragraphs(g.prose(enum.Comments.Leading), strings.Join(meanings, "\n"))
		return schema
	})
}
