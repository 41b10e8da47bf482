package conn

import (
	"io"
	"net"
	"testing"
)

const restingWeight = 1 << 20

// An endless connection always has more to read.
type endless struct {
	net.Conn
	closed bool
}

func (*endless) Read(p []byte) (int, error)  { return len(p), nil }
func (*endless) Write(p []byte) (int, error) { return len(p), nil }
func (c *endless) Close() error {
	c.closed = true
	return nil
}

type endlessListener struct{ net.Listener }

func (endlessListener) Accept() (net.Conn, error) { return &endless{}, nil }

func accept(pool *Pool, n int) (conns []*Conn) {
	for range n {
		conn, _ := pool.Listen(endlessListener{}, restingWeight).Accept()
		conns = append(conns, conn.(*Conn))
	}
	return conns
}

// picture has an x for each connection that is closed, and a dot for each that is open.
func picture(conns ...*Conn) (text string) {
	for _, c := range conns {
		text += map[bool]string{true: "x", false: "."}[c.Conn.(*endless).closed]
	}
	return text
}

func want(t *testing.T, what, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%s are %s, want %s", what, got, want)
	}
}

func TestStrangersCloseTheOldestStrangersAndNoCallers(t *testing.T) {
	pool := NewPool(6 * restingWeight)
	callers := accept(pool, 3)
	callers[0].Use()()
	callers[1].Use()()
	callers[2].Use()
	want(t, "the strangers", picture(accept(pool, 10)...), "xxxxxx....")
	want(t, "the callers", picture(callers...), "...")
}

func TestIdleCallersLeaveRoomForStrangers(t *testing.T) {
	pool := NewPool(6 * restingWeight)
	var callers []*Conn
	for range 8 {
		callers = append(callers, accept(pool, 1)...)
		callers[len(callers)-1].Use()()
	}
	want(t, "the strangers", picture(accept(pool, 2)...), "..")
	want(t, "the callers", picture(callers...), "xxxx....")
}

func TestWhatIsSentAndNotAnsweredCounts(t *testing.T) {
	pool := NewPool(6 * restingWeight)
	conns := accept(pool, 3)
	for range 100 {
		_, _ = io.CopyN(conns[1], conns[1], 100<<10)
	}
	_, _ = io.CopyN(io.Discard, conns[2], 4<<20)
	want(t, "a silent, an answered and an unanswered one", picture(conns...), "..x")

	for _, c := range conns {
		_ = c.Close()
	}
	if left := pool.strangers.weight + pool.acquaintances.weight + pool.talkers.weight; left != 0 {
		t.Errorf("closed connections weigh %d", left)
	}
}
