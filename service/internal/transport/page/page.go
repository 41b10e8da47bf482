// Package page serves the browser table from the binary, and the Owlbear Rodeo extension from a folder.
package page

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/boonbane/boonbane/clients"
	"github.com/boonbane/boonbane/examples"
)

// policy is the Content-Security-Policy. The page may load and call only its own origin, and cannot assign strings as HTML.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// contentTypes avoids package mime, which uses the host's settings. On Windows those can map .js to text/plain.
var contentTypes = map[string]string{
	".css":  "text/css; charset=utf-8",
	".html": "text/html; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".json": "application/json",
	".svg":  "image/svg+xml",
	".txt":  "text/plain; charset=utf-8",
}

type asset struct {
	content, contentType, etag string
}

// Handler serves the table at /, with its files, the library, the sample
// adventure and a manifest that frames it in Owlbear Rodeo. Only frameOrigins
// may frame it. Any other request goes to notFound.
func Handler(frameOrigins []string, notFound http.Handler) http.Handler {
	assets, csp := loadAssets(), policyFor(frameOrigins)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		file, ok := assets[r.URL.Path]
		if !ok || !isGetOrHead(r) {
			notFound.ServeHTTP(w, r)
			return
		}
		file.serve(w, r, csp)
	})
}

func isGetOrHead(r *http.Request) bool {
	return r.Method == http.MethodGet || r.Method == http.MethodHead
}

func policyFor(frameOrigins []string) string {
	return policy + "; frame-ancestors " + cmp.Or(strings.Join(frameOrigins, " "), "'none'")
}

func (a asset) serve(w http.ResponseWriter, r *http.Request, csp string) {
	header := w.Header()
	header.Set("Content-Security-Policy", csp)
	header.Set("Content-Type", a.contentType)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Cache-Control", "no-cache") // Always revalidate, so that modules of two releases never mix.
	header.Set("ETag", a.etag)
	http.ServeContent(w, r, "", time.Time{}, strings.NewReader(a.content))
}

// loadAssets maps each URL path to its file. The paths mirror clients/, so the
// table's relative imports of the library work both on disk and in a browser.
func loadAssets() map[string]asset {
	assets := map[string]asset{"/examples/tallow-weir.json": newAsset("tallow-weir.json", examples.TallowWeir)}
	specialURLs := map[string]string{
		"table/index.html":   "/",
		"table/owlbear.json": "/owlbear/manifest.json",
	}
	err := fs.WalkDir(clients.Files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		url, ok := specialURLs[name]
		if !ok {
			url = "/" + name
		}
		content, err := clients.Files.ReadFile(name)
		assets[url] = newAsset(name, string(content))
		return err
	})
	if err != nil {
		panic(err) // an embedded file cannot fail to be read
	}
	return assets
}

func newAsset(name, content string) asset {
	return asset{
		content:     content,
		contentType: contentTypes[path.Ext(name)],
		etag:        fmt.Sprintf(`"%x"`, sha256.Sum256([]byte(content))),
	}
}
