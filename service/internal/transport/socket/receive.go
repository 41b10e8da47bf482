package socket

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"time"

	"github.com/gorilla/websocket"

	"github.com/boonbane/boonbane/engine"
	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/admission/limit"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/transport/conn"
)

const (
	// smallFrameBytes is the most that is read without a reservation, since the connection pool
	// counts it. It also limits a hello, and every frame of a socket that has no token.
	smallFrameBytes = 16 << 10
	// openCallBytes is reserved for each call's bookkeeping and first stack, until admission reserves more.
	openCallBytes = 8 << 10
)

var errTooLarge = errors.New("the frame is past the size limit")

// receive reads one frame and acts on it.
func (s *socket) receive(kind int, message io.Reader) {
	if s.isRejected() {
		return
	}
	text, err := limit.ReadUpTo(nil, message, nil, 0, smallFrameBytes+1)
	if err != nil {
		return // NextReader returns it too.
	}
	var reservation *budget.Reservation
	if s.identity != nil {
		reservation = s.server.config.Budget.Open(s.identity.owner)
	}
	if len(text) > smallFrameBytes {
		text, err = s.readLarge(message, text, reservation)
	}
	if err != nil {
		s.refuseUnread(text, err)
	} else if s.dispatch(kind, text, reservation) {
		return
	}
	reservation.Release()
}

// readLarge reads the rest of a frame that is past smallFrameBytes.
func (s *socket) readLarge(message io.Reader, text []byte, reservation *budget.Reservation) ([]byte, error) {
	if s.identity == nil || s.identity.owner.Tenant == "" {
		return text, errTooLarge
	}
	// A token that was revoked after its hello must not use its tenant's memory.
	if _, err := s.verify(s.identity.ctx); err != nil {
		return text, err
	}
	defer conn.From(s.ctx).Use()()
	defer time.AfterFunc(limit.Stall, s.drop).Stop()
	text, err := limit.ReadUpTo(reservation, message, text, 0, limit.LargestRequestBytes+1)
	if len(text) > limit.LargestRequestBytes {
		return text, errTooLarge
	}
	return text, err
}

// refuseUnread refuses a frame of which only the start was read. If the id is not in that part,
// the client could not tell which call failed, so the socket is closed.
func (s *socket) refuseUnread(start []byte, err error) {
	if errors.Is(err, errTooLarge) {
		s.close(websocket.CloseMessageTooBig)
		return
	}
	f, _ := parseFrame(bytes.TrimRight(start, "0123456789")) // The last number may be cut short.
	if m, unknown := s.server.find(f.method); unknown == nil {
		s.server.config.Refused(s.ctx, m.Method, err)
	}
	if f.id == "" {
		s.fail("", closeCodeOf(err), err)
		return
	}
	s.refuse(f.id, err)
}

// dispatch acts on a frame. It reports whether that opened a call, which then owns the reservation.
func (s *socket) dispatch(kind int, text []byte, reservation *budget.Reservation) (opened bool) {
	f, err := parseFrame(text)
	if kind != websocket.TextMessage {
		err = fault.Refuse(engine.InvalidRequest, "The frame is binary. Send JSON in text frames.")
	}
	switch {
	case len(text) > smallFrameBytes && len(text) > s.sizeLimit(f):
		s.close(websocket.CloseMessageTooBig)
	case f.isHello:
		s.greet(f, err)
	case s.identity == nil:
		s.fail(f.id, websocket.ClosePolicyViolation, cmp.Or[error](err, fault.Refuse(fault.Unauthenticated, `The first frame must be {"hello": {"token": "…"}}.`)))
	case err != nil:
		s.refuse(f.id, err)
	case f.cancel:
		s.cancelWatch(f.id)
	default:
		if err = s.open(f, cap(text), reservation); err != nil {
			s.refuse(f.id, err)
		}
		return err == nil
	}
	return false
}

func (s *socket) sizeLimit(f frame) int {
	if f.isHello {
		return smallFrameBytes
	}
	if m := s.server.methods[string(f.method)]; m != nil {
		return limit.RequestBytes(m.FullName)
	}
	return limit.RequestBytes("")
}

// open starts a call, or queues it behind the earlier calls for its session.
func (s *socket) open(f frame, frameBytes int, reservation *budget.Reservation) error {
	m, err := s.server.find(f.method)
	if err != nil {
		return err
	}
	// readLarge has reserved all but the first part of the frame.
	if err = reservation.Take(openCallBytes + min(frameBytes, smallFrameBytes)); err == nil {
		err = s.enqueue(newCall(s, m, f, reservation))
	}
	if err != nil {
		s.server.config.Refused(s.ctx, m.Method, err)
	}
	return err
}

func (s *socket) enqueue(c *call) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.calls.byID[c.id] != nil:
		err = invalid("id", "%s belongs to a call that is still open", fact.Text("id", string(c.id)))
	case s.closeCode != 0:
		err = fault.Refuse(fault.ShuttingDown, "The server is shutting down, and has not acted on this call. Connect again and resend it.")
	default:
		s.calls.add(c)
		return nil
	}
	c.cancel()
	return err
}

// cancelWatch ignores an id that no watch has, since the server may just have ended that watch.
func (s *socket) cancelWatch(id callID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c := s.calls.byID[id]; c != nil && c.method.isWatch {
		c.cancel()
		s.calls.freeID(c)
	}
}
