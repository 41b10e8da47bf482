// Package outbound guards connections to tenants' URLs against server-side request forgery. It
// allows public addresses over HTTPS, and the operator's own ranges over HTTP or HTTPS.
package outbound

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"syscall"
	"time"

	"code.dny.dev/ssrf"
)

// ErrForbidden means that the guard blocked a connection.
var ErrForbidden = errors.New("the address is not one that this server may connect to")

var publicOnly = ssrf.New()

// A Guard is an [http.RoundTripper] that checks each address as it dials it, which defeats
// DNS rebinding. It uses no proxy.
type Guard struct {
	allowed       []netip.Prefix
	secure, plain *http.Transport
}

// New returns a guard that also allows some ranges, each a CIDR or a single address.
func New(ranges []string) (*Guard, error) {
	g := &Guard{}
	for _, text := range ranges {
		allowed, err := parseRange(strings.TrimSpace(text))
		if err != nil {
			return nil, fmt.Errorf("--allow-outbound takes a range of addresses such as 10.0.0.0/8, and %q is not one", text)
		}
		g.allowed = append(g.allowed, allowed)
	}
	g.secure, g.plain = g.transport("https"), g.transport("http")
	return g, nil
}

func parseRange(text string) (netip.Prefix, error) {
	if addr, err := netip.ParseAddr(text); err == nil {
		return addr.Prefix(addr.BitLen())
	}
	return netip.ParsePrefix(text)
}

func (g *Guard) transport(scheme string) *http.Transport {
	dialer := &net.Dialer{Timeout: 10 * time.Second, Control: func(_, address string, _ syscall.RawConn) error {
		if to, err := netip.ParseAddrPort(address); err != nil || !g.permits(scheme, to.Addr()) {
			return ErrForbidden
		}
		return nil
	}}
	return &http.Transport{
		DialContext:            dialer.DialContext,
		ForceAttemptHTTP2:      true,
		TLSHandshakeTimeout:    10 * time.Second,
		MaxResponseHeaderBytes: 64 << 10,
		MaxIdleConns:           256,
		MaxIdleConnsPerHost:    64, // a webhook's most concurrent requests
		IdleConnTimeout:        time.Minute,
	}
}

func (g *Guard) permits(scheme string, addr netip.Addr) bool {
	addr = addr.Unmap()
	allowed := slices.ContainsFunc(g.allowed, func(r netip.Prefix) bool { return r.Contains(addr) })
	return allowed || scheme == "https" && publicOnly.SafeAddr(addr) == nil
}

// RoundTrip implements [http.RoundTripper].
func (g *Guard) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme == "https" {
		return g.secure.RoundTrip(request)
	}
	return g.plain.RoundTrip(request)
}

// Client returns a client behind the guard that follows no redirect. The caller
// bounds each request's time, and how much of its response is read.
func (g *Guard) Client() *http.Client {
	return &http.Client{
		Transport:     g,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// Close drops the connections that are not in use.
func (g *Guard) Close() {
	g.secure.CloseIdleConnections()
	g.plain.CloseIdleConnections()
}

// Describe says why a request failed, in fixed words that are safe to show a tenant. The error's
// own text can include what the server sent, and internal addresses.
func Describe(err error) string {
	failed, _ := errors.AsType[*net.OpError](err)
	timeout, _ := errors.AsType[net.Error](err)
	switch {
	case errors.Is(err, ErrForbidden):
		return ErrForbidden.Error()
	case is[*net.DNSError](err):
		return "the host's name could not be looked up"
	case errors.Is(err, context.DeadlineExceeded), timeout != nil && timeout.Timeout():
		return "no answer came in time"
	case is[*tls.CertificateVerificationError](err):
		return "the host's certificate is not valid"
	case failed != nil && failed.Op == "dial":
		return "no connection could be made"
	default:
		return "the connection broke, or the answer could not be read"
	}
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
