// Package authn is authentication: it turns a call's token into an [access.Caller].
package authn

import (
	"cmp"
	"context"
	"strings"

	"google.golang.org/grpc/metadata"

	"github.com/boonbane/boonbane/service/internal/access"
	"github.com/boonbane/boonbane/service/internal/fault"
)

// An Authenticator recognises one kind of token.
type Authenticator interface {
	// Authenticate returns whom a token stands for, or the zero Caller if it is not of this kind. The
	// token is empty if the call has none, and ctx has its other headers. An error refuses the call, and
	// no later Authenticator is tried.
	Authenticate(ctx context.Context, token string) (access.Caller, error)
}

// Identify returns a call's caller, from the first authenticator that recognises its token.
func Identify(ctx context.Context, authenticators []Authenticator) (access.Caller, error) {
	token, ok := bearerToken(metadata.ValueFromIncomingContext(ctx, "authorization"))
	if !ok {
		return access.Caller{}, noToken()
	}
	for _, authenticator := range authenticators {
		caller, err := authenticator.Authenticate(ctx, token)
		if err == nil && caller.Kind == access.Nobody {
			continue
		}
		if err := cmp.Or(err, checkHeaders(ctx, caller)); err != nil {
			return access.Caller{}, err
		}
		return caller, nil
	}
	if token == "" {
		return access.Caller{}, noToken()
	}
	return access.Caller{}, access.BadToken()
}

// bearerToken returns "" and true only if there is no header. An empty or malformed header
// must be refused, because a server with no keys trusts a call that has none.
func bearerToken(headers []string) (token string, ok bool) {
	if len(headers) != 1 {
		return "", len(headers) == 0
	}
	scheme, token, _ := strings.Cut(strings.TrimSpace(headers[0]), " ")
	return strings.TrimSpace(token), token != "" && strings.EqualFold(scheme, "Bearer")
}

// NoKeyNeeded gives a call with no token the rights of a key of the default tenant.
type NoKeyNeeded struct{}

// Authenticate implements Authenticator.
func (NoKeyNeeded) Authenticate(_ context.Context, token string) (access.Caller, error) {
	if token != "" {
		return access.Caller{}, nil
	}
	return access.Caller{Kind: access.Key, Tenant: DefaultTenant, Keyless: true}, nil
}

func noToken() error {
	return fault.Refuse(fault.Unauthenticated, `Send a key or a token as "Authorization: Bearer <token>".`)
}
