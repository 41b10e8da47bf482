package conn

import (
	"net/netip"
	"net/url"
	"strings"

	"github.com/boonbane/boonbane/service/internal/fault"
)

// IsLoopback reports whether a host, with or without a port, is localhost or a loopback IP
// address. It never resolves a name, since anyone can point one at 127.0.0.1 (DNS rebinding).
func IsLoopback(hostport string) bool {
	host := (&url.URL{Host: hostport}).Hostname()
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsLoopback()
	}
	return strings.EqualFold(strings.TrimSuffix(host, "."), "localhost")
}

// CheckHost refuses a request whose Host is not loopback.
func CheckHost(hostport string) error {
	if IsLoopback(hostport) {
		return nil
	}
	return fault.Refuse(fault.PermissionDenied, "denied.host")
}
