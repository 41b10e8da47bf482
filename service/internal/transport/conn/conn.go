package conn

import (
	"container/list"
	"net"
	"sync/atomic"

	"github.com/boonbane/boonbane/service/internal/admission/limit"
)

const (
	// smallRequestBytes is how much a connection may read with no response before its weight grows past
	// idleWeight.
	smallRequestBytes = 2 << 10
	// headerGrowth is the worst-case ratio of parsed to raw size for HTTP headers.
	headerGrowth = 16
)

// A Conn is a net.Conn whose estimated memory use is tracked by a Pool.
type Conn struct {
	net.Conn
	pool       *Pool
	idleWeight int
	// unanswered counts the bytes read since the last write, which may all still be in memory.
	unanswered atomic.Int64
	// unthrottled is the size of the last read, if it has not yet been charged to pool.limiter.
	unthrottled atomic.Int64
	// inHandler is true while net/http runs a handler, which charges what it reads to the budget.
	inHandler atomic.Bool

	// Guarded by pool.mu.
	calls                    int
	streamsWeight            int // of the open HTTP/2 requests
	hasAuthenticated, closed bool
	class                    *class
	element                  *list.Element
	weight                   int
	stopThrottle             func() // interrupts throttle

	unsent   unsentResponses
	progress progress
}

// Use protects the connection from eviction until done is called. Call it for each authenticated call.
func (c *Conn) Use() (done func()) {
	if c == nil {
		return func() {}
	}
	c.update(func() { c.calls, c.hasAuthenticated = c.calls+1, true })
	return func() { c.update(func() { c.calls-- }) }
}

// LocalAddr implements net.Conn.
func (c *Conn) LocalAddr() net.Addr { return addr{c.Conn.LocalAddr(), c} }

func (c *Conn) Read(p []byte) (int, error) {
	// Wait for the previous read's bytes now, and not when they were read, so that a request which they
	// completed can authenticate first and end the wait.
	if unthrottled := c.unthrottled.Swap(0); unthrottled > 0 {
		c.throttle(int(unthrottled))
	}
	n, err := c.Conn.Read(p)
	c.progress.add(n)
	if !c.inHandler.Load() && c.unanswered.Add(int64(n)) > smallRequestBytes {
		c.unthrottled.Store(int64(n))
		c.update(func() {})
	}
	return n, err
}

func (c *Conn) Write(p []byte) (int, error) {
	n, err := c.Conn.Write(p)
	// A handler keeps its request's headers until it ends, whatever it has written.
	if !c.inHandler.Load() {
		c.answered()
	}
	return n, err
}

func (c *Conn) answered() {
	if c.unanswered.Swap(0) > smallRequestBytes {
		c.update(func() {})
	}
}

// CloseWrite lets net/http end an answer cleanly while the client is still sending.
func (c *Conn) CloseWrite() error {
	if tcp, ok := c.Conn.(*net.TCPConn); ok {
		return tcp.CloseWrite()
	}
	return nil
}

// SetLinger lets the REST transport abort a failed export with a TCP reset.
func (c *Conn) SetLinger(seconds int) error {
	if tcp, ok := c.Conn.(*net.TCPConn); ok {
		return tcp.SetLinger(seconds)
	}
	return nil
}

// Close implements net.Conn.
func (c *Conn) Close() error {
	c.update(func() { c.closed = true })
	c.unsent.releaseAll()
	return c.Conn.Close()
}

// update runs change under the pool's lock, reclassifies c, and closes connections until the pool fits its size.
func (c *Conn) update(change func()) {
	c.pool.mu.Lock()
	change()
	c.reclassify()
	evicted := c.pool.evict()
	c.pool.mu.Unlock()
	for _, old := range evicted {
		_ = old.Close()
	}
}

// reclassify recomputes the connection's class and weight. One that is closed or in use has no class.
func (c *Conn) reclassify() {
	excess := max(0, int(c.unanswered.Load())-smallRequestBytes)
	var class *class
	switch {
	case c.closed || c.calls > 0:
	case excess > 0 || c.streamsWeight > 4*limit.CallBytes:
		class = &c.pool.sending
	case c.hasAuthenticated:
		class = &c.pool.authenticated
	default:
		class = &c.pool.anonymous
	}
	if class != &c.pool.sending && c.stopThrottle != nil {
		c.stopThrottle()
		c.stopThrottle = nil
	}
	if c.class != nil {
		c.class.weight -= c.weight
		if class != c.class {
			c.class.members.Remove(c.element)
		}
	}
	c.weight = c.idleWeight + c.streamsWeight + excess + headerGrowth*min(excess, limit.HeaderBytes)
	if class != nil {
		class.weight += c.weight
		if class != c.class {
			c.element = class.members.PushBack(c)
		}
	}
	c.class = class
}
