package socket

import (
	"bufio"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/boonbane/boonbane/service/internal/admission/limit"
)

const bufferBytes = 16 << 10

type buffer = [bufferBytes]byte

var buffers = sync.Pool{New: func() any { return new(buffer) }}

// A bufferedConn coalesces writes until Flush. It holds a pooled buffer only while that has data.
// If a write fails or stalls it closes the connection, which the reading goroutine then notices.
// It is safe for concurrent use.
type bufferedConn struct {
	net.Conn

	// busy is a lock. Unlike a sync.Mutex, it lets testing/synctest advance its clock during a stalled write.
	busy   chan struct{}
	buffer *buffer
	used   int
	err    error
}

func (c *bufferedConn) Write(p []byte) (int, error) {
	c.busy <- struct{}{}
	defer func() { <-c.busy }()
	for piece := range slices.Chunk(p, bufferBytes) {
		if c.used+len(piece) > bufferBytes {
			c.flush()
		}
		if c.err != nil {
			return 0, c.err
		}
		if c.buffer == nil {
			c.buffer = buffers.Get().(*buffer)
		}
		c.used += copy(c.buffer[c.used:], piece)
	}
	return len(p), nil
}

// Flush sends what has been written.
func (c *bufferedConn) Flush() {
	c.busy <- struct{}{}
	defer func() { <-c.busy }()
	c.flush()
}

func (c *bufferedConn) flush() {
	if c.buffer == nil {
		return
	}
	_ = c.Conn.SetWriteDeadline(time.Now().Add(limit.Stall)) // If the client has gone, Write says so.
	if _, c.err = c.Conn.Write(c.buffer[:c.used]); c.err != nil {
		_ = c.Close()
	}
	buffers.Put(c.buffer)
	c.buffer, c.used = nil, 0
}

// SetWriteDeadline does nothing, since flush sets its own. The WebSocket library calls it for every frame.
func (*bufferedConn) SetWriteDeadline(time.Time) error { return nil }

// A bufferingHijacker makes the WebSocket library write through a bufferedConn.
type bufferingHijacker struct {
	http.ResponseWriter
	conn *bufferedConn
}

func (h bufferingHijacker) Hijack() (_ net.Conn, rw *bufio.ReadWriter, err error) {
	h.conn.Conn, rw, err = http.NewResponseController(h.ResponseWriter).Hijack()
	return h.conn, rw, err
}
