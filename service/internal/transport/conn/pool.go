// Package conn bounds the memory of connections on which no caller with a token
// has a call under way. Nobody is turned away at the door, where friend and flood
// look alike: a new connection closes an old one instead.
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

// A class is connections that are closed in the order in which they joined it.
type class struct {
	members list.List
	weight  int
}

// A Pool is safe for concurrent use.
type Pool struct {
	size int
	talk *rate.Limiter

	mu sync.Mutex
	// Whichever of these weighs the most gives up its oldest, so that no flood of one
	// kind pushes out the others.
	strangers, acquaintances, talkers class
}

// NewPool returns a pool that keeps about size bytes' worth of connections.
func NewPool(size int) *Pool {
	return &Pool{size: size, talk: rate.NewLimiter(talkPerSecond, talkBurst)}
}

// Listen puts a listener's connections in the pool. Each weighs weight bytes at rest.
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
	c := &Conn{Conn: inner, pool: l.pool, restingWeight: l.weight}
	c.update(func() {})
	return c, nil
}

// evict takes connections out of the pool until it is within its size, for the caller
// to close once it has let go of the lock.
func (p *Pool) evict() (evicted []*Conn) {
	for p.strangers.weight+p.acquaintances.weight+p.talkers.weight > p.size {
		heaviest := &p.talkers
		for _, other := range []*class{&p.strangers, &p.acquaintances} {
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

// An addr is how a call finds its connection: both servers pass on its local address.
type addr struct {
	net.Addr
	conn *Conn
}

// From returns the connection that a call came by, or nil if that is in no pool.
func From(ctx context.Context) *Conn {
	local := ctx.Value(http.LocalAddrContextKey)
	if p, ok := peer.FromContext(ctx); ok {
		local = p.LocalAddr
	}
	found, _ := local.(addr)
	return found.conn
}
