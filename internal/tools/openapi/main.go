// Openapi is a protoc plugin that writes the OpenAPI document, and the JavaScript library's types
// for the same messages. It runs in the repository's root, where it reads the headings of
// docs/rules.md, and proto/openapi.json, which has the hand-written parts that apply only to REST.
package main

import (
	"encoding/json"
	"errors"
	"os"

	"google.golang.org/protobuf/compiler/protogen"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/pluginpb"

	"github.com/boonbane/boonbane/internal/marks"
)

type object = map[string]any

// A document keeps its sections in the customary order.
type document struct {
	OpenAPI    string                           `json:"openapi"`
	Info       json.RawMessage                  `json:"info"`
	Servers    json.RawMessage                  `json:"servers"`
	Security   json.RawMessage                  `json:"security"`
	Tags       []object                         `json:"tags"`
	Paths      map[string]map[string]*operation `json:"paths"`
	Webhooks   json.RawMessage                  `json:"webhooks,omitzero"`
	Components map[string]object                `json:"components"`
}

// A generator fills a document in from the protos.
type generator struct {
	document
	services []*protogen.Service
	messages map[protoreflect.FullName]*protogen.Message
	enums    map[protoreflect.FullName]*protogen.Enum
	// The types that can appear in a request, that can appear in a response, and that have a schema.
	inRequests, inResponses, described typeSet
	// inPath has the request fields that are bound to a variable of a route's path.
	inPath map[*protogen.Field]bool
	// anchors maps each rule's number to its anchor in docs/rules.md.
	anchors map[string]string
	err     error
}

func main() {
	protogen.Options{}.Run(func(plugin *protogen.Plugin) error {
		plugin.SupportedFeatures = uint64(pluginpb.CodeGeneratorResponse_FEATURE_PROTO3_OPTIONAL)
		base, err := os.ReadFile("proto/openapi.json")
		if err != nil {
			return err
		}
		rules, err := os.ReadFile("docs/rules.md")
		if err != nil {
			return err
		}
		g := newGenerator(plugin.Files, anchorsIn(string(rules)))
		if err := json.Unmarshal(base, &g.document); err != nil {
			return err
		}
		g.describeAPI(typesNamedIn(string(base)))
		g.writeTypeScript(plugin.NewGeneratedFile("clients/js/types/schema.d.ts", ""))

		out := json.NewEncoder(plugin.NewGeneratedFile("gen/openapi.json", ""))
		out.SetIndent("", "  ")
		out.SetEscapeHTML(false)
		return errors.Join(g.err, out.Encode(g.document))
	})
}

func newGenerator(files []*protogen.File, anchors map[string]string) *generator {
	g := &generator{
		messages: map[protoreflect.FullName]*protogen.Message{}, enums: map[protoreflect.FullName]*protogen.Enum{},
		inRequests: typeSet{}, inResponses: typeSet{}, described: typeSet{},
		inPath: map[*protogen.Field]bool{}, anchors: anchors,
	}
	for _, file := range files {
		g.services = append(g.services, file.Services...)
		for _, message := range file.Messages {
			g.messages[message.Desc.FullName()] = message
		}
		for _, enum := range file.Enums {
			g.enums[enum.Desc.FullName()] = enum
		}
	}
	return g
}

// describeAPI adds every RPC, and the schemas that proto/openapi.json refers to, in their response
// form.
func (g *generator) describeAPI(referredTo []protoreflect.FullName) {
	for _, service := range g.services {
		for _, rpc := range service.Methods {
			g.inRequests.add(rpc.Input, func(field *protogen.Field) bool { return !marks.IsOutputOnly(field.Desc) })
			g.inResponses.add(rpc.Output, everyField)
		}
	}
	for _, name := range referredTo {
		if message, ok := g.messages[name]; ok {
			g.inResponses.add(message, everyField)
			g.messageRef(message, response)
		} else if enum, ok := g.enums[name]; ok {
			g.enumRef(enum, response)
		}
	}
	for _, service := range g.services {
		g.Tags = append(g.Tags, object{"name": service.GoName, "description": g.prose(service.Comments.Leading)})
		for _, rpc := range service.Methods {
			g.addOperation(rpc)
		}
	}
}

type typeSet map[protoreflect.FullName]bool

// add adds a message to the set and, recursively, the type of each field for which follow is true.
func (set typeSet) add(message *protogen.Message, follow func(*protogen.Field) bool) {
	if set[message.Desc.FullName()] {
		return
	}
	set[message.Desc.FullName()] = true
	for _, field := range message.Fields {
		switch {
		case !follow(field):
		case field.Message != nil:
			set.add(field.Message, follow)
		case field.Enum != nil:
			set[field.Enum.Desc.FullName()] = true
		}
	}
}

func everyField(*protogen.Field) bool { return true }

func (g *generator) fail(err error) { g.err = errors.Join(g.err, err) }

func ref(component string) object { return object{"$ref": "#/components/" + component} }
