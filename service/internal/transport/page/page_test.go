package page

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"path"
	"regexp"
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

func TestEverythingThatThePageLoadsIsServed(t *testing.T) {
	handler := Handler(nil, teapot)
	reference := regexp.MustCompile(`(?m)(?:href=|src=|^(?:import|export|\}) .*from )"([^"]+)"`)
	seen := map[string]bool{}
	var load func(url string)
	load = func(url string) {
		if seen[url] {
			return
		}
		seen[url] = true
		got := serve(t, handler, http.MethodGet, url, nil)
		if got.Code != http.StatusOK || got.Header().Get("Content-Type") == "" {
			t.Errorf("GET %s: status %d, type %q", url, got.Code, got.Header().Get("Content-Type"))
		}
		for _, match := range reference.FindAllStringSubmatch(got.Body.String(), -1) {
			load(path.Join(path.Dir(url), match[1]))
		}
	}
	load("/")
	if !seen["/js/src/watch.js"] {
		t.Errorf("the page does not reach the library; it loads %v", seen)
	}
	if got := serve(t, handler, http.MethodGet, "/examples/tallow-weir.json", nil); got.Body.String() != examples.TallowWeir {
		t.Errorf("the sample adventure is %.80q", got.Body)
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
