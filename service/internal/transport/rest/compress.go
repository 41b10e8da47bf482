package rest

import (
	"net/http"

	"github.com/klauspost/compress/gzhttp"
	"github.com/klauspost/compress/gzip"
)

// compressAbove is the size in bytes past which an answer is worth compressing.
const compressAbove = 1 << 10

// Only a bad option is an error. zstd is left out for the memory that its writers hold.
var withGzip, _ = gzhttp.NewWrapper(
	gzhttp.MinSize(compressAbove+1), gzhttp.CompressionLevel(gzip.BestSpeed), gzhttp.EnableZstd(false))

// compressing compresses a large answer for a client that accepts gzip.
func compressing(serve func(*exchange)) func(*exchange) {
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
