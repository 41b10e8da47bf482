package page

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/boonbane/boonbane/internal/ids"
)

const (
	owlbearOrigin = "https://www.owlbear.rodeo"
	manifestName  = "manifest.json"
)

// An Extension is the files of the built Owlbear Rodeo extension, by name.
type Extension map[string]asset

// LoadExtension reads the built extension from a folder. With no folder, the result is empty.
func LoadExtension(folder string) (Extension, error) {
	if folder == "" {
		return Extension{}, nil
	}
	// Every file that is read will be served, so first check that the folder is the extension.
	files := os.DirFS(folder)
	for _, name := range []string{manifestName, "popover.js", "background.js"} {
		if _, err := fs.Stat(files, name); err != nil {
			return nil, fmt.Errorf("--owlbear-dir %q is not a built extension (%w): name a release's owlbear folder, "+
				"or run `npm run build:owlbear` in clients and name clients/owlbear/dist", folder, err)
		}
	}
	contents, err := readFiles(files)
	if err != nil {
		return nil, fmt.Errorf("reading the extension in %q: %w", folder, err)
	}
	return newAssets(contents), nil
}

// Handler serves the extension under /owlbear/TENANT/, which is how its pages know their tenant. It accepts
// any id, so it does not reveal which tenants exist. Owlbear and frameOrigins may frame it.
// Any other request goes to next.
func (e Extension) Handler(frameOrigins []string, next http.Handler) http.Handler {
	csp := policyFor(slices.Concat([]string{owlbearOrigin}, frameOrigins))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		subpath, hasPrefix := strings.CutPrefix(r.URL.Path, "/owlbear/")
		tenant, name, _ := strings.Cut(subpath, "/")
		file, found := e[name]
		if !hasPrefix || !found || !ids.Valid(tenant) || !isGetOrHead(r) {
			next.ServeHTTP(w, r)
			return
		}
		if name == manifestName {
			file = newAsset(name, strings.ReplaceAll(file.content, "{tenant}", tenant))
		}
		// Owlbear's own page fetches the manifest and the icons, and needs no access to the API for that.
		w.Header().Set("Access-Control-Allow-Origin", "*")
		file.serve(w, r, csp)
	})
}
