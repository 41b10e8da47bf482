package rest

import (
	"net/http"

	"github.com/klauspost/compress/gzhttp"
	"github.com/klauspost/compress/gzip"
)

// compressAbove is the size in bytes past which a response is worth compressing.
const compressAbove = 1 << 10

// NewWrapper fails only on an invalid option. zstd is off because its encoders use too much memory.
var withGzip, _ = gzhttp.NewWrapper(
	gzhttp.MinSize(compressAbove+1), gzhttp.CompressionLevel(gzip.BestSpeed), gzhttp.EnableZstd(false))

// withCompression compresses a large response for a client that accepts gzip.
func withCompression(serve func(*exchange)) func(*exchange) {
	return func(e *exchange) {
		if e.r.Header.Get("Accept-Encoding") == "" {
			serve(e)
			return
		}
		withGzip(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			e.w = w
			serve(e)
		}))(e.w, e.r)
	}
}
