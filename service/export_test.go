package service

import (
	"net"
	"net/http"

	"github.com/boonbane/boonbane/service/internal/store"
)

// WrapStore wraps a server's store, so that a test can inject faults or count calls.
func (s *Server) WrapStore(wrap func(store.Store) store.Store) error {
	s.grpc.Stop()
	s.store = wrap(s.store)
	return s.assemble(nil)
}

// UseListeners replaces a server's listeners with in-memory ones, which synctest needs.
func (s *Server) UseListeners(grpc, http net.Listener) {
	_ = s.grpcListener.Close()
	_ = s.httpListener.Close()
	s.grpcListener, s.httpListener = grpc, http
}

// InFlight returns the bytes that calls in progress have reserved.
func (s *Server) InFlight() int { return s.inFlight.Held() }

// Handler returns the handler of the HTTP port.
func (s *Server) Handler() http.Handler { return s.http.Handler }
