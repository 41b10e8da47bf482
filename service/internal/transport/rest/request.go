package rest

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	"github.com/boonbane/boonbane/engine"
	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/service/internal/admission/limit"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/jsoncodec"
)

// parseHead validates the path, query and headers, and sets e.arguments. It does not read the body.
func (e *exchange) parseHead(pathParams map[string]string) (err error) {
	for _, header := range []string{"Idempotency-Key", lastEventID} {
		if !utf8.ValidString(strings.Join(e.r.Header.Values(header), " ")) {
			return fault.RefuseField(engine.InvalidRequest, header, "is not UTF-8")
		}
	}
	if e.arguments, err = e.parseQuery(e.r); err != nil {
		return err
	}
	for name, id := range pathParams {
		if !utf8.ValidString(id) {
			return fault.Refuse(engine.InvalidRequest, "An id in the path is not UTF-8.")
		}
		field := e.rpc.Descriptor.Input().Fields().ByTextName(name)
		e.arguments = append(e.arguments, argument{&parameter{name: field.JSONName(), field: field}, protoreflect.ValueOfString(id)})
	}

	encoding := e.r.Header.Get("Content-Encoding")
	switch {
	case e.r.ContentLength > int64(limit.RequestBytes(e.rpc.FullName)) && !e.rpc.Descriptor.IsStreamingClient():
		return limit.TooLarge(e.rpc.FullName)
	case e.r.ContentLength != 0 && encoding != "" && !strings.EqualFold(encoding, "identity"):
		return fault.RefuseField(engine.InvalidRequest, "Content-Encoding", "is not supported; send the body uncompressed")
	}
	return nil
}

// readBody decodes the body into the request, or into the field that the route names.
func (e *exchange) readBody(request protoreflect.Message) error {
	text, err := limit.ReadAll(e.ctx, e.rpc.FullName, e.r.Body, int(e.r.ContentLength), func(error) error { return incompleteBody() })
	if err != nil {
		return err
	}
	e.bodyRead = true
	return limit.ShapeOfJSON(text).Decode(e.ctx, func() error { return e.decode(text, request) })
}

func (e *exchange) decode(text []byte, request protoreflect.Message) error {
	body := request
	if e.body != nil {
		body = request.Mutable(e.body).Message()
	} else if !e.bodyIsRequest {
		body = new(emptypb.Empty).ProtoReflect()
	}
	if err := jsoncodec.Decode(text, body.Interface()); err != nil {
		return e.suggestQuery(err)
	}
	if e.method == http.MethodPatch {
		mask := &fieldmaskpb.FieldMask{Paths: jsoncodec.Paths(text, body.Descriptor())}
		request.Set(request.Descriptor().Fields().ByName(maskField), protoreflect.ValueOfMessage(mask.ProtoReflect()))
		if len(mask.Paths) == 0 {
			request.Clear(e.body) // An empty mask would mean every field that is set.
		}
	}
	return nil
}

func incompleteBody() error {
	return fault.Refuse(engine.InvalidRequest, "The body was cut short, or took over %s seconds to arrive. Send it again.",
		fact.Number("limit", int(limit.Stall.Seconds())))
}

// suggestQuery rewords the error for an unknown body field that is a valid query parameter.
func (rt *route) suggestQuery(err error) error {
	if refusal, ok := errors.AsType[*engine.Refusal](err); ok && len(refusal.Violations) > 0 {
		name := refusal.Violations[0].Field
		if slices.ContainsFunc(rt.query, func(p *parameter) bool { return p.isNamed(name) }) {
			return fault.RefuseField(engine.InvalidRequest, name, "unknown field; give it as a query parameter")
		}
	}
	return err
}
