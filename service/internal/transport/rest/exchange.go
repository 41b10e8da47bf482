package rest

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"

	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/admission/limit"
	"github.com/boonbane/boonbane/service/internal/jsoncodec"
)

// An exchange is one HTTP request and its response, adapted to grpc.ServerStream.
type exchange struct {
	*route
	ctx context.Context
	w   http.ResponseWriter
	r   *http.Request
	// arguments are the request fields given in the path and the query.
	arguments []argument
	// bodyRead is set once the whole body has been read, and responding once the response has begun.
	bodyRead, responding bool
}

func serveUnary(e *exchange) {
	if err := e.rpc.Serve(e); err != nil {
		e.refuse(err)
	}
}

func (e *exchange) Context() context.Context { return e.ctx }

func (e *exchange) SetHeader(md metadata.MD) error {
	for key, values := range md {
		e.w.Header()[http.CanonicalHeaderKey(key)] = values
	}
	return nil
}

// No handler sends its headers early, or has trailers.
func (*exchange) SendHeader(metadata.MD) error { return nil }
func (*exchange) SetTrailer(metadata.MD)       {}

func (e *exchange) RecvMsg(message any) error {
	request := message.(proto.Message).ProtoReflect()
	if err := e.readBody(request); err != nil {
		return err
	}
	return setArguments(request, e.arguments)
}

// buffers pools the buffers for responses of typical size. A larger response allocates its own.
var buffers = sync.Pool{New: func() any { return new([16 << 10]byte) }}

func (e *exchange) SendMsg(response any) error {
	buffer := buffers.Get().(*[16 << 10]byte)
	defer buffers.Put(buffer)
	text, err := e.rpc.EncodeJSON(e.ctx, response, func() ([]byte, error) { return jsoncodec.Append(buffer[:0], response.(proto.Message)) })
	if err != nil {
		return err
	}
	if len(text) > compressAbove && e.r.Header.Get("Accept-Encoding") != "" {
		budget.From(e.ctx).Force(compressorBytes)
	}
	e.responding = true
	writeJSON(e.w, http.StatusOK, text)
	return nil
}

func writeJSON(w http.ResponseWriter, httpStatus int, text []byte) {
	text = append(text, '\n')
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(text)))
	w.WriteHeader(httpStatus)
	_, _ = w.Write(text) // It fails only if the client has gone.
}

// compressorBytes is about the memory of one gzip writer.
const compressorBytes = 1 << 20

// stream writes and flushes part of a response. It renews the write deadline for each piece, so a
// stream lasts for as long as the client reads it. A watch's heartbeats renew the deadline when it is idle.
func (e *exchange) stream(contentType string, text []byte) error {
	if !e.responding {
		e.responding = true
		e.w.Header().Set("Content-Type", contentType)
	}
	control := http.NewResponseController(e.w)
	for piece := range slices.Chunk(text, 16<<10) {
		_ = control.SetWriteDeadline(time.Now().Add(limit.Stall)) // if the client has gone, Write says so
		if _, err := e.w.Write(piece); err != nil {
			return errClientGone
		}
	}
	if control.Flush() != nil {
		return errClientGone
	}
	return nil
}

// errClientGone ends a stream with CANCELED, as gRPC does, so that it is not logged as a server error.
var errClientGone = context.Canceled
