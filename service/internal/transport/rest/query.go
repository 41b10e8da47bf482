package rest

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/boonbane/boonbane/engine"
	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/jsoncodec"
)

// A parameter is a scalar or Timestamp field of a request that can be set in the URL.
type parameter struct {
	name  string // in camelCase, with dots
	path  []protoreflect.FieldDescriptor
	field protoreflect.FieldDescriptor
}

func parametersOf(field protoreflect.FieldDescriptor) []*parameter {
	if field.Message() == nil || field.Message().FullName() == "google.protobuf.Timestamp" {
		return []*parameter{{name: field.JSONName(), field: field}}
	}
	var all []*parameter
	for i, fields := 0, field.Message().Fields(); i < fields.Len(); i++ {
		for _, p := range parametersOf(fields.Get(i)) {
			p.name = field.JSONName() + "." + p.name
			p.path = slices.Insert(p.path, 0, field)
			all = append(all, p)
		}
	}
	return all
}

// isNamed reports whether name is the parameter's, with each segment in camelCase or snake_case.
func (p *parameter) isNamed(name string) bool {
	for _, outer := range p.path {
		step, rest, _ := strings.Cut(name, ".")
		if step != outer.JSONName() && step != outer.TextName() {
			return false
		}
		name = rest
	}
	return name == p.field.JSONName() || name == p.field.TextName()
}

// An argument is a parameter's value.
type argument struct {
	*parameter
	value protoreflect.Value
}

// setArguments copies the path and query values into the request. It fails if the
// body has already set one of those fields to a different value.
func setArguments(request protoreflect.Message, arguments []argument) error {
	for _, a := range arguments {
		message := request
		for _, outer := range a.path {
			message = message.Mutable(outer).Message()
		}
		if message.Has(a.field) && !message.Get(a.field).Equal(a.value) {
			return fault.RefuseField(engine.InvalidRequest, a.name, "differs from the one in the path")
		}
		message.Set(a.field, a.value)
	}
	return nil
}

// parameterHeaders maps a header to the query parameter that it stands for. A browser caches a
// CORS preflight by URL, so a value in the query that changes would cost each command a round trip.
var parameterHeaders = map[string]string{
	"Boonbane-Expected-Revision": "expectedRevision",
	"Boonbane-Seen-Revision":     "seenRevision",
}

func (rt *route) parseQuery(r *http.Request) ([]argument, error) {
	given, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return nil, fault.Refuse(engine.InvalidRequest, "The query is malformed: %s.", fact.Text("cause", err.Error()))
	}
	for header, name := range parameterHeaders {
		if values := r.Header[header]; values != nil {
			given[name] = append(given[name], values...)
		}
	}
	var arguments []argument
	for _, name := range slices.Sorted(maps.Keys(given)) {
		i := slices.IndexFunc(rt.query, func(p *parameter) bool { return p.isNamed(name) })
		if i < 0 {
			return nil, rt.unknownParameter(name)
		}
		for _, text := range given[name] {
			if arguments, err = rt.query[i].add(arguments, text); err != nil {
				return nil, err
			}
		}
	}
	return arguments, nil
}

// narrows reports whether the parameter filters a list, or guards a deletion. An empty one usually
// comes from an unset variable, and ignoring it would show or destroy more than the caller meant to.
func (p *parameter) narrows() bool {
	switch p.field.Name() {
	case "user_id", "after_revision", "before_revision", "since", "until":
		return true
	case "expected_revision":
		return p.field.Parent().Name() == "DeleteSessionRequest"
	}
	return false
}

func (p *parameter) add(arguments []argument, text string) ([]argument, error) {
	if text == "" && p.narrows() {
		return nil, fault.RefuseField(engine.InvalidRequest, p.name, "is empty; give it a value, or leave it out")
	} else if text == "" {
		return arguments, nil
	}
	value, err := jsoncodec.ParseText(p.name, p.field, text)
	if err != nil {
		return nil, err
	}
	switch i := slices.IndexFunc(arguments, func(a argument) bool { return a.parameter == p }); {
	case i < 0:
		return append(arguments, argument{p, value}), nil
	case !arguments[i].value.Equal(value):
		return nil, fault.RefuseField(engine.InvalidRequest, p.name, "is given twice, with different values")
	}
	return arguments, nil
}

// unknownParameter does not repeat the value, which may be a token.
func (rt *route) unknownParameter(name string) error {
	if len(rt.query) == 0 {
		return fault.RefuseField(engine.InvalidRequest, fact.Clip(name), "unknown query parameter; this route takes none")
	}
	names := make([]string, len(rt.query))
	for i, p := range rt.query {
		names[i] = p.name
	}
	return fault.RefuseField(engine.InvalidRequest, fact.Clip(name), "unknown query parameter; this route takes %s", fact.Choices(names))
}
