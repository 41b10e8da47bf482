package socket

import (
	"context"
	"runtime"

	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"

	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/admission/limit"
	"github.com/boonbane/boonbane/service/internal/jsoncodec"
	"github.com/boonbane/boonbane/service/internal/rpc"
)

// A call is one request frame and its responses, adapted to grpc.ServerStream.
type call struct {
	socket    *socket
	method    *method
	id        callID
	sessionID string
	identity  *identity
	minimal   bool
	ctx       context.Context
	// cancel ends a watch. It does nothing to a unary call.
	cancel      context.CancelFunc
	reservation *budget.Reservation
	request     []byte // until RecvMsg
	responded   bool

	// Guarded by socket.mu.
	queue *sessionQueue
	next  *call
	// turnEnded is nil until a watch waits for this call.
	turnEnded chan struct{}
	// own is nil unless this is a watch with skipOwn.
	own *ownChanges
}

func newCall(s *socket, m *method, f frame, reservation *budget.Reservation) *call {
	c := &call{
		socket: s, method: m, id: f.id, sessionID: f.sessionID, identity: s.identity, minimal: f.minimal,
		ctx: budget.NewContext(s.identity.context(f.minimal), reservation), cancel: func() {}, reservation: reservation, request: f.request,
	}
	if c.sessionID == "" && m.writes {
		c.sessionID = f.newSessionID
	}
	if m.isWatch {
		c.ctx, c.cancel = context.WithCancel(c.ctx)
		if f.skipOwn {
			c.own = new(ownChanges)
		}
	}
	return c
}

// run serves the call, unless it was cancelled while it waited for its turn.
func (c *call) run() {
	if c.ctx.Err() == nil {
		if err := c.method.Serve(c); err != nil && (c.method.isWatch || !c.responded) {
			c.socket.errorsInARow.Add(1)
			_ = c.writeLast(errorFrame(c.id, err))
		}
	}
	c.end()
}

func (c *call) end() {
	s := c.socket
	c.cancel()
	s.mu.Lock()
	s.calls.remove(c)
	others, closeCode := s.calls.open, s.closeCode
	s.mu.Unlock()
	if others > 0 {
		runtime.Gosched() // Other calls that are ready can add their frames to this write.
	}
	s.conn.Flush()
	c.reservation.Release()
	if others == 0 && closeCode != 0 {
		s.sendClose(closeCode)
	}
}

// writeLast frees the id first, since the client may reuse it as soon as it has the frame.
func (c *call) writeLast(text []byte) error {
	c.socket.mu.Lock()
	c.socket.calls.freeID(c)
	c.socket.mu.Unlock()
	return c.socket.write(c.ctx, text)
}

func (c *call) Context() context.Context { return c.ctx }

// A frame has no headers or trailers.
func (*call) SetHeader(metadata.MD) error  { return nil }
func (*call) SendHeader(metadata.MD) error { return nil }
func (*call) SetTrailer(metadata.MD)       {}

func (c *call) RecvMsg(message any) error {
	text := c.request
	c.request = nil
	err := limit.ShapeOfJSON(text).Decode(c.ctx, func() error { return jsoncodec.Decode(text, message.(proto.Message)) })
	if err == nil && c.method.isWatch {
		// The limit on streams covers an open watch, apart from its request and its hello.
		c.reservation.Release()
		c.reservation.Force(len(text) + c.identity.heap)
	}
	return err
}

func (c *call) SendMsg(response any) error {
	if c.method.isWatch {
		return c.sendOnWatch(response.(*rpc.Shared))
	}
	scratch := buffers.Get().(*buffer)
	defer buffers.Put(scratch)
	text, err := c.method.EncodeJSON(c.ctx, response, func() ([]byte, error) {
		text, err := jsoncodec.Append(appendResponseStart(scratch[:0], c.id), response.(proto.Message))
		return append(text, '}'), err
	})
	if err != nil {
		return err
	}
	c.responded = true
	c.socket.errorsInARow.Store(0)
	if err := c.writeLast(text); err != nil {
		return err
	}
	c.recordOwn(response)
	return nil
}

func (c *call) sendOnWatch(message *rpc.Shared) (err error) {
	s := c.socket
	if !c.responded {
		c.responded = true
		s.mu.Lock()
		s.calls.endTurn(c)
		s.mu.Unlock()
	}
	defer c.reservation.Mark()()
	encoded := c.shortened(message)
	if encoded == nil {
		encoded, err = c.method.EncodeJSON(c.ctx, message, func() ([]byte, error) {
			return message.Encoded("json", func(m proto.Message) ([]byte, error) {
				return jsoncodec.Append(make([]byte, 0, rpc.JSONGrowth*message.SizeVT()), m)
			})
		})
		if err != nil {
			return err
		}
	}
	c.reservation.Force(2 * bufferBytes) // scratch and the connection's, which a client that stalls keeps in use
	scratch := buffers.Get().(*buffer)
	defer buffers.Put(scratch)
	defer s.conn.Flush()
	return s.write(c.ctx, append(append(appendResponseStart(scratch[:0], c.id), encoded...), '}'))
}
