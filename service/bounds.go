package service

import (
	"net"

	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/transport/conn"
)

// The memory of an idle connection: its buffers and stacks.
const (
	httpConnBytes = 24 << 10
	grpcConnBytes = 96 << 10
	tlsBytes      = 48 << 10
)

// bounds are the budgets that limit a replica's memory.
type bounds struct {
	inFlight, deliveries, streams *budget.Budget
	idle                          *conn.Pool
}

func newBounds(config Config) bounds {
	return bounds{
		inFlight:   budget.New(config.InFlightBytes),
		deliveries: budget.New(config.InFlightBytes / 2),
		streams:    budget.New(config.MaxStreams),
		idle:       conn.NewPool(config.InFlightBytes / 3 * 2),
	}
}

func (s *Server) pooled(listener net.Listener, connBytes int) net.Listener {
	if s.config.TLSCertFile != "" {
		connBytes += tlsBytes
	}
	return s.idle.Listen(listener, connBytes)
}
