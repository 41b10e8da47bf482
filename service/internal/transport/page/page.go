// Package page serves the browser table from the binary, and the Owlbear Rodeo extension from a folder.
package page

import (
	"cmp"
	"io/fs"
	"maps"
	"net/http"
	"path"
	"strings"
	"sync"

	"github.com/boonbane/boonbane/clients"
	"github.com/boonbane/boonbane/examples"
)

// policy is the Content-Security-Policy. The page may load and call only its own origin, and cannot assign strings as HTML.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// aliases maps the URL paths that are not a file's name to that name.
var aliases = map[string]string{
	"/":                      "table/index.html",
	"/owlbear/manifest.json": "table/owlbear.json",
}

// Handler serves the table at /, with its files, the library, the sample
// adventure and a manifest that frames it in Owlbear Rodeo. Only frameOrigins
// may frame it. Any other request goes to notFound.
func Handler(frameOrigins []string, notFound http.Handler) http.Handler {
	csp := policyFor(frameOrigins)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		file, ok := tableAssets()[cmp.Or(aliases[r.URL.Path], strings.TrimPrefix(r.URL.Path, "/"))]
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

// tableAssets is built on first use, so a server whose table is never opened does not pay for it.
var tableAssets = sync.OnceValue(func() map[string]asset {
	files, err := tableFiles()
	if err != nil {
		panic(err) // The files are embedded, so any test of this package would fail too.
	}
	return newAssets(files)
})

// tableFiles returns the files to serve, with the table's scripts as one file and its styles as another.
func tableFiles() (map[string]string, error) {
	sources, err := readFiles(clients.Files)
	if err != nil {
		return nil, err
	}
	files := maps.Clone(sources)
	maps.DeleteFunc(files, func(name, _ string) bool {
		return strings.HasPrefix(name, "table/") && (path.Ext(name) == ".js" || path.Ext(name) == ".css")
	})
	for _, entry := range []string{"table/main.js", "table/styles/index.css"} {
		if files[entry], err = bundle(sources, entry); err != nil {
			return nil, err
		}
	}
	files["examples/tallow-weir.json"] = examples.TallowWeir
	return files, nil
}

// readFiles returns the files that have one of contentTypes, by name.
func readFiles(folder fs.FS) (map[string]string, error) {
	files := map[string]string{}
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || contentTypes[path.Ext(name)] == "" {
			return err
		}
		content, err := fs.ReadFile(folder, name)
		files[name] = string(content)
		return err
	})
	return files, err
}
