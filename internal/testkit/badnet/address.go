package badnet

import (
	"io"
	"net"
	"sync/atomic"
	"testing"
)

// An Address is a TCP forwarder whose target can change, like the DNS name of a managed service.
// Connections that were made before the change stay open.
type Address struct {
	// Addr is where it listens.
	Addr string

	upstream atomic.Pointer[string]
}

// NewAddress returns an Address that forwards to upstream until the test ends.
func NewAddress(t testing.TB, upstream string) *Address {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	a := &Address{Addr: listener.Addr().String()}
	a.MoveTo(upstream)
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go a.forward(conn)
		}
	}()
	return a
}

// MoveTo sends new connections to another server.
func (a *Address) MoveTo(upstream string) { a.upstream.Store(&upstream) }

func (a *Address) forward(client net.Conn) {
	defer client.Close()
	server, err := net.Dial("tcp", *a.upstream.Load())
	if err != nil {
		return
	}
	go func() {
		defer server.Close()
		_, _ = io.Copy(server, client)
	}()
	_, _ = io.Copy(client, server)
}
