package socketconn

import (
	"cmp"
	"context"
	"encoding/json"
	"sync"

	"github.com/gorilla/websocket"
	_ "google.golang.org/genproto/googleapis/rpc/errdetails" // registers the types of a status's details
	statuspb "google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
)

// maxUnread is how many frames a watch can leave unread before it blocks its socket.
const maxUnread = 4096

type frame struct {
	ID       int             `json:"id"`
	Method   string          `json:"method,omitempty"`
	Request  json.RawMessage `json:"request,omitempty"`
	Minimal  bool            `json:"minimal,omitempty"`
	Cancel   bool            `json:"cancel,omitempty"`
	Response json.RawMessage `json:"response,omitempty"`
	Error    json.RawMessage `json:"error,omitempty"`
}

func (f frame) err() error {
	if f.Error == nil {
		return nil
	}
	refusal := &statuspb.Status{}
	return cmp.Or(protojson.Unmarshal(f.Error, refusal), status.ErrorProto(refusal))
}

type socket struct {
	ws *websocket.Conn
	// ctx ends with the connection, and has the reason as its cause.
	ctx context.Context

	mu     sync.Mutex // also serialises writes
	lastID int
	calls  sync.Map // from id to chan frame
}

func dial(ctx context.Context, url string, hello []byte) (*socket, error) {
	ws, _, err := new(websocket.Dialer).DialContext(ctx, url, nil)
	if err != nil {
		return nil, err
	}
	var ready frame
	if err := cmp.Or(ws.WriteMessage(websocket.TextMessage, hello), ws.ReadJSON(&ready), ready.err()); err != nil {
		_ = ws.Close()
		return nil, err
	}
	ctx, end := context.WithCancelCause(context.Background())
	s := &socket{ws: ws, ctx: ctx}
	go func() {
		end(s.read())
		_ = ws.Close()
		s.mu.Lock()
		defer s.mu.Unlock()
		for _, frames := range s.calls.Range {
			close(frames.(chan frame))
		}
	}()
	return s, nil
}

func (s *socket) read() error {
	for {
		var f frame
		if err := s.ws.ReadJSON(&f); err != nil {
			return err
		}
		if frames, ok := s.calls.Load(f.ID); ok {
			frames.(chan frame) <- f
		}
	}
}

// open sends a call, and returns its frames until ctx ends. The channel is closed if the socket fails.
func (s *socket) open(ctx context.Context, call frame) <-chan frame {
	isWatch, frames := call.Method == "WatchSession", make(chan frame, 1)
	if isWatch {
		frames = make(chan frame, maxUnread)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() != nil {
		close(frames)
		return frames
	}
	s.lastID++
	call.ID = s.lastID
	s.calls.Store(call.ID, frames)
	_ = s.ws.WriteJSON(call) // If it fails, so does read.
	context.AfterFunc(ctx, func() {
		s.calls.Delete(call.ID)
		if isWatch {
			s.mu.Lock()
			defer s.mu.Unlock()
			_ = s.ws.WriteJSON(frame{ID: call.ID, Cancel: true})
		}
	})
	return frames
}
