package page

import (
	"compress/gzip"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"testing"

	"github.com/boonbane/boonbane/examples"
)

var teapot = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTeapot) })

func serve(t *testing.T, handler http.Handler, method, target string, header http.Header) *httptest.ResponseRecorder {
	t.Helper()
	request := httptest.NewRequestWithContext(t.Context(), method, target, nil)
	request.Header = header
	recorder := httptest.NewRecorder()
	handler.ServeHTTP(recorder, request)
	return recorder
}

// references returns the URLs of the files that the page at a URL loads.
func references(t *testing.T, handler http.Handler, page string) (urls []string) {
	t.Helper()
	for _, match := range reference.FindAllStringSubmatch(serve(t, handler, http.MethodGet, page, nil).Body.String(), -1) {
		urls = append(urls, path.Join(path.Dir(page), match[2]))
	}
	return urls
}

func TestAPagesFilesAreCachedOnlyUnderTheirOwnVersion(t *testing.T) {
	handler := withExtension(t)
	for page, count := range map[string]int{"/": 3, "/owlbear/rooms/popover.html": 1} {
		urls := references(t, handler, page)
		if len(urls) != count {
			t.Errorf("%s loads %q, want %d files", page, urls, count)
		}
		for _, url := range urls {
			bare, _, _ := strings.Cut(url, "?")
			for target, want := range map[string]string{url: "max-age=31536000, immutable", url + "0": "no-cache", bare: "no-cache", page: "no-cache"} {
				got := serve(t, handler, http.MethodGet, target, nil)
				if caching := got.Header().Get("Cache-Control"); got.Code != http.StatusOK || caching != want {
					t.Errorf("GET %s: status %d, Cache-Control %q, want %q", target, got.Code, caching, want)
				}
			}
		}
	}
}

func TestTheTableIsBundledAndTheOtherFilesAreServedAsTheyAre(t *testing.T) {
	handler := Handler(nil, teapot)
	for target, want := range map[string]string{
		"/table/main.js":             "The server cannot be reached.", // from the library
		"/table/styles/index.css":    ".verdict",
		"/js/src/index.js":           `from "./boonbane.js"`,
		"/examples/tallow-weir.json": examples.TallowWeir,
	} {
		if got := serve(t, handler, http.MethodGet, target, nil).Body.String(); !strings.Contains(got, want) {
			t.Errorf("GET %s: %.80q lacks %.80q", target, got, want)
		}
	}
}

func TestBundlingNamesAMissingImport(t *testing.T) {
	if _, err := bundle(map[string]string{"a/main.js": `import "../b.js"`}, "a/main.js"); err == nil || !strings.Contains(err.Error(), "b.js is not embedded") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyAClientThatAcceptsGzipGetsIt(t *testing.T) {
	handler := Handler(nil, teapot)
	for accepted, want := range map[string]bool{"gzip": true, "br, GZIP;q=0.5": true, "": false, "br": false, "gzip; q=0": false} {
		got := serve(t, handler, http.MethodGet, "/examples/tallow-weir.json", http.Header{"Accept-Encoding": {accepted}})
		gzipped := got.Header().Get("Content-Encoding") == "gzip"
		var body io.Reader = got.Body
		if gzipped {
			var err error
			if body, err = gzip.NewReader(body); err != nil {
				t.Fatal(err)
			}
		}
		if text, err := io.ReadAll(body); err != nil || gzipped != want || string(text) != examples.TallowWeir {
			t.Errorf("accepting %q: gzipped is %t, and the body is %.40q (%v)", accepted, gzipped, text, err)
		}
	}
}

func TestOtherRequestsArePassedOn(t *testing.T) {
	handler := Handler(nil, teapot)
	for _, request := range []string{
		"POST /", "GET /v1/nothing", "GET /table/", "GET /js/package.json", "GET /table/../embed.go",
	} {
		method, target, _ := strings.Cut(request, " ")
		if got := serve(t, handler, method, target, nil).Code; got != http.StatusTeapot {
			t.Errorf("%s: status %d, want it passed on", request, got)
		}
	}
}

func TestOnlyListedOriginsMayFrameIt(t *testing.T) {
	for want, origins := range map[string][]string{
		"'none'": nil,
		"https://vtt.example http://localhost:30000": {"https://vtt.example", "http://localhost:30000"},
	} {
		got := serve(t, Handler(origins, teapot), http.MethodGet, "/", nil).Header().Get("Content-Security-Policy")
		if !strings.HasPrefix(got, "default-src 'none'; ") || !strings.HasSuffix(got, "; frame-ancestors "+want) {
			t.Errorf("with %q the policy is %q", origins, got)
		}
	}
}

func TestAnUnchangedFileIsNotSentAgain(t *testing.T) {
	handler := Handler(nil, teapot)
	held := http.Header{"If-None-Match": {serve(t, handler, http.MethodGet, "/", nil).Header().Get("ETag")}}
	for target, want := range map[string]int{"/": http.StatusNotModified, "/table/main.js": http.StatusOK} {
		if got := serve(t, handler, http.MethodGet, target, held).Code; got != want {
			t.Errorf("GET %s with the page's tag: status %d, want %d", target, got, want)
		}
	}
}

func TestTheOwlbearManifestPointsAtServedFiles(t *testing.T) {
	handler := Handler(nil, teapot)
	var manifest struct {
		Version int    `json:"manifest_version"`
		Icon    string `json:"icon"`
		Action  struct {
			Icon    string `json:"icon"`
			Popover string `json:"popover"`
		} `json:"action"`
	}
	body := serve(t, handler, http.MethodGet, "/owlbear/manifest.json", nil).Body.Bytes()
	if err := json.Unmarshal(body, &manifest); err != nil || manifest.Version != 1 {
		t.Fatalf("the manifest is %s (%v)", body, err)
	}
	for _, target := range []string{manifest.Icon, manifest.Action.Icon, manifest.Action.Popover} {
		if got := serve(t, handler, http.MethodGet, target, nil).Code; got != http.StatusOK {
			t.Errorf("GET %s: status %d", target, got)
		}
	}
}
