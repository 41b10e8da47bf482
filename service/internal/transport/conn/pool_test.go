package conn

import (
	"io"
	"net"
	"testing"
)

const idleWeight = 1 << 20

// A fakeConn always has more to read.
type fakeConn struct {
	net.Conn
	closed bool
}

func (*fakeConn) Read(p []byte) (int, error)  { return len(p), nil }
func (*fakeConn) Write(p []byte) (int, error) { return len(p), nil }
func (c *fakeConn) Close() error {
	c.closed = true
	return nil
}

type fakeListener struct{ net.Listener }

func (fakeListener) Accept() (net.Conn, error) { return &fakeConn{}, nil }

func accept(pool *Pool, n int) (conns []*Conn) {
	for range n {
		conn, _ := pool.Listen(fakeListener{}, idleWeight).Accept()
		conns = append(conns, conn.(*Conn))
	}
	return conns
}

// closedMap has an x for each connection that is closed, and a dot for each that is open.
func closedMap(conns ...*Conn) (text string) {
	for _, c := range conns {
		text += map[bool]string{true: "x", false: "."}[c.Conn.(*fakeConn).closed]
	}
	return text
}

func want(t *testing.T, what, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%s are %s, want %s", what, got, want)
	}
}

func TestAnonymousConnectionsEvictOnlyTheOldestAnonymous(t *testing.T) {
	pool := NewPool(6 * idleWeight)
	callers := accept(pool, 3)
	callers[0].Use()()
	callers[1].Use()()
	callers[2].Use()
	want(t, "the anonymous connections", closedMap(accept(pool, 10)...), "xxxxxx....")
	want(t, "the authenticated connections", closedMap(callers...), "...")
}

func TestIdleAuthenticatedConnectionsLeaveRoomForAnonymous(t *testing.T) {
	pool := NewPool(6 * idleWeight)
	var callers []*Conn
	for range 8 {
		callers = append(callers, accept(pool, 1)...)
		callers[len(callers)-1].Use()()
	}
	want(t, "the anonymous connections", closedMap(accept(pool, 2)...), "..")
	want(t, "the authenticated connections", closedMap(callers...), "xxxx....")
}

func TestWhatIsSentAndNotAnsweredCounts(t *testing.T) {
	pool := NewPool(6 * idleWeight)
	conns := accept(pool, 3)
	for range 100 {
		_, _ = io.CopyN(conns[1], conns[1], 100<<10)
	}
	_, _ = io.CopyN(io.Discard, conns[2], 4<<20)
	want(t, "a silent, an answered and an unanswered one", closedMap(conns...), "..x")

	for _, c := range conns {
		_ = c.Close()
	}
	if left := pool.anonymous.weight + pool.authenticated.weight + pool.sending.weight; left != 0 {
		t.Errorf("closed connections weigh %d", left)
	}
}
