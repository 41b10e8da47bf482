package grpc

import (
	"bytes"
	"context"
	"errors"
	"io"
	"runtime"

	"google.golang.org/grpc"
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/encoding/gzip"
	"google.golang.org/protobuf/proto"

	"github.com/boonbane/boonbane/service/internal/admission/limit"
)

// gzipMagic starts all gzip data. No protobuf message starts with it, since 0x1f has an invalid wire type.
var gzipMagic = []byte{0x1f, 0x8b}

// skipGunzip is a grpc.Decompressor that leaves a request compressed. grpc-go would
// decompress all of it at once, whereas [gunzip] reserves memory as the output grows.
type skipGunzip struct{}

func (skipGunzip) Type() string                   { return gzip.Name }
func (skipGunzip) Do(r io.Reader) ([]byte, error) { return io.ReadAll(r) }

func gunzip(ctx context.Context, fullMethod string, data []byte, request proto.Message) ([]byte, error) {
	reader, err := encoding.GetCompressor(gzip.Name).Decompress(bytes.NewReader(data))
	if err != nil {
		return nil, malformed(request, err)
	}
	if pooled, ok := reader.(io.Closer); ok {
		defer pooled.Close()
	}
	return limit.ReadAll(ctx, fullMethod, reader, 0, func(err error) error { return malformed(request, err) })
}

// chooseCompression decides whether a call's responses are compressed, given the size of the first.
//
// grpc-go keeps a compressed response in a buffer of its own until the client reads it, which can
// be after the handler returns, and it does not report when that happens. So such responses are
// counted in gzipBytes until the garbage collector frees their stream. While gzipBytes is full,
// responses are sent uncompressed, in buffers that the budget can track.
func (s *stream) chooseCompression(size int) {
	const streamBytes = 2 << 10 // what grpc-go keeps for a finished stream
	held := int64(streamBytes + s.info.headersHeap + size)
	if !s.method.IsUnary() {
		held += 2 * limit.WindowBytes // SendMsg blocks once about this much of an export is queued.
	}
	// Until the client closes its side, grpc-go would also buffer whatever else it sent.
	s.compressed = s.gzipBytes != nil && errors.Is(s.readErr, io.EOF) && s.gzipBytes.TryAcquire(held)
	if s.compressed {
		runtime.AddCleanup(s.info, s.gzipBytes.Release, held)
	} else if s.info.encoding != "" {
		// By default grpc-go responds in the request's encoding.
		_ = grpc.SetSendCompressor(s.ctx, encoding.Identity) // It fails only if the client has gone.
	}
}
