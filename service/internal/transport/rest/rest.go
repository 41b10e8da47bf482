// Package rest is the REST transport. grpc-gateway routes each request by the protos' annotations.
// The request is then adapted to a grpc.ServerStream, whose body is read only when the handler asks.
package rest

import (
	"context"
	"net/http"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/grpc/metadata"

	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/admission/limit"
	"github.com/boonbane/boonbane/service/internal/rpc"
)

type router struct {
	routes  []*route
	budget  *budget.Budget
	refused func(ctx context.Context, method *rpc.Method, err error)
}

// New returns the handler of every route under /v1/. It calls refused for each request
// that it rejects before the method's middleware runs.
func New(methods []*rpc.Method, inFlight *budget.Budget, refused func(ctx context.Context, method *rpc.Method, err error)) (http.Handler, error) {
	ro := &router{routes: routesOf(methods), budget: inFlight, refused: refused}
	gateway := runtime.NewServeMux(
		// Otherwise the form content type of curl -d turns a POST into a GET.
		runtime.WithDisablePathLengthFallback(),
		runtime.WithErrorHandler(func(_ context.Context, _ *runtime.ServeMux, _ runtime.Marshaler, w http.ResponseWriter, _ *http.Request, err error) {
			WriteError(w, err)
		}),
		runtime.WithRoutingErrorHandler(func(_ context.Context, _ *runtime.ServeMux, _ runtime.Marshaler, w http.ResponseWriter, r *http.Request, _ int) {
			ro.noRoute(w, r)
		}),
	)
	for _, route := range ro.routes {
		if err := gateway.HandlePath(route.method, route.template, ro.handler(route)); err != nil {
			return nil, err
		}
	}
	return gateway, nil
}

func (ro *router) handler(rt *route) runtime.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request, pathParams map[string]string) {
		if !rt.matches(r, pathParams) {
			ro.noRoute(w, r)
			return
		}
		w.Header().Set("Cache-Control", "no-store")
		reservation := ro.budget.Open(budget.Owner{})
		defer reservation.Release()
		reservation.Force(limit.HeadersHeap(r.Header) + len(r.RequestURI))
		ctx := metadata.NewIncomingContext(budget.NewContext(r.Context(), reservation), forwarded(r))
		e := &exchange{route: rt, w: w, r: r, ctx: ctx}
		if err := e.parseHead(pathParams); err != nil {
			ro.refused(e.ctx, rt.rpc, err)
			e.refuse(err)
			return
		}
		rt.serve(e)
	}
}

// forwarded returns the headers that handlers read, as gRPC metadata. The gateway's own
// forwarding drops a value that is not ASCII, and a dropped Idempotency-Key would let
// a command apply twice.
func forwarded(r *http.Request) metadata.MD {
	md := metadata.MD{}
	for header, key := range forwardedHeaders {
		if values := r.Header[header]; values != nil {
			md[key] = values
		}
	}
	return md
}

var forwardedHeaders = map[string]string{
	"Authorization":   "authorization",
	languageHeader:    rpc.LanguageKey,
	"Boonbane-Tenant": "boonbane-tenant",
	"Boonbane-User":   "boonbane-user",
	"Idempotency-Key": "idempotency-key",
	"Prefer":          "prefer",
	"Traceparent":     "traceparent",
	"Tracestate":      "tracestate",
}
