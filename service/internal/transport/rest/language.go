package rest

import (
	"net/http"
	"strings"

	"github.com/boonbane/boonbane/locale"
)

const languageHeader = "Boonbane-Language"

// Localize chooses the language of the refusals that are made before a request reaches a method,
// such as that of an unknown route. rpc.Localize does the same for methods.
func Localize(languages *locale.Catalog, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/v1/") {
			language := languages.Match(r.Header[languageHeader]...)
			w.Header()["Content-Language"] = []string{language.Tag()}
			if language != locale.English() {
				r = r.WithContext(locale.NewContext(r.Context(), language))
			}
		}
		next.ServeHTTP(w, r)
	})
}
