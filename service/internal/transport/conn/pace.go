package conn

import "context"

// Talkers share a pace, since the smallest headers take longer to parse than to send,
// and are parsed before anyone knows whose they are.
const talkPerSecond, talkBurst = 8 << 20, 1 << 20

// awaitTurn waits until the pace allows n more bytes, or the connection is no talker.
func (c *Conn) awaitTurn(n int) {
	talking, stop := context.WithCancel(context.Background())
	defer stop()
	c.update(func() { c.stopWaiting = stop })
	_ = c.pool.talk.WaitN(talking, min(n, talkBurst)) // It fails only if stopped.
}
