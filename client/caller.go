package client

import (
	"context"
	"maps"
	"net/url"
	"strings"

	"google.golang.org/grpc/metadata"
)

// A TokenSource returns a token that can expire, such as a signed-in person's. It is called for
// every attempt, from any goroutine, so it should cache the token.
//
// rejected is normally empty. If the server has just refused a token, it is that token, and the
// source should renew it unless it already holds another. The call is then sent once more.
//
// An error is treated as transient, like an unreachable server. If nobody is signed in, return an
// empty token, which fails the call as UNAUTHENTICATED.
type TokenSource func(ctx context.Context, rejected string) (string, error)

// A caller is who makes a client's calls. At most one of token and source is set.
type caller struct {
	token  string
	source TokenSource
	// headers is never modified, since clients share it.
	headers map[string]string
}

// WithToken returns a client that sends a fixed token in place of c's.
func (c *Client) WithToken(token string) *Client {
	return c.as(caller{token: token, headers: c.caller.headers})
}

// WithTokenSource returns a client that sends tokens from source in place of c's.
func (c *Client) WithTokenSource(source TokenSource) *Client {
	return c.as(caller{source: source, headers: c.caller.headers})
}

// WithUser returns a client that relays the calls of a person whom you have signed in. c's token
// must be a relay key. The server refuses an empty id.
func (c *Client) WithUser(id string) *Client {
	return c.withHeader("boonbane-user", url.PathEscape(id))
}

// WithTenant returns a client that names the tenant whose issuer signed its token. A key or a seat's
// token needs none.
func (c *Client) WithTenant(id string) *Client {
	return c.withHeader("boonbane-tenant", strings.TrimSpace(id))
}

// WithLanguage returns a client that asks for summaries and refusals in a language. languages has
// the syntax of an Accept-Language header, such as "de" or "de-CH, fr;q=0.8".
func (c *Client) WithLanguage(languages string) *Client {
	return c.withHeader("boonbane-language", strings.TrimSpace(languages))
}

func (c *Client) withHeader(name, value string) *Client {
	caller := c.caller
	caller.headers = map[string]string{}
	maps.Copy(caller.headers, c.caller.headers)
	caller.headers[name] = value
	return c.as(caller)
}

// outgoing returns ctx with the caller's metadata, which replaces any of the same names in ctx.
func (c caller) outgoing(ctx context.Context, token string) context.Context {
	md, ok := metadata.FromOutgoingContext(ctx)
	if !ok {
		md = metadata.MD{}
	}
	for name, value := range c.headers {
		md.Set(name, value)
	}
	if token = strings.TrimSpace(token); token != "" {
		md.Set("authorization", "Bearer "+strings.TrimPrefix(token, "Bearer "))
	}
	return metadata.NewOutgoingContext(ctx, md)
}
