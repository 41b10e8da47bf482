package rest

import (
	"io"
	"math"
	"net/http"
	"strconv"
	"strings"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/boonbane/boonbane/engine"
	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/locale"
	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/admission/limit"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/jsoncodec"
)

// WriteError responds with err as a JSON status.
func WriteError(w http.ResponseWriter, err error) {
	s := fault.Status(err)
	writeStatus(w, runtime.HTTPStatusFromCode(s.Code()), s)
}

// refuse is WriteError for a request whose body may be unread. Many clients read
// nothing until they have sent the whole body, and would see only a broken connection.
// So refuse responds at once, and then drains a body of up to limit.ReadBytes.
func (e *exchange) refuse(err error) {
	budget.From(e.ctx).Release() // Draining uses no memory, and can be slow.
	w, r := e.w, e.r
	const autoDiscardBytes = 256 << 10 // net/http drains a smaller body itself
	control := http.NewResponseController(w)
	drainable := r.ContentLength < 0 || r.ContentLength >= autoDiscardBytes && r.ContentLength <= limit.ReadBytes
	if e.bodyRead || !drainable || r.ProtoMajor > 1 || control.EnableFullDuplex() != nil {
		WriteError(w, err)
		return
	}
	// Close afterwards, so that any rest of the body is not parsed as the next request.
	w.Header().Set("Connection", "close")
	WriteError(w, err)
	_ = control.Flush()
	_, _ = io.CopyN(io.Discard, r.Body, limit.ReadBytes)
}

// NotFound responds to a request for a route that does not exist.
func NotFound(w http.ResponseWriter, r *http.Request) {
	refusal := fault.Refuse(engine.NotFound, "missing.route", fact.Text("method", r.Method), fact.Text("path", r.URL.EscapedPath()))
	WriteError(w, refusal.In(locale.From(r.Context())))
}

// WrongMethod responds to a request for a route that takes only other methods.
func WrongMethod(w http.ResponseWriter, r *http.Request, allowed ...string) {
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	writeStatus(w, http.StatusMethodNotAllowed, fault.Status(fault.Refuse(engine.InvalidRequest,
		"%s takes %s, not %s.", fact.Text("path", r.URL.EscapedPath()), fact.Text("allowed", strings.Join(allowed, " or ")), fact.Text("method", r.Method))))
}

func writeStatus(w http.ResponseWriter, httpStatus int, s *status.Status) {
	header := w.Header()
	if s.Code() == codes.Unauthenticated {
		header.Set("WWW-Authenticate", "Bearer")
	}
	for _, detail := range s.Details() {
		if retry, ok := detail.(*errdetails.RetryInfo); ok {
			seconds := math.Ceil(retry.GetRetryDelay().AsDuration().Seconds())
			header.Set("Retry-After", strconv.Itoa(max(int(seconds), 1)))
		}
	}
	writeJSON(w, httpStatus, jsoncodec.AppendStatus(nil, s))
}
