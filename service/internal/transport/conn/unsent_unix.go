//go:build linux || darwin

package conn

import (
	"net"

	"golang.org/x/sys/unix"
)

// unsentBytes is about the most that the kernel holds for a client that is not reading.
const unsentBytes = 64 << 10

// limitUnsent keeps an unread answer in the process, where it is counted. The kernel would
// take 4 MiB for each connection, and once it runs short it slows them all, Redis's too.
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
