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

// A download is an exchange whose response body is a raw export or backup file.
type download struct {
	*exchange
	contentType string
}

func serveDownload(contentType string) func(*exchange) {
	return func(e *exchange) {
		err := e.rpc.Serve(download{e, contentType})
		switch {
		case err != nil && e.responding:
			// The 200 status has been sent, so abort, or the client would take a truncated file for a complete one.
			if !e.r.ProtoAtLeast(1, 1) {
				resetConnection(e.w)
			}
			panic(http.ErrAbortHandler)
		case err != nil:
			e.refuse(err)
		}
	}
}

// resetConnection aborts with a TCP reset. In HTTP/1.0, which nginx uses upstream by
// default, a normal close marks the end of a complete response.
func resetConnection(w http.ResponseWriter) {
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	if secure, ok := conn.(*tls.Conn); ok {
		conn = secure.NetConn()
	}
	if tcp, ok := conn.(interface{ SetLinger(int) error }); ok {
		_ = tcp.SetLinger(0) // If that fails, an import or restore still notices that the end is missing.
	}
	_ = conn.Close()
}

func (d download) SendMsg(message any) error {
	return d.stream(d.contentType, message.(interface{ GetChunk() []byte }).GetChunk())
}

// An upload is an exchange whose request body is the raw export file.
type upload struct {
	*exchange
	control *http.ResponseController
	started bool
}

func serveImport(e *exchange) {
	u := &upload{exchange: e, control: http.NewResponseController(e.w)}
	// Clear the server's write deadline, since an upload may take longer than an ordinary call.
	_ = u.control.SetWriteDeadline(time.Time{})
	if err := e.rpc.Serve(u); err != nil {
		_ = u.control.SetWriteDeadline(time.Now().Add(limit.Stall))
		e.refuse(err)
	}
}

func (u *upload) RecvMsg(message any) error {
	request := message.(*apiv1.ImportSessionRequest)
	switch {
	case !u.started: // The first message has only the id, so that the caller is authorised before the body is read.
		u.started = true
		return setArguments(request.ProtoReflect(), u.arguments)
	case u.bodyRead:
		return io.EOF
	}
	_ = u.control.SetReadDeadline(time.Now().Add(limit.Stall)) // if the client has gone, Read says so
	chunk := make([]byte, 32<<10)
	n, err := u.r.Body.Read(chunk)
	if u.bodyRead = errors.Is(err, io.EOF); err != nil && !u.bodyRead {
		return incompleteBody()
	}
	request.Chunk = chunk[:n]
	return nil
}

func (u *upload) SendMsg(response any) error {
	_ = u.control.SetWriteDeadline(time.Now().Add(limit.Stall))
	return u.exchange.SendMsg(response)
}
