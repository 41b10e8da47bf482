package conn

import "context"

// Connections in the class Pool.sending share one limit on the bytes that they read. Many tiny headers
// cost more CPU to parse than to send, and they are parsed before the caller is authenticated.
const sendingBytesPerSecond, sendingBurst = 8 << 20, 1 << 20

// throttle waits until the rate limit allows n more bytes, or the connection leaves the sending class.
func (c *Conn) throttle(n int) {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	c.update(func() { c.stopThrottle = stop })
	_ = c.pool.limiter.WaitN(ctx, min(n, sendingBurst)) // It fails only if stopped.
}
