// Package rest is the API's HTTP face. grpc-gateway routes each request by the protos'
// annotations. From there on, the request is a stream like any
// gRPC call's, which is read only when its handler asks.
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

type face struct {
	routes  []*route
	budget  *budget.Budget
	refused func(ctx context.Context, method *rpc.Method, err error)
}

// New returns the handler of every route under /v1/. It tells refused of each
// request that it turns away before making the call.
func New(methods []*rpc.Method, inFlight *budget.Budget, refused func(ctx context.Context, method *rpc.Method, err error)) (http.Handler, error) {
	f := &face{routes: routesOf(methods), budget: inFlight, refused: refused}
	gateway := runtime.NewServeMux(
		// Otherwise the form content type of curl -d turns a POST into a GET.
		runtime.WithDisablePathLengthFallback(),
		runtime.WithErrorHandler(func(_ context.Context, _ *runtime.ServeMux, _ runtime.Marshaler, w http.ResponseWriter, _ *http.Request, err error) {
			WriteError(w, err)
		}),
		runtime.WithRoutingErrorHandler(func(_ context.Context, _ *runtime.ServeMux, _ runtime.Marshaler, w http.ResponseWriter, r *http.Request, _ int) {
			f.noRoute(w, r)
		}),
	)
	for _, route := range f.routes {
		if err := gateway.HandlePath(route.method, route.template, f.handler(route)); err != nil {
			return nil, err
		}
	}
	return gateway, nil
}

func (f *face) handler(rt *route) runtime.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request, pathParams map[string]string) {
		if !rt.matches(r, pathParams) {
			f.noRoute(w, r)
			return
		}
		w.Header().Set("Cache-Control", "no-store")
		reservation := f.budget.Open(budget.Owner{})
		defer reservation.Release()
		reservation.Force(limit.HeadersHeap(r.Header) + len(r.RequestURI))
		ctx := metadata.NewIncomingContext(budget.NewContext(r.Context(), reservation), forwarded(r))
		e := &exchange{route: rt, w: w, r: r, ctx: ctx}
		if err := e.readHead(pathParams); err != nil {
			f.refused(e.ctx, rt.rpc, err)
			e.refuse(err)
			return
		}
		rt.serve(e)
	}
}

// forwarded returns the headers that mean the same as gRPC metadata. The gateway's own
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
	"Boonbane-Tenant": "boonbane-tenant",
	"Boonbane-User":   "boonbane-user",
	"Idempotency-Key": "idempotency-key",
	"Prefer":          "prefer",
	"Traceparent":     "traceparent",
	"Tracestate":      "tracestate",
}
