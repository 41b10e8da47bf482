package conn

import (
	"net"
	"net/http"

	"github.com/boonbane/boonbane/service/internal/admission/limit"
)

// Track makes an HTTP server report each connection's state and open requests to its pool.
func Track(server *http.Server) {
	server.ConnState = func(conn net.Conn, state http.ConnState) {
		if found, ok := conn.LocalAddr().(addr); ok {
			found.conn.inHandler.Store(state == http.StateActive)
			if state == http.StateIdle {
				found.conn.answered()
			}
		}
	}
	// The defaults let each HTTP/2 connection buffer two mebibytes.
	server.HTTP2 = &http.HTTP2Config{MaxReadFrameSize: 16 << 10, MaxReceiveBufferPerConnection: 4 * limit.WindowBytes}

	next := server.Handler
	server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c := From(r.Context())
		if r.ProtoMajor == 1 || c == nil {
			next.ServeHTTP(w, r)
			return
		}
		weight := limit.CallBytes + limit.HeadersHeap(r.Header) + len(r.RequestURI)
		c.update(func() { c.streamsWeight += weight })
		defer c.update(func() { c.streamsWeight -= weight })
		next.ServeHTTP(w, r)
		// Flush before the weight is removed, since the request stays in memory until its response is sent.
		_ = http.NewResponseController(w).Flush()
	})
}
