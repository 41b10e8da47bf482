package rest

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/rs/cors"

	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/locale"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/transport/conn"
)

// ParseOrigins normalizes each origin to the form that a browser sends. It allows the
// wildcards * and scheme://*.host, unless the server has no key and so trusts every caller.
func ParseOrigins(given []string, keyless bool) ([]string, error) {
	var origins []string
	for _, origin := range given {
		origin = strings.ToLower(strings.TrimSpace(origin))
		if keyless && strings.Contains(origin, "*") {
			return nil, fmt.Errorf("the CORS origin %q has a wildcard, which would let unknown sites control a server with no API key: "+
				"name each origin, or give a key with --api-key or --admin-key", origin)
		}
		if origin != "*" {
			u, err := url.Parse(strings.TrimSuffix(origin, "/"))
			if err != nil || u.Scheme == "" || u.Host == "" || *u != (url.URL{Scheme: u.Scheme, Host: u.Host}) {
				return nil, fmt.Errorf("the CORS origin %q must be a scheme and a host with no path, such as https://vtt.example", origin)
			}
			// The library matches * anywhere, so https://*example.com would admit https://notexample.com.
			if strings.Contains(strings.TrimPrefix(u.Host, "*."), "*") {
				return nil, fmt.Errorf("the CORS origin %q may have * only as its first label, as in https://*.example.com", origin)
			}
			origin = u.Scheme + "://" + strings.TrimSuffix(u.Host, defaultPorts[u.Scheme])
		}
		origins = append(origins, origin)
	}
	return origins, nil
}

var defaultPorts = map[string]string{"http": ":80", "https": ":443"}

// AllowOrigins lets pages from the listed origins call next and read its responses.
// A server with no key trusts every caller, so then it also rejects a request from any
// other origin but its own, or with a Host that is not loopback. Browsers do not apply
// CORS to a WebSocket, so every server rejects an upgrade from such an origin.
func AllowOrigins(origins []string, keyless bool, next http.Handler) http.Handler {
	options := cors.Options{
		AllowedOrigins: origins,
		AllowedMethods: []string{http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete},
		// The API is protected by tokens, so a listed origin may send any header.
		AllowedHeaders:      []string{"*"},
		ExposedHeaders:      []string{"Retry-After", "Preference-Applied", "Content-Language"},
		AllowPrivateNetwork: true,
		MaxAge:              2 * 60 * 60,
	}
	if len(origins) == 0 {
		// To the library, an empty list means every origin.
		options.AllowOriginFunc = func(string) bool { return false }
	}
	policy := cors.New(options)
	next = policy.Handler(next)
	check := func(r *http.Request) error {
		if keyless {
			if err := conn.CheckHost(r.Host); err != nil {
				return err
			}
		} else if r.Header["Upgrade"] == nil {
			return nil
		}
		switch origin := r.Header.Get("Origin"); {
		case origin == "" || isOwn(r, origin, keyless) || policy.OriginAllowed(r):
			return nil
		case keyless:
			return fault.Refuse(fault.PermissionDenied, "denied.origin", fact.Text("origin", origin))
		default:
			return fault.Refuse(fault.PermissionDenied, "denied.socketOrigin", fact.Text("origin", origin))
		}
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := check(r); err != nil {
			WriteError(w, fault.In(locale.From(r.Context()), err))
			return
		}
		next.ServeHTTP(w, r)
	})
}

// isOwn reports whether an origin is the server's own. One with a key may be behind a proxy that ends TLS.
func isOwn(r *http.Request, origin string, keyless bool) bool {
	if strings.EqualFold(origin, "https://"+r.Host) {
		return r.TLS != nil || !keyless
	}
	return r.TLS == nil && strings.EqualFold(origin, "http://"+r.Host)
}
