// Protoc-gen-verbs writes the code that is the same for every verb: its lookup, the engine's
// dispatch, the gRPC handlers and the JavaScript methods. It also writes the JavaScript routes.
package main

import (
	"embed"
	"slices"
	"strings"
	"text/template"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"google.golang.org/protobuf/compiler/protogen"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/pluginpb"

	"github.com/boonbane/boonbane/internal/marks"
)

//go:embed *.tmpl
var templates embed.FS

// outputs gives each generated file its template.
var outputs = map[string]string{
	"engine/verbs.gen.go":                    "engine.tmpl",
	"internal/verbs/verbs.gen.go":            "verbs.tmpl",
	"service/internal/handlers/verbs.gen.go": "handlers.tmpl",
	"clients/js/src/commands.js":             "commands.tmpl",
}

// A verb is what the templates know of one case of Command.
type verb struct {
	Name, GoName, Body string
	// Played is false if it has no rule of its own: it is a batch, or needs a log.
	Played bool
	// Service is the one whose RPC wraps the body as its command, if any does.
	Service, Comment string
	// Plain means that the RPC answers with a result and a change.
	Plain bool
	// Optional means that an empty body is valid.
	Optional bool
}

func main() {
	protogen.Options{}.Run(func(plugin *protogen.Plugin) error {
		plugin.SupportedFeatures = uint64(pluginpb.CodeGeneratorResponse_FEATURE_PROTO3_OPTIONAL)
		parsed, verbs := template.Must(template.ParseFS(templates, "*.tmpl")), verbsIn(plugin.Files)
		for path, name := range outputs {
			if err := parsed.ExecuteTemplate(plugin.NewGeneratedFile(path, ""), name, verbs); err != nil {
				return err
			}
		}
		return parsed.ExecuteTemplate(plugin.NewGeneratedFile("clients/js/src/routes.js", ""), "routes.tmpl", routesIn(plugin.Files))
	})
}

func verbsIn(files []*protogen.File) []verb {
	var cases []*protogen.Field
	rpcs := map[string]*protogen.Method{}
	for _, file := range files {
		for _, message := range file.Messages {
			if message.Desc.FullName() == "boonbane.game.v1.Command" {
				cases = message.Fields
			}
		}
		for _, service := range file.Services {
			for _, rpc := range service.Methods {
				rpcs[rpc.GoName] = rpc
			}
		}
	}

	verbs := make([]verb, len(cases))
	for i, field := range cases {
		v := verb{
			Name: field.Desc.JSONName(), GoName: field.GoName, Body: field.Message.GoIdent.GoName,
			Played:   field.GoName != "Batch" && !marks.Read(field.Desc).Traits.GetNeedsLog(),
			Optional: !slices.ContainsFunc(field.Message.Fields, isRequired),
		}
		if rpc := rpcs[v.GoName]; rpc != nil && has(rpc.Input, "command") {
			v.Service, v.Plain = rpc.Parent.GoName, has(rpc.Output, "result")
			summary, _, _ := strings.Cut(string(rpc.Comments.Leading), "\n\n")
			v.Comment = strings.Join(strings.Fields(summary), " ")
		}
		verbs[i] = v
	}
	return verbs
}

func has(message *protogen.Message, field protoreflect.Name) bool {
	return message.Desc.Fields().ByName(field) != nil
}

func isRequired(field *protogen.Field) bool {
	rules := proto.GetExtension(field.Desc.Options(), validate.E_Field).(*validate.FieldRules)
	return rules.GetRequired() || rules.GetRepeated().GetMinItems() > 0 || strings.Contains(rules.GetString().GetPattern(), "{1,")
}
