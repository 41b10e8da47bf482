package socket

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"
	"golang.org/x/sync/semaphore"

	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/service/internal/fault"
)

const (
	helloTimeout = 10 * time.Second
	pingInterval = 15 * time.Second
	// maxUnansweredPings gives a client two intervals, which is limit.Stall, to answer a ping.
	maxUnansweredPings = 2
	// closeTimeout is how long a client has to answer a close frame. Closing the connection
	// at once could reset it, and the client would then lose the last frames.
	closeTimeout = time.Second
)

// A socket is one WebSocket connection.
type socket struct {
	server *Server
	ws     *websocket.Conn
	conn   *bufferedConn
	// ctx ends when the connection is dropped.
	ctx    context.Context
	cancel context.CancelFunc

	helloTimer, pingTimer *time.Timer
	unansweredPings       atomic.Int32
	errorsInARow          atomic.Int64
	// identity is from the latest hello, or nil before the first. Only the reading goroutine uses it.
	identity *identity

	// writer is held to write a data frame. It is first come, first served, so that a watch with
	// much to send delays another call by one frame at most.
	writer *semaphore.Weighted

	mu    sync.Mutex
	calls callTable
	// closeCode is set once the socket takes no more calls. It is sent when the open ones have ended.
	closeCode int
}

func newSocket(server *Server, ws *websocket.Conn, conn *bufferedConn) *socket {
	s := &socket{server: server, ws: ws, conn: conn, writer: semaphore.NewWeighted(1), calls: newCallTable()}
	// Package conn finds a call's connection by its local address.
	s.ctx, s.cancel = context.WithCancel(context.WithValue(context.Background(), http.LocalAddrContextKey, conn.LocalAddr()))
	s.helloTimer = time.AfterFunc(helloTimeout, func() {
		s.fail("", websocket.ClosePolicyViolation, fault.Refuse(fault.Unauthenticated,
			"No hello frame came within %s seconds.", fact.Number("limit", int(helloTimeout.Seconds()))))
	})
	s.pingTimer = time.AfterFunc(pingInterval, s.ping)
	ws.SetPingHandler(func(data string) error {
		s.sendControl(websocket.PongMessage, []byte(data))
		return nil
	})
	ws.SetPongHandler(func(string) error {
		s.unansweredPings.Store(0)
		return nil
	})
	return s
}

// read handles frames until the connection ends.
func (s *socket) read() {
	for {
		kind, message, err := s.ws.NextReader()
		if err != nil {
			break
		}
		s.receive(kind, message)
		s.throttle()
	}
	s.cancel()
	s.helloTimer.Stop()
	s.pingTimer.Stop()
	s.conn.Flush() // The library may have written a close frame.
	s.drop()
	s.server.remove(s)
}

// drop cancels the socket's calls and closes its connection.
func (s *socket) drop() {
	s.cancel()
	_ = s.conn.Close()
}

func (s *socket) ping() {
	if s.unansweredPings.Add(1) > maxUnansweredPings || s.ctx.Err() != nil {
		s.drop()
		return
	}
	s.sendControl(websocket.PingMessage, nil)
	s.pingTimer.Reset(pingInterval)
}

// write buffers a frame, unless ctx has ended. It fails only if nobody wants the frame any more.
func (s *socket) write(ctx context.Context, text []byte) error {
	if err := s.writer.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.writer.Release(1)
	if s.ws.WriteMessage(websocket.TextMessage, text) != nil {
		return context.Canceled
	}
	return nil
}

// send writes a frame that belongs to no open call. It blocks while the client is not
// reading, which stops the reading goroutine from taking more frames.
func (s *socket) send(text []byte) {
	_ = s.write(s.ctx, text)
	s.conn.Flush()
}

func (s *socket) sendControl(kind int, data []byte) {
	_ = s.ws.WriteControl(kind, data, time.Time{}) // It fails only if the socket is closing.
	s.conn.Flush()
}

// fail sends an error and closes the socket.
func (s *socket) fail(id callID, closeCode int, err error) {
	s.refuse(id, err)
	s.close(closeCode)
}

// close ends the watches, and sends a close frame once the other open calls have responded.
func (s *socket) close(code int) {
	s.stopTakingCalls(code)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls.cancelWatches()
}

// goAway is close for a server that is stopping, whose watches end by themselves with SHUTTING_DOWN.
func (s *socket) goAway() { s.stopTakingCalls(websocket.CloseGoingAway) }

func (s *socket) stopTakingCalls(code int) {
	s.mu.Lock()
	first := s.closeCode == 0
	if first {
		s.closeCode = code
	}
	idle := s.calls.open == 0
	s.mu.Unlock()
	if first && idle {
		s.sendClose(code)
	}
}

func (s *socket) sendClose(code int) {
	s.sendControl(websocket.CloseMessage, websocket.FormatCloseMessage(code, ""))
	time.AfterFunc(closeTimeout, s.drop)
}

// isRejected reports whether the socket is closing through its client's fault.
func (s *socket) isRejected() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.closeCode != 0 && s.closeCode != websocket.CloseGoingAway
}
