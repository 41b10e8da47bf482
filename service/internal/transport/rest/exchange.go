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
	"github.com/boonbane/boonbane/service/internal/rpc"
)

// An exchange is one HTTP request and its answer, as a grpc.ServerStream.
type exchange struct {
	*route
	ctx context.Context
	w   http.ResponseWriter
	r   *http.Request
	// arguments are what the path and the query give.
	arguments []argument
	// bodyRead and answering say how far the exchange has come.
	bodyRead, answering bool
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

// buffers are for answers of the usual sizes. A larger one is left to the collector.
var buffers = sync.Pool{New: func() any { return new([16 << 10]byte) }}

func (e *exchange) SendMsg(answer any) error {
	buffer := buffers.Get().(*[16 << 10]byte)
	defer buffers.Put(buffer)
	text, err := e.encode(answer, func() ([]byte, error) { return jsoncodec.Append(buffer[:0], answer.(proto.Message)) })
	if err != nil {
		return err
	}
	if len(text) > compressAbove && e.r.Header.Get("Accept-Encoding") != "" {
		budget.From(e.ctx).Force(compressorBytes)
	}
	e.answering = true
	writeJSON(e.w, http.StatusOK, text)
	return nil
}

func writeJSON(w http.ResponseWriter, httpStatus int, text []byte) {
	text = append(text, '\n')
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(text)))
	w.WriteHeader(httpStatus)
	_, _ = w.Write(text) // nobody is left to tell
}

// What an answer takes in memory while it is written.
const (
	usualJSONGrowth = 4 // over protobuf
	compressorBytes = 1 << 20
)

// encode returns the text that write makes of an answer, and adds what that takes to the call's hold.
func (e *exchange) encode(answer any, write func() ([]byte, error)) (text []byte, err error) {
	reservation, size := budget.From(e.ctx), rpc.SizeOf(answer)
	if err := e.rpc.MakeRoom(e.ctx, reservation, usualJSONGrowth*size); err != nil {
		return nil, err
	}
	err = reservation.Work(e.ctx, size, func() (err error) {
		text, err = write()
		return err
	})
	if more := cap(text) - usualJSONGrowth*size; more > limit.CallBytes {
		reservation.Force(more)
	}
	return text, err
}

// stream writes part of an answer at once. Every few kilobytes renew the deadline, so
// a stream lasts for as long as the client reads it. Heartbeats come well inside it.
func (e *exchange) stream(contentType string, text []byte) error {
	if !e.answering {
		e.answering = true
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

// errClientGone ends a stream as gRPC would, with no blame on the server.
var errClientGone = context.Canceled
