package rest

import (
	"net/http"
	"strings"
)

// OverrideMethod turns a POST with X-HTTP-Method-Override: PATCH into a PATCH, which
// some HTTP clients cannot send. It ignores any other value of the header.
func OverrideMethod(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost && strings.EqualFold(r.Header.Get("X-HTTP-Method-Override"), http.MethodPatch) {
			r = r.Clone(r.Context())
			r.Method = http.MethodPatch
		}
		next.ServeHTTP(w, r)
	})
}
