package rest

import (
	"crypto/tls"
	"errors"
	"io"
	"net/http"
	"time"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	"github.com/boonbane/boonbane/service/internal/admission/limit"
)

// A download is an exchange whose answer is an export's own bytes.
type download struct{ *exchange }

func serveExport(e *exchange) {
	err := e.rpc.Serve(download{e})
	switch {
	case err != nil && e.answering:
		// The status has been sent, and a clean end would pass for a whole export.
		if !e.r.ProtoAtLeast(1, 1) {
			reset(e.w)
		}
		panic(http.ErrAbortHandler)
	case err != nil:
		e.refuse(err)
	}
}

// reset ends a connection with an error. In HTTP/1.0, which nginx speaks to servers,
// merely closing it is how a whole answer ends.
func reset(w http.ResponseWriter) {
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	if secure, ok := conn.(*tls.Conn); ok {
		conn = secure.NetConn()
	}
	if tcp, ok := conn.(interface{ SetLinger(int) error }); ok {
		_ = tcp.SetLinger(0) // If that fails, the missing last line still tells.
	}
	_ = conn.Close()
}

func (d download) SendMsg(message any) error {
	return d.stream(jsonLines, message.(*apiv1.ExportSessionResponse).GetChunk())
}

// An upload is an exchange whose body is an export's own bytes.
type upload struct {
	*exchange
	control *http.ResponseController
	begun   bool
}

func serveImport(e *exchange) {
	u := &upload{exchange: e, control: http.NewResponseController(e.w)}
	// The server's deadline is for a whole call. An upload may take longer.
	_ = u.control.SetWriteDeadline(time.Time{})
	if err := e.rpc.Serve(u); err != nil {
		_ = u.control.SetWriteDeadline(time.Now().Add(limit.Stall))
		e.refuse(err)
	}
}

func (u *upload) RecvMsg(message any) error {
	request := message.(*apiv1.ImportSessionRequest)
	switch {
	case !u.begun: // The id goes alone, so a caller who may not import is refused unread.
		u.begun = true
		return setArguments(request.ProtoReflect(), u.arguments)
	case u.bodyRead:
		return io.EOF
	}
	_ = u.control.SetReadDeadline(time.Now().Add(limit.Stall)) // if the client has gone, Read says so
	chunk := make([]byte, 32<<10)
	n, err := u.r.Body.Read(chunk)
	if u.bodyRead = errors.Is(err, io.EOF); err != nil && !u.bodyRead {
		return cutShort()
	}
	request.Chunk = chunk[:n]
	return nil
}

func (u *upload) SendMsg(answer any) error {
	_ = u.control.SetWriteDeadline(time.Now().Add(limit.Stall))
	return u.exchange.SendMsg(answer)
}
