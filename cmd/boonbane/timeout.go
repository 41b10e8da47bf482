package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"time"
)

// idleTimeout is longer than the server's 30-second limit on a stalled transfer, so that the
// server's error, which names the cause, arrives first.
const idleTimeout = 45 * time.Second

// newClient returns a client whose requests fail once no bytes have moved in either direction for timeout.
func newClient(timeout time.Duration) *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	dial := transport.DialContext
	transport.DialContext = func(ctx context.Context, network, addr string) (net.Conn, error) {
		conn, err := dial(ctx, network, addr)
		if err != nil {
			return nil, err
		}
		return idleTimeoutConn{conn, timeout}, nil
	}
	return &http.Client{
		Transport: transport,
		// A redirect would turn an import into a GET, so it is reported instead.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// An idleTimeoutConn fails a read or write after timeout with no traffic.
type idleTimeoutConn struct {
	net.Conn
	timeout time.Duration
}

func (c idleTimeoutConn) Read(p []byte) (int, error)  { return c.withDeadline(c.Conn.Read, p) }
func (c idleTimeoutConn) Write(p []byte) (int, error) { return c.withDeadline(c.Conn.Write, p) }

// withDeadline extends both the read and the write deadline, so that the pending read of the
// response does not time out during a long upload.
func (c idleTimeoutConn) withDeadline(transfer func([]byte) (int, error), p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.timeout)) // If the connection is closed, transfer reports it.
	n, err := transfer(p)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		err = fmt.Errorf("the server was silent for %v", c.timeout)
	}
	return n, err
}
