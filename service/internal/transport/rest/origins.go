package rest

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/rs/cors"

	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/transport/conn"
)

// AnyOrigin in a list of origins stands for them all.
const AnyOrigin = "*"

// ParseOrigins spells each origin as a browser sends it.
func ParseOrigins(given []string) ([]string, error) {
	var origins []string
	for _, origin := range given {
		origin = strings.ToLower(strings.TrimSpace(origin))
		if origin != AnyOrigin {
			u, err := url.Parse(strings.TrimSuffix(origin, "/"))
			if err != nil || u.Scheme == "" || u.Host == "" || *u != (url.URL{Scheme: u.Scheme, Host: u.Host}) {
				return nil, fmt.Errorf("the CORS origin %q must be a scheme and a host with no path, such as https://vtt.example", origin)
			}
			origin = u.Scheme + "://" + strings.TrimSuffix(u.Host, defaultPorts[u.Scheme])
		}
		origins = append(origins, origin)
	}
	return origins, nil
}

var defaultPorts = map[string]string{"http": ":80", "https": ":443"}

// AllowOrigins lets pages from the listed origins call next and read its answers.
// If the server has no key, it also turns away any page or host name but its own
// and those, since such a server trusts whoever can reach it.
func AllowOrigins(origins []string, keyless bool, next http.Handler) http.Handler {
	options := cors.Options{
		AllowedOrigins: origins,
		AllowedMethods: []string{http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete},
		// Tokens are what guards the API, so a listed origin may send any header.
		AllowedHeaders:      []string{"*"},
		ExposedHeaders:      []string{"Retry-After", "Preference-Applied"},
		AllowPrivateNetwork: true,
		MaxAge:              2 * 60 * 60,
	}
	if len(origins) == 0 {
		// To the library, an empty list means every origin.
		options.AllowOriginFunc = func(string) bool { return false }
	}
	policy := cors.New(options)
	next = policy.Handler(next)
	if !keyless {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		err := conn.CheckHost(r.Host)
		if origin := r.Header.Get("Origin"); err == nil && origin != "" && !isOwn(r, origin) && !policy.OriginAllowed(r) {
			err = fault.Refuse(fault.PermissionDenied,
				"This server has no API key, and does not answer pages from %s. List that origin with --cors-origin.", fact.Text("origin", origin))
		}
		if err != nil {
			WriteError(w, err)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func isOwn(r *http.Request, origin string) bool {
	scheme := "http://"
	if r.TLS != nil {
		scheme = "https://"
	}
	return strings.EqualFold(origin, scheme+r.Host)
}
