package rest

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/genproto/googleapis/api/annotations"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	"github.com/boonbane/boonbane/service/internal/rpc"
)

const maskField = "update_mask"

// A person's id can hold a colon or a slash, so it takes the whole rest of the path.
const userVariable, restOfPath = "{user_id}", "{user_id=**}"

// rawBodyRules are the routes whose body is a raw export, story or backup file, which an annotation cannot express.
var rawBodyRules = map[string]*annotations.HttpRule{
	apiv1.SessionService_ExportSession_FullMethodName: {Pattern: &annotations.HttpRule_Get{Get: "/v1/sessions/{session_id}:export"}},
	apiv1.SessionService_ExportStory_FullMethodName:   {Pattern: &annotations.HttpRule_Get{Get: "/v1/sessions/{session_id}:story"}},
	apiv1.TenantService_DownloadBackup_FullMethodName: {Pattern: &annotations.HttpRule_Get{Get: "/v1/backup"}},
	apiv1.SessionService_ImportSession_FullMethodName: {Pattern: &annotations.HttpRule_Post{Post: "/v1/sessions:import"}, Body: "chunk"},
}

// streams maps each streaming method to the function that serves it over HTTP.
var streams = map[string]func(*exchange){
	apiv1.SessionService_WatchSession_FullMethodName:  serveWatch,
	apiv1.SessionService_ExportSession_FullMethodName: serveDownload(jsonLines),
	apiv1.SessionService_ExportStory_FullMethodName:   serveDownload("text/markdown; charset=utf-8"),
	apiv1.TenantService_DownloadBackup_FullMethodName: serveDownload("application/octet-stream"),
	apiv1.SessionService_ImportSession_FullMethodName: serveImport,
}

// A route maps one HTTP method and path to an RPC, according to the RPC's annotation.
type route struct {
	rpc      *rpc.Method
	serve    func(*exchange)
	method   string
	template string
	paths    *regexp.Regexp
	// body is the request's field that the body holds, if it is not the whole request or nothing.
	body          protoreflect.FieldDescriptor
	bodyIsRequest bool
	// query has the request's fields that neither the path nor the body gives.
	query []*parameter
}

// routesOf returns the routes, with those that have a custom verb last. The gateway tries
// later routes first, and would otherwise take "mill:watch" for an id.
func routesOf(methods []*rpc.Method) []*route {
	routes := make([]*route, len(methods))
	for i, method := range methods {
		routes[i] = newRoute(method)
	}
	slices.SortStableFunc(routes, func(a, b *route) int { return strings.Count(a.template, ":") - strings.Count(b.template, ":") })
	return routes
}

var pathVariable = regexp.MustCompile(`\{\w+\}`)

func newRoute(method *rpc.Method) *route {
	r := &route{rpc: method, serve: serveUnary}
	if !method.IsUnary() {
		r.serve = streams[method.FullName]
	}
	if method.MayCompress() {
		r.serve = withCompression(r.serve)
	}
	rule := cmp.Or(rawBodyRules[method.FullName], proto.GetExtension(method.Descriptor.Options(), annotations.E_Http).(*annotations.HttpRule))
	for method, template := range map[string]string{
		http.MethodGet: rule.GetGet(), http.MethodPost: rule.GetPost(), http.MethodPatch: rule.GetPatch(), http.MethodDelete: rule.GetDelete(),
	} {
		if template != "" {
			r.method, r.template = method, template
		}
	}
	variables := pathVariable.FindAllString(r.template, -1)
	r.paths = regexp.MustCompile("^" + pathVariable.ReplaceAllString(r.template, "[^/:]+") + "$")

	if before, ok := strings.CutSuffix(r.template, userVariable); ok {
		r.template, r.paths = before+restOfPath, regexp.MustCompile("^"+before+".+$")
	}

	if r.bodyIsRequest = rule.GetBody() == "*"; r.bodyIsRequest {
		return r
	}
	for i, fields := 0, method.Descriptor.Input().Fields(); i < fields.Len(); i++ {
		switch field := fields.Get(i); {
		case field.TextName() == rule.GetBody():
			r.body = field
		case field.Name() != maskField && !slices.Contains(variables, "{"+field.TextName()+"}"):
			r.query = append(r.query, parametersOf(field)...)
		}
	}
	return r
}

// noRoute responds with 405 if the path exists under another HTTP method, and otherwise with 404.
func (ro *router) noRoute(w http.ResponseWriter, r *http.Request) {
	var allowed []string
	for _, route := range ro.routes {
		if route.method != r.Method && route.paths.MatchString(r.URL.Path) {
			allowed = append(allowed, route.method)
		}
	}
	if len(allowed) == 0 || hasEscapedSlash(r) {
		NotFound(w, r)
		return
	}
	slices.Sort(allowed)
	WrongMethod(w, r, allowed...)
}

// matches rejects path parameters that the gateway wrongly accepts as an id: an empty
// one, one followed by a misspelt verb, and part of an id that has an escaped slash.
func (rt *route) matches(r *http.Request, pathParams map[string]string) bool {
	if strings.HasSuffix(rt.template, restOfPath) {
		// A trailing slash would silently become part of the id, and name a different user.
		return pathParams["user_id"] != "" && !strings.HasSuffix(cmp.Or(r.URL.RawPath, r.URL.Path), "/")
	}
	for _, id := range pathParams {
		if id == "" || strings.Contains(id, ":") && !strings.Contains(rt.template, ":") {
			return false
		}
	}
	return !hasEscapedSlash(r)
}

func hasEscapedSlash(r *http.Request) bool {
	return strings.Contains(strings.ToUpper(r.URL.RawPath), "%2F")
}
