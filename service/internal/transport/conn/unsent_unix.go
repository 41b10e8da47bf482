//go:build linux || darwin

package conn

import (
	"net"

	"golang.org/x/sys/unix"
)

// unsentBytes is about the most that the kernel holds for a client that is not reading.
const unsentBytes = 64 << 10

// limitUnsent sets TCP_NOTSENT_LOWAT, so that an unread response stays in the process, where the budget
// counts it. Otherwise the kernel buffers up to 4 MiB for each connection, and when its TCP memory
// runs low it slows every connection, including those to Redis.
func limitUnsent(conn net.Conn) {
	tcp, ok := conn.(*net.TCPConn)
	if !ok {
		return
	}
	if raw, err := tcp.SyscallConn(); err == nil {
		// This fails only for a connection that has gone.
		_ = raw.Control(func(fd uintptr) {
			_ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_NOTSENT_LOWAT, unsentBytes)
		})
	}
}
