// Package badnet puts a toxiproxy in front of a test's own server, to drop and delay its replies.
package badnet

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/Shopify/toxiproxy/v2"
	"github.com/rs/zerolog"

	"github.com/boonbane/boonbane/internal/testkit/process"
)

// A Proxy forwards connections unchanged until a fault is added.
type Proxy struct {
	// Addr is where it listens.
	Addr string

	t     testing.TB
	proxy *toxiproxy.Proxy
}

// Start starts a proxy for the server at upstream, until the test ends.
func Start(t testing.TB, upstream string) *Proxy {
	t.Helper()
	addr := process.FreeAddr(t)
	server := toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop())
	proxy := toxiproxy.NewProxy(server, "badnet", addr, upstream)
	if err := proxy.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(proxy.Stop)
	return &Proxy{Addr: addr, t: t, proxy: proxy}
}

// DropReplies forwards requests and discards the replies. Calling heal closes the connections, so a
// client that is still waiting gets an error.
func (p *Proxy) DropReplies() (heal func()) {
	return p.add("timeout", `{"timeout": 0}`)
}

// DelayReplies delays each reply until heal is called.
func (p *Proxy) DelayReplies(by time.Duration) (heal func()) {
	return p.add("latency", fmt.Sprintf(`{"latency": %d}`, by.Milliseconds()))
}

func (p *Proxy) add(kind, attributes string) (heal func()) {
	p.t.Helper()
	toxic := fmt.Sprintf(`{"name": %[1]q, "type": %[1]q, "stream": "downstream", "attributes": %s}`, kind, attributes)
	if _, err := p.proxy.Toxics.AddToxicJson(strings.NewReader(toxic)); err != nil {
		p.t.Fatal(err)
	}
	return func() {
		if err := p.proxy.Toxics.RemoveToxic(context.Background(), kind); err != nil {
			p.t.Error(err)
		}
	}
}
