package redisclient

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// A dialer makes connections, and can close all of them at once. After a failover,
// go-redis would otherwise find each stale connection separately, by a failed call.
type dialer struct {
	timeout time.Duration
	tls     *tls.Config // nil for none
	// unresponsiveAfter, unless 0, is how long a read must have waited before its timeout
	// is blamed on the server. An earlier timeout comes from the caller's deadline.
	unresponsiveAfter time.Duration

	mu      sync.Mutex
	current *generation
}

// A generation is the connections that were made since the last closeAll.
type generation struct {
	mu    sync.Mutex
	open  map[net.Conn]struct{}
	ended atomic.Bool
}

// closeAll closes the connections, and any that are still being made.
func (g *generation) closeAll() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.ended.Store(true)
	for conn := range g.open {
		_ = conn.Close() // Its user learns of it at the next read or write.
	}
	clear(g.open)
}

func newDialer(timeout time.Duration, config *tls.Config) *dialer {
	return &dialer{timeout: timeout, tls: config}
}

func (d *dialer) generation() *generation {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.current == nil || d.current.ended.Load() {
		d.current = &generation{open: map[net.Conn]struct{}{}}
	}
	return d.current
}

func (d *dialer) dial(ctx context.Context, network, addr string) (net.Conn, error) {
	return d.dialIn(ctx, d.generation(), network, addr)
}

// dialIn accepts a certificate for the host that it dials, or for the URL's first
// host, which some services put on every node.
func (d *dialer) dialIn(ctx context.Context, g *generation, network, addr string) (net.Conn, error) {
	if d.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, d.timeout)
		defer cancel()
	}
	if d.tls == nil {
		return d.connect(ctx, g, network, addr)
	}
	host, _, _ := net.SplitHostPort(addr) // If it is malformed, connecting says so.
	name, other := host, d.tls.ServerName
	if net.ParseIP(host) != nil { // A bare address seldom has a certificate of its own.
		name, other = other, name
	}
	conn, err := d.connectTLS(ctx, g, network, addr, name)
	if _, misnamed := errors.AsType[x509.HostnameError](err); misnamed && other != name {
		return d.connectTLS(ctx, g, network, addr, other)
	}
	return conn, err
}

func (d *dialer) connectTLS(ctx context.Context, g *generation, network, addr, name string) (net.Conn, error) {
	plain, err := d.connect(ctx, g, network, addr)
	if err != nil {
		return nil, err
	}
	config := d.tls.Clone()
	config.ServerName = name
	conn := tls.Client(plain, config)
	if err := conn.HandshakeContext(ctx); err != nil {
		_ = plain.Close() // The handshake's error is the one that matters.
		return nil, err
	}
	return conn, nil
}

func (d *dialer) connect(ctx context.Context, g *generation, network, addr string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, network, addr)
	if err != nil {
		return nil, err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.ended.Load() {
		_ = conn.Close()
	}
	g.open[conn] = struct{}{}
	return &connection{socket: conn.(socket), generation: g, unresponsiveAfter: d.unresponsiveAfter}, nil
}

// A socket is a TCP or Unix connection. go-redis needs syscall.Conn to check an idle one before use.
type socket interface {
	net.Conn
	syscall.Conn
}

// A connection closes its whole generation if the server stops responding.
type connection struct {
	socket
	generation        *generation
	unresponsiveAfter time.Duration
	requestTime       atomic.Pointer[time.Time] // nil unless a reply is due
}

func (c *connection) Write(p []byte) (int, error) {
	c.requestTime.Store(new(time.Now()))
	return c.socket.Write(p)
}

func (c *connection) Read(p []byte) (int, error) {
	n, err := c.socket.Read(p)
	sent := c.requestTime.Swap(nil)
	if errors.Is(err, os.ErrDeadlineExceeded) && sent != nil && c.unresponsiveAfter > 0 && time.Since(*sent) >= c.unresponsiveAfter {
		c.generation.closeAll()
	}
	return n, err
}

func (c *connection) Close() error {
	c.generation.mu.Lock()
	delete(c.generation.open, c.socket)
	c.generation.mu.Unlock()
	return c.socket.Close()
}
