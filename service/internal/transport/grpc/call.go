package grpc

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"time"

	"golang.org/x/sync/semaphore"
	"google.golang.org/grpc"
	"google.golang.org/grpc/encoding/gzip"
	"google.golang.org/grpc/stats"
	"google.golang.org/grpc/tap"

	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/admission/limit"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/rpc"
	"github.com/boonbane/boonbane/service/internal/transport/conn"
)

// callInfo is what is known of a call before its handler starts. It is stored in the
// context of grpc-go's stream, so it stays reachable for as long as that stream does.
type callInfo struct {
	// cancel interrupts a blocked RecvMsg or SendMsg.
	cancel      context.CancelFunc
	headersHeap int
	// encoding is the request's grpc-encoding header.
	encoding string
}

type callInfoKey struct{}

func callInfoOf(ctx context.Context) *callInfo { return ctx.Value(callInfoKey{}).(*callInfo) }

// tap checks a call's headers before any message is read, and adds its callInfo to the context.
func (c Config) tap(ctx context.Context, call *tap.Info) (context.Context, error) {
	if c.Keyless {
		if err := conn.CheckHost(cmp.Or(call.Header[":authority"]...)); err != nil {
			return ctx, fault.Status(fault.In(c.Languages.Match(call.Header[rpc.LanguageKey]...), err)).Err()
		}
	}
	ctx, cancel := context.WithCancel(ctx)
	return context.WithValue(ctx, callInfoKey{}, &callInfo{cancel: cancel, headersHeap: limit.HeadersHeap(http.Header(call.Header))}), nil
}

// encodingRecorder is a stats.Handler that sets callInfo.encoding. grpc-go leaves that header out of the metadata.
type encodingRecorder struct{}

func (encodingRecorder) HandleRPC(ctx context.Context, event stats.RPCStats) {
	if header, ok := event.(*stats.InHeader); ok {
		callInfoOf(ctx).encoding = header.Compression
	}
}

func (encodingRecorder) TagRPC(ctx context.Context, _ *stats.RPCTagInfo) context.Context { return ctx }
func (encodingRecorder) TagConn(ctx context.Context, _ *stats.ConnTagInfo) context.Context {
	return ctx
}
func (encodingRecorder) HandleConn(context.Context, stats.ConnStats) {}

// A stream wraps grpc-go's stream, to charge each message to the budget and to enforce the limits on it.
type stream struct {
	grpc.ServerStream
	ctx    context.Context
	method *rpc.Method
	info   *callInfo
	// stall cancels the call. It runs only while the server waits for the client, which
	// could otherwise keep a call open forever just by answering pings.
	stall *time.Timer

	// lastRequest is the reservation for the latest message of a client stream.
	lastRequest *budget.Reservation
	// readErr is why no more can be read. It is io.EOF once the client has closed its side.
	readErr error

	// gzipBytes is nil unless the client and the method both allow compressed responses.
	gzipBytes *semaphore.Weighted
	// responded is set by the first SendMsg, which decides compressed for the whole call.
	responded, compressed bool
}

func (s *stream) Context() context.Context { return s.ctx }

// handler returns grpc-go's handler for a method. It gives each call a reservation in the budget.
func (c Config) handler(method *rpc.Method, gzipBytes *semaphore.Weighted) grpc.StreamHandler {
	mayCompress := method.MayCompress()
	return func(_ any, inner grpc.ServerStream) error {
		info := callInfoOf(inner.Context())
		reservation := c.Budget.Open(budget.Owner{})
		defer reservation.Release()
		reservation.Force(info.headersHeap)

		s := &stream{ServerStream: inner, ctx: budget.NewContext(inner.Context(), reservation), method: method, info: info}
		s.stall = time.AfterFunc(limit.Stall, info.cancel)
		s.stall.Stop()
		if mayCompress && info.encoding == gzip.Name {
			s.gzipBytes = gzipBytes
		}
		defer func() { s.lastRequest.Release() }()
		return method.Serve(s)
	}
}

// limitAnonymous is the middleware of health and reflection, which take no token. All their callers
// share one [budget.Owner] Table, and each connection is one Caller in it.
func (c Config) limitAnonymous(method *rpc.Method, next rpc.Handler) rpc.Handler {
	// A connection needs at most one such stream, so each counts as several against the stream limit.
	const streamCost = 8
	return func(stream grpc.ServerStream) error {
		owner := budget.Owner{Table: "health and reflection", Caller: fmt.Sprintf("%p", conn.From(stream.Context()))}
		memory, streams := budget.From(stream.Context()), c.Streams.Open(owner)
		defer streams.Release()
		memory.Assign(owner, nil)
		err := memory.Take(limit.CallBytes)
		if err == nil && !method.IsUnary() {
			err = streams.Take(streamCost)
		}
		if err == nil {
			err = next(stream)
		}
		if err != nil {
			return fault.Status(err).Err()
		}
		return nil
	}
}
