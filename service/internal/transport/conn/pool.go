// Package conn bounds the memory of connections that have no authenticated call in progress.
// Accept never rejects, since a new connection has had no chance to authenticate. At the
// limit, an older connection is closed instead.
package conn

import (
	"container/list"
	"context"
	"net"
	"net/http"
	"sync"

	"golang.org/x/time/rate"
	"google.golang.org/grpc/peer"
)

// A class is a FIFO eviction queue of connections. Its weight is their estimated memory in bytes.
type class struct {
	members list.List
	weight  int
}

// A Pool tracks connections, and evicts them when their total weight exceeds its size.
// It is safe for concurrent use.
type Pool struct {
	size    int
	limiter *rate.Limiter

	mu sync.Mutex
	// Eviction takes from the heaviest class, so that a flood in one class cannot push out the others.
	anonymous     class // idle, and has never carried an authenticated call
	authenticated class // idle, and has carried one
	sending       class // has sent more than smallRequestBytes with no response, or has many HTTP/2 requests open
}

// NewPool returns a pool that keeps about size bytes' worth of connections.
func NewPool(size int) *Pool {
	return &Pool{size: size, limiter: rate.NewLimiter(sendingBytesPerSecond, sendingBurst)}
}

// Listen adds a listener's connections to the pool. weight is the memory of one that is idle.
func (p *Pool) Listen(inner net.Listener, weight int) net.Listener {
	return listener{inner, p, weight}
}

type listener struct {
	net.Listener
	pool   *Pool
	weight int
}

func (l listener) Accept() (net.Conn, error) {
	inner, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	limitUnsent(inner)
	c := &Conn{Conn: inner, pool: l.pool, idleWeight: l.weight}
	c.update(func() {})
	return c, nil
}

// evict removes connections until the pool is within its size. The caller closes them after unlocking.
func (p *Pool) evict() (evicted []*Conn) {
	for p.anonymous.weight+p.authenticated.weight+p.sending.weight > p.size {
		heaviest := &p.sending
		for _, other := range []*class{&p.anonymous, &p.authenticated} {
			if other.weight > heaviest.weight {
				heaviest = other
			}
		}
		oldest := heaviest.members.Front().Value.(*Conn)
		oldest.closed = true
		oldest.reclassify()
		evicted = append(evicted, oldest)
	}
	return evicted
}

// An addr is a local address that also points to its Conn. net/http and grpc-go both put
// the local address in a call's context, which is how From finds the connection.
type addr struct {
	net.Addr
	conn *Conn
}

// From returns the connection that carries a call, or nil if it is in no pool.
func From(ctx context.Context) *Conn {
	local := ctx.Value(http.LocalAddrContextKey)
	if p, ok := peer.FromContext(ctx); ok {
		local = p.LocalAddr
	}
	found, _ := local.(addr)
	return found.conn
}
