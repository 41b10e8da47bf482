package page

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

// withExtension serves the table, and a stand-in for the built extension.
func withExtension(t *testing.T, frameOrigins ...string) http.Handler {
	t.Helper()
	folder := t.TempDir()
	err := os.CopyFS(folder, fstest.MapFS{
		"manifest.json":  {Data: []byte(`{"icon": "/owlbear/{tenant}/table/icon.svg"}`)},
		"popover.js":     {Data: []byte("const {tenant} = place")},
		"popover.html":   {Data: []byte(`<script src="popover.js"></script>`)},
		"background.js":  {},
		"table/icon.svg": {Data: []byte("<svg/>")},
		"key.pem":        {},
	})
	if err != nil {
		t.Fatal(err)
	}
	extension, err := LoadExtension(folder)
	if err != nil {
		t.Fatal(err)
	}
	return extension.Handler(frameOrigins, Handler(frameOrigins, teapot))
}

func TestTheExtensionIsServedForTheTenantInItsAddress(t *testing.T) {
	handler := withExtension(t, "https://vtt.example")
	for target, want := range map[string]struct{ contentType, body string }{
		"/owlbear/rooms/manifest.json":       {"application/json", `{"icon": "/owlbear/rooms/table/icon.svg"}`},
		"/owlbear/Inn_2/manifest.json":       {"application/json", `{"icon": "/owlbear/Inn_2/table/icon.svg"}`},
		"/owlbear/rooms/popover.js?obrref=a": {"text/javascript; charset=utf-8", "const {tenant} = place"},
		"/owlbear/rooms/table/icon.svg":      {"image/svg+xml", "<svg/>"},
	} {
		got := serve(t, handler, http.MethodGet, target, nil)
		if got.Body.String() != want.body {
			t.Errorf("GET %s: status %d, body %q", target, got.Code, got.Body)
		}
		for name, value := range map[string]string{
			"Content-Type":                want.contentType,
			"Access-Control-Allow-Origin": "*",
			"Content-Security-Policy":     policy + "; frame-ancestors https://www.owlbear.rodeo https://vtt.example",
		} {
			if got := got.Header().Get(name); got != value {
				t.Errorf("GET %s: %s is %q, want %q", target, name, got, value)
			}
		}
	}
}

func TestTheExtensionLeavesEverythingElseAsItWas(t *testing.T) {
	with, without := withExtension(t), Handler(nil, teapot)
	for _, request := range []string{
		"GET /", "GET /owlbear/manifest.json", "GET /popover.js", "POST /owlbear/rooms/manifest.json",
		"GET /owlbear/rooms/", "GET /owlbear/rooms/key.pem", "GET /owlbear//manifest.json", "GET /owlbear/a%22b/manifest.json",
	} {
		method, target, _ := strings.Cut(request, " ")
		got, want := serve(t, with, method, target, nil), serve(t, without, method, target, nil)
		const csp = "Content-Security-Policy"
		if got.Code != want.Code || got.Body.String() != want.Body.String() || got.Header().Get(csp) != want.Header().Get(csp) {
			t.Errorf("%s: status %d, headers %v, body %.80q", request, got.Code, got.Header(), got.Body)
		}
	}
}

func TestAFolderThatIsNoBuildIsRefused(t *testing.T) {
	for _, folder := range []string{t.TempDir(), filepath.Join(t.TempDir(), "absent"), "page.go", "../../../clients/owlbear"} {
		if _, err := LoadExtension(folder); err == nil || !strings.Contains(err.Error(), "npm run build:owlbear") {
			t.Errorf("%s: got %v, want to be told how to build it", folder, err)
		}
	}
}
