package service_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gorilla/websocket"
)

// A socket is a raw WebSocket client in a synctest bubble. It reads nothing until listen is called.
type socket struct {
	*websocket.Conn
	t      testing.TB
	frames chan string
	// err is why frames was closed.
	err error
}

// handshake asks for a socket, with pairs of header names and values. The connection is nil if it is refused.
func (s bubbled) handshake(url string, headers ...string) (*websocket.Conn, *answer) {
	header := http.Header{}
	for i := 0; i < len(headers); i += 2 {
		header.Add(headers[i], headers[i+1])
	}
	dialer := websocket.Dialer{NetDialContext: func(ctx context.Context, _, _ string) (net.Conn, error) { return s.httpPort.DialContext(ctx) }}
	ws, response, err := dialer.Dial(url, header) //nolint:bodyclose // A handshake's response needs no closing.
	if err == nil {
		s.t.Cleanup(func() { _ = ws.Close() })
	} else if response == nil {
		s.t.Fatal(err)
	}
	return ws, (&answer{t: s.t, Response: response}).read()
}

const socketURL = "ws://localhost/v1/socket"

// connect opens a socket, and sends nothing.
func (s bubbled) connect() *socket {
	s.t.Helper()
	ws, response := s.handshake(socketURL)
	if ws == nil {
		s.t.Fatalf("the handshake got %s", response.text)
	}
	return &socket{Conn: ws, t: s.t, frames: make(chan string, 10_000)}
}

// deafSocket opens a socket that reads nothing after its hello has been accepted.
func (s bubbled) deafSocket(token string) *socket {
	s.t.Helper()
	ws := s.connect()
	ws.send(hello(token))
	if _, text, err := ws.ReadMessage(); string(text) != `{"ready":{}}` {
		s.t.Fatalf("the hello got %s, %v", text, err)
	}
	return ws
}

func (s bubbled) socket(token string) *socket {
	s.t.Helper()
	return s.deafSocket(token).listen()
}

func hello(token string) string {
	if token == "" {
		return `{"hello": {}}`
	}
	return fmt.Sprintf(`{"hello": {"token": %q}}`, token)
}

func (ws *socket) listen() *socket {
	go func() {
		defer close(ws.frames)
		for ws.err == nil {
			var text []byte
			if _, text, ws.err = ws.ReadMessage(); ws.err == nil {
				ws.frames <- string(text)
			}
		}
	}()
	return ws
}

func (ws *socket) send(frames ...string) *socket {
	ws.t.Helper()
	for _, text := range frames {
		must(ws.t, ws.WriteMessage(websocket.TextMessage, []byte(text)))
	}
	return ws
}

// flood sends frames in the background, until one fails.
func (ws *socket) flood(n int, frame func(id int) string) {
	go func() {
		for id := 1; id <= n && ws.WriteMessage(websocket.TextMessage, []byte(frame(id))) == nil; id++ { //nolint:revive // The condition does the work.
		}
	}()
}

// sendUnfinished sends size bytes of a frame that never ends.
func (ws *socket) sendUnfinished(start string, size int) {
	go func() {
		if w, err := ws.NextWriter(websocket.TextMessage); err == nil {
			_, _ = io.WriteString(w, fmt.Sprint(start, padding(size))) // The server may close the socket first.
		}
	}()
}

func (ws *socket) next() *answer {
	ws.t.Helper()
	select {
	case text, ok := <-ws.frames:
		if !ok {
			ws.t.Fatalf("the socket ended: %v", ws.err)
		}
		return &answer{t: ws.t, text: text}
	case <-time.After(time.Minute):
		ws.t.Fatal("no frame came")
		return nil
	}
}

// nextByID returns the next n frames, whose order is not defined.
func (ws *socket) nextByID(n int) map[string]*answer {
	ws.t.Helper()
	frames := map[string]*answer{}
	for range n {
		frame := ws.next()
		frames[frame.at("id")] = frame
	}
	return frames
}

func (ws *socket) wantError(id, reason string, words ...string) *socket {
	ws.t.Helper()
	contains(ws.t, ws.next().has("id", id, "error.details.0.reason", reason).at("error.message"), words...)
	return ws
}

func (ws *socket) wantNothing() {
	ws.t.Helper()
	synctest.Wait()
	select {
	case text, ok := <-ws.frames:
		ws.t.Errorf("got %.300s (open: %v), want nothing yet", text, ok)
	default:
	}
}

func (ws *socket) wantClose(code int) {
	ws.t.Helper()
	select {
	case text, ok := <-ws.frames:
		if ok {
			ws.t.Fatalf("got %.300s, want the socket to close", text)
		}
	case <-time.After(time.Minute):
		ws.t.Fatal("the socket stayed open")
	}
	if closed, ok := errors.AsType[*websocket.CloseError](ws.err); !ok || closed.Code != code {
		ws.t.Errorf("got %v, want close code %d", ws.err, code)
	}
}
