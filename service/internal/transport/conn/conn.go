package conn

import (
	"container/list"
	"net"
	"sync/atomic"

	"github.com/boonbane/boonbane/service/internal/admission/limit"
)

const (
	// usualTalk is what a connection may send unanswered within its resting weight.
	usualTalk = 2 << 10
	// headerGrowth is how much more room the worst of headers take once parsed.
	headerGrowth = 16
)

// A Conn is a connection in a pool.
type Conn struct {
	net.Conn
	pool          *Pool
	restingWeight int
	// unanswered counts the bytes read since the last write, which may all still be in memory.
	unanswered atomic.Int64
	// unpaid is the size of the last read, if that is still to be counted against the talkers' pace.
	unpaid atomic.Int64
	// handled is true while net/http has a handler running, which answers for what it reads.
	handled atomic.Bool

	// Guarded by pool.mu.
	calls         int
	streamsWeight int // of HTTP/2's requests
	known, closed bool
	class         *class
	place         *list.Element
	weight        int
	stopWaiting   func() // ends awaitTurn

	unread unread
}

// Use keeps the connection open, for a caller who has a token, until done is called.
func (c *Conn) Use() (done func()) {
	if c == nil {
		return func() {}
	}
	c.update(func() { c.calls, c.known = c.calls+1, true })
	return func() { c.update(func() { c.calls-- }) }
}

// LocalAddr implements net.Conn.
func (c *Conn) LocalAddr() net.Addr { return addr{c.Conn.LocalAddr(), c} }

func (c *Conn) Read(p []byte) (int, error) {
	// A read is paid for before the next, so that what it brought can first show a token.
	if unpaid := c.unpaid.Swap(0); unpaid > 0 {
		c.awaitTurn(int(unpaid))
	}
	n, err := c.Conn.Read(p)
	if !c.handled.Load() && c.unanswered.Add(int64(n)) > usualTalk {
		c.unpaid.Store(int64(n))
		c.update(func() {})
	}
	return n, err
}

func (c *Conn) Write(p []byte) (int, error) {
	n, err := c.Conn.Write(p)
	// A handler keeps its request's headers until it ends, whatever it has written.
	if !c.handled.Load() {
		c.answered()
	}
	return n, err
}

func (c *Conn) answered() {
	if c.unanswered.Swap(0) > usualTalk {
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

// SetLinger lets a failed export end in a reset.
func (c *Conn) SetLinger(seconds int) error {
	if tcp, ok := c.Conn.(*net.TCPConn); ok {
		return tcp.SetLinger(seconds)
	}
	return nil
}

// Close implements net.Conn.
func (c *Conn) Close() error {
	c.update(func() { c.closed = true })
	c.unread.abandon()
	return c.Conn.Close()
}

// update makes a change, and then brings the pool up to date with it.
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

func (c *Conn) reclassify() {
	excess := max(0, int(c.unanswered.Load())-usualTalk)
	var class *class
	switch {
	case c.closed || c.calls > 0:
	case excess > 0 || c.streamsWeight > 4*limit.CallBytes:
		class = &c.pool.talkers
	case c.known:
		class = &c.pool.acquaintances
	default:
		class = &c.pool.strangers
	}
	if class != &c.pool.talkers && c.stopWaiting != nil {
		c.stopWaiting()
		c.stopWaiting = nil
	}
	if c.class != nil {
		c.class.weight -= c.weight
		if class != c.class {
			c.class.members.Remove(c.place)
		}
	}
	c.weight = c.restingWeight + c.streamsWeight + excess + headerGrowth*min(excess, limit.HeaderBytes)
	if class != nil {
		class.weight += c.weight
		if class != c.class {
			c.place = class.members.PushBack(c)
		}
	}
	c.class = class
}
