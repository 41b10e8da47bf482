package socket

// A client can send frames much faster than they can be refused. So once a socket has had
// maxErrorsInARow errors with no response between them, its frames are read at a rate that
// all such sockets share. The rest wait in the client's own buffers.
const (
	maxErrorsInARow          = 16
	throttledFramesPerSecond = 1000
)

// throttle waits before the next frame is read, if the socket's calls keep failing.
func (s *socket) throttle() {
	if s.errorsInARow.Load() > maxErrorsInARow {
		_ = s.server.throttled.Wait(s.ctx) // It fails only if the socket has been dropped.
	}
}

// refuse sends an error for a frame that opened no call.
func (s *socket) refuse(id callID, err error) {
	s.errorsInARow.Add(1)
	s.send(errorFrame(id, err))
}
