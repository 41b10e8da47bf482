package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/genproto/googleapis/api/annotations"
	"google.golang.org/protobuf/compiler/protogen"
	"google.golang.org/protobuf/proto"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
)

type operation struct {
	Tags        []string          `json:"tags"`
	Summary     string            `json:"summary"`
	Description string            `json:"description"`
	OperationID string            `json:"operationId"`
	Callers     []string          `json:"x-callers,omitzero"`
	Streams     bool              `json:"x-streams,omitzero"`
	Security    []object          `json:"security,omitzero"`
	Parameters  []object          `json:"parameters,omitzero"`
	RequestBody object            `json:"requestBody,omitzero"`
	Responses   map[string]object `json:"responses"`
}

// A route is an RPC's HTTP annotation. The zero value is that of an RPC with none.
type route struct{ method, path, body string }

func routeOf(rpc *protogen.Method) route {
	rule := proto.GetExtension(rpc.Desc.Options(), annotations.E_Http).(*annotations.HttpRule)
	for method, path := range map[string]string{"get": rule.GetGet(), "post": rule.GetPost(), "patch": rule.GetPatch(), "delete": rule.GetDelete()} {
		if path != "" {
			return route{method, path, rule.GetBody()}
		}
	}
	return route{}
}

// addOperation adds an RPC's operation. If proto/openapi.json already has one with its id, it
// completes that one.
func (g *generator) addOperation(rpc *protogen.Method) {
	id, r := rpc.Parent.GoName+"_"+rpc.GoName, routeOf(rpc)
	op := g.operationWithID(id)
	switch {
	case op == nil && r.path == "":
		g.fail(fmt.Errorf("%s has no HTTP annotation, and no operation in proto/openapi.json", id))
		return
	case op == nil:
		op = &operation{OperationID: id, Responses: map[string]object{
			"200": {"description": g.prose(rpc.Output.Comments.Leading), "content": asJSON(g.messageRef(rpc.Output, response))},
		}}
		if g.Paths[r.path] == nil {
			g.Paths[r.path] = map[string]*operation{}
		}
		g.Paths[r.path][r.method] = op
	}

	comment, example, _ := strings.Cut(string(rpc.Comments.Leading), examplePrefix)
	summary, more, _ := strings.Cut(comment, "\n\n")
	op.Tags, op.Summary = []string{rpc.Parent.GoName}, oneLine(summary)
	op.Streams = rpc.Desc.IsStreamingClient() || rpc.Desc.IsStreamingServer()
	op.Responses["4XX"], op.Responses["default"] = ref("responses/Refusal"), ref("responses/Refusal")
	if r.path != "" {
		g.addRequest(op, rpc.Input, r)
	}
	if !op.Streams && rpc.Output.Desc.Fields().ByName("change") != nil {
		op.Parameters = append(op.Parameters, ref("parameters/Prefer"))
	}
	if example != "" {
		if op.RequestBody == nil || !json.Valid([]byte(example)) {
			g.fail(fmt.Errorf("%s has an example that is not JSON, or takes no body", id))
			return
		}
		op.RequestBody["content"].(object)["application/json"].(object)["example"] = json.RawMessage(example)
	}

	groups, who := g.callersOf(rpc)
	for _, group := range groups {
		op.Callers = append(op.Callers, group.String())
	}
	if slices.Contains(groups, apiv1.Callers_CALLERS_ANYONE) {
		op.Security = []object{}
	}
	op.Description = paragraphs(g.aboutVerb(rpc), g.prose(protogen.Comments(more)), op.Description, who)
}

// examplePrefix starts the last paragraph of an RPC's comment, if it has one that shows a body.
const examplePrefix = "\n\n Example body:"

func (g *generator) operationWithID(id string) *operation {
	for _, path := range g.Paths {
		for _, op := range path {
			if op.OperationID == id {
				return op
			}
		}
	}
	return nil
}

// addRequest puts each field of a request in the path, the body or the query, as the REST transport reads it.
func (g *generator) addRequest(op *operation, input *protogen.Message, r route) {
	var parameters []object
	required := g.requiredIn(input)
	for _, field := range input.Fields {
		switch name := field.Desc.TextName(); {
		case strings.Contains(r.path, "{"+name+"}"):
			g.inPath[field] = true
			parameters = append(parameters, g.parameter(name, "path", field, true))
		case name == r.body:
			form := formOf(field, request)
			op.RequestBody = object{
				"description": g.prose(field.Comments.Leading),
				"required":    form == patch || len(g.requiredIn(field.Message)) > 0,
				"content":     asJSON(g.messageRef(field.Message, form)),
			}
		case r.body != "*" && name != maskField:
			parameters = append(parameters, g.queryParameters("", field, required[field])...)
		}
	}
	if r.body == "*" {
		op.RequestBody = object{"required": true, "content": asJSON(g.messageRef(input, request))}
	}
	if input.Desc.Fields().ByName("request_id") != nil {
		parameters = append(parameters, ref("parameters/IdempotencyKey"))
	}
	op.Parameters = append(parameters, op.Parameters...)
}

// queryParameters flattens a message field into query parameters with dotted names.
func (g *generator) queryParameters(prefix string, field *protogen.Field, required bool) (all []object) {
	name := prefix + field.Desc.JSONName()
	if field.Message == nil || field.Message.Desc.FullName() == "google.protobuf.Timestamp" {
		return []object{g.parameter(name, "query", field, required)}
	}
	for _, inner := range field.Message.Fields {
		all = append(all, g.queryParameters(name+".", inner, false)...)
	}
	return all
}

func (g *generator) parameter(name, in string, field *protogen.Field, required bool) object {
	parameter := object{"name": name, "in": in, "description": g.prose(field.Comments.Leading), "schema": g.fieldSchema(field, request)}
	if required {
		parameter["required"] = true
	}
	return parameter
}

func asJSON(schema object) object { return object{"application/json": object{"schema": schema}} }
