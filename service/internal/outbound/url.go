package outbound

import (
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/boonbane/boonbane/engine"
	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/service/internal/fault"
)

// endsInNumber matches 127.1, 2130706433 and 0x7f000001, which some resolvers read as addresses.
var endsInNumber = regexp.MustCompile(`(^|\.)(\d+|0x[0-9a-f]*)$`)

// CheckURL refuses a request's field if it is a URL that the guard would always block. It makes
// no DNS lookup, since a name's addresses are checked at each connection.
func (g *Guard) CheckURL(field, text string) error {
	if why := g.whyBlocked(text); why != "" {
		return fault.RefuseField(engine.InvalidRequest, field, why)
	}
	return nil
}

func (g *Guard) whyBlocked(text string) fact.Sentence {
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || u.Scheme != "https" && u.Scheme != "http" {
		return "must be a URL that begins with https://"
	}
	if port, err := strconv.ParseUint(u.Port(), 10, 16); u.Port() != "" && (err != nil || port == 0) {
		return "must have a port from 1 to 65535, or none"
	}
	if u.User != nil {
		return "must not hold a user or a password"
	}
	host := strings.TrimSuffix(strings.ToLower(u.Hostname()), ".")
	known := addressesOf(host)
	reachable := func(scheme string) bool {
		if known == nil {
			return scheme == "https" || len(g.allowed) > 0
		}
		return slices.ContainsFunc(known, func(addr netip.Addr) bool { return g.permits(scheme, addr) })
	}
	switch {
	case known == nil && endsInNumber.MatchString(host):
		return "must have a host's name, or an address written in full"
	case !reachable("https"):
		return "must lead to a public address, or to a range that the operator allows with --allow-outbound"
	case !reachable(u.Scheme):
		return "must begin with https://, unless it leads to a range that the operator allows with --allow-outbound"
	}
	return ""
}

// addressesOf returns the addresses of a host that needs no DNS lookup.
func addressesOf(host string) []netip.Addr {
	if addr, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{addr}
	}
	if strings.HasSuffix("."+host, ".localhost") {
		return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}
	}
	return nil
}
