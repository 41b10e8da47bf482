package api

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/boonbane/boonbane/gen"
)

// documented is one operation of the OpenAPI document, with its schemas compiled.
type documented struct {
	ID           string   `json:"operationId"`
	Callers      []string `json:"x-callers"`
	method, path string
	paths        *regexp.Regexp
	example      json.RawMessage
	// body and answer are nil unless they are JSON. line is the schema of each line of a watch.
	body, answer, line *jsonschema.Schema
}

type openAPI struct {
	operations []*documented
	schema     func(pointer ...string) *jsonschema.Schema
}

var pathVariable = regexp.MustCompile(`\{\w+\}`)

var document = sync.OnceValue(func() openAPI {
	check := func(err error) {
		if err != nil {
			panic(err)
		}
	}
	whole, err := jsonschema.UnmarshalJSON(strings.NewReader(gen.OpenAPI))
	check(err)
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	check(compiler.AddResource("urn:openapi", whole))
	var compiling sync.Mutex
	doc := openAPI{schema: func(pointer ...string) *jsonschema.Schema {
		compiling.Lock()
		defer compiling.Unlock()
		location := "urn:openapi#"
		for _, step := range pointer {
			location += "/" + strings.ReplaceAll(step, "/", "~1")
		}
		return compiler.MustCompile(location)
	}}

	type content struct {
		Content map[string]*struct{ Example json.RawMessage }
	}
	var parsed struct {
		Paths map[string]map[string]*struct {
			documented
			RequestBody content
			Responses   map[string]content
		}
	}
	check(json.Unmarshal([]byte(gen.OpenAPI), &parsed))
	for path, methods := range parsed.Paths {
		for method, op := range methods {
			op.method, op.path = strings.ToUpper(method), path
			pattern := pathVariable.ReplaceAllString(strings.Replace(path, "{user_id}", ".+", 1), "[^/:]+")
			op.paths = regexp.MustCompile("^" + pattern + "$")
			if body := op.RequestBody.Content["application/json"]; body != nil {
				op.body, op.example = doc.schema("paths", path, method, "requestBody", "content", "application/json", "schema"), body.Example
			}
			if op.Responses["200"].Content["application/json"] != nil {
				op.answer = doc.schema("paths", path, method, "responses", "200", "content", "application/json", "schema")
			}
			if op.ID == "SessionService_WatchSession" {
				op.line = doc.schema("paths", path, method, "responses", "200", "content", "application/x-ndjson", "schema")
			}
			doc.operations = append(doc.operations, &op.documented)
		}
	}
	slices.SortFunc(doc.operations, func(a, b *documented) int { return strings.Compare(a.ID, b.ID) })
	return doc
})

func (d openAPI) named(schema string) *jsonschema.Schema {
	return d.schema("components", "schemas", schema)
}

func fits(schema *jsonschema.Schema, text []byte) error {
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return err
	}
	return schema.Validate(value)
}

// asDocumented is a RoundTripper that validates these tests' REST traffic against the OpenAPI
// document: each response and error, each line of a watch, and each request body that the server
// accepted.
type asDocumented struct {
	t testing.TB
	http.RoundTripper
}

// largestChecked is the largest body that is validated. The tests of limits send megabytes of the
// same few shapes, which would be slow to check.
const largestChecked = 64 << 10

func (d asDocumented) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := d.RoundTripper.RoundTrip(request)
	operations := document().operations
	i := slices.IndexFunc(operations, func(op *documented) bool {
		return op.method == request.Method && op.paths.MatchString(request.URL.Path)
	})
	if err != nil || i < 0 {
		return response, err
	}
	op := operations[i]
	validate := func(what string, schema *jsonschema.Schema, text []byte) {
		if len(text) > 0 && len(text) <= largestChecked {
			if err := fits(schema, text); err != nil {
				d.t.Errorf("%s of %s is not as documented: %v\n%.2000s", what, op.ID, err, text)
			}
		}
	}
	each := func(what string, schema *jsonschema.Schema) {
		if schema != nil {
			response.Body = &lineTap{ReadCloser: response.Body, onLine: func(line []byte) { validate(what, schema, line) }}
		}
	}
	if response.StatusCode != http.StatusOK {
		each("a refusal", document().named("google.rpc.Status"))
		return response, nil
	}
	each("an answer", op.answer)
	each("a line", op.line)
	// The tests send a PATCH in snake_case, which the server accepts and the document does not
	// describe.
	if op.body != nil && request.GetBody != nil && request.Method != http.MethodPatch {
		sent, _ := request.GetBody()
		text, _ := io.ReadAll(sent)
		validate("an accepted body", op.body, text)
	}
	return response, nil
}

// A lineTap calls onLine with each line that is read through it.
type lineTap struct {
	io.ReadCloser
	onLine  func([]byte)
	pending []byte
}

func (l *lineTap) Read(p []byte) (int, error) {
	n, err := l.ReadCloser.Read(p)
	for piece := range bytes.Lines(p[:n]) {
		if l.pending = append(l.pending, piece...); bytes.HasSuffix(piece, []byte("\n")) {
			l.onLine(l.pending)
			l.pending = nil
		}
	}
	if err == io.EOF {
		l.onLine(l.pending)
		l.pending = nil
	}
	return n, err
}
