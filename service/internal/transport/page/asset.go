package page

import (
	"crypto/sha256"
	"fmt"
	"mime"
	"net/http"
	"path"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"
)

// contentTypes avoids package mime's table, which uses the host's settings. On Windows those can map .js to text/plain.
var contentTypes = map[string]string{
	".css":  "text/css; charset=utf-8",
	".html": "text/html; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".json": "application/json",
	".svg":  "image/svg+xml",
	".txt":  "text/plain; charset=utf-8",
}

// An asset is a file, ready to serve.
type asset struct {
	content, contentType string
	// gzipped is empty if the file is always sent as it is.
	gzipped string
	// version is a hash of content.
	version string
}

func newAsset(name, content string) asset {
	hash := sha256.Sum256([]byte(content))
	return asset{content: content, contentType: contentTypes[path.Ext(name)], version: fmt.Sprintf("%x", hash[:10])}
}

var reference = regexp.MustCompile(`\b(href|src)="([^"]+)"`)

// newAssets compresses files, and adds ?v=VERSION to each page's references to them. Both maps
// are keyed by a file's path from the folder where the pages are served.
func newAssets(files map[string]string) map[string]asset {
	assets := make(map[string]asset, len(files))
	addVersion := func(attribute string) string {
		name := reference.FindStringSubmatch(attribute)[2]
		content, found := files[name]
		if !found || path.Ext(name) == ".html" {
			return attribute
		}
		return strings.TrimSuffix(attribute, `"`) + "?v=" + newAsset(name, content).version + `"`
	}
	compressor, _ := gzip.NewWriterLevel(nil, gzip.BestCompression) // It fails only on an invalid level.
	for name, content := range files {
		if path.Ext(name) == ".html" {
			content = reference.ReplaceAllStringFunc(content, addVersion)
		}
		var gzipped strings.Builder // Writing to it cannot fail.
		compressor.Reset(&gzipped)
		_, _ = compressor.Write([]byte(content))
		_ = compressor.Close()
		file := newAsset(name, content)
		file.gzipped = gzipped.String()
		assets[name] = file
	}
	return assets
}

func (a asset) serve(w http.ResponseWriter, r *http.Request, csp string) {
	header := w.Header()
	header.Set("Content-Security-Policy", csp)
	header.Set("Content-Type", a.contentType)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")
	// During a rolling upgrade a page can name another release's version. It gets this
	// release's file, which must not be cached under that URL.
	if r.URL.Query().Get("v") == a.version {
		header.Set("Cache-Control", "max-age=31536000, immutable")
	} else {
		header.Set("Cache-Control", "no-cache")
	}
	header.Add("Vary", "Accept-Encoding")
	content, etag := a.content, a.version
	if a.gzipped != "" && acceptsGzip(r) {
		content, etag = a.gzipped, etag+"-gzip"
		header.Set("Content-Encoding", "gzip")
	}
	header.Set("ETag", strconv.Quote(etag))
	http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
}

func acceptsGzip(r *http.Request) bool {
	for accepted := range strings.SplitSeq(r.Header.Get("Accept-Encoding"), ",") {
		if coding, parameters, _ := mime.ParseMediaType(accepted); coding == "gzip" {
			weight, err := strconv.ParseFloat(parameters["q"], 64)
			return err != nil || weight > 0
		}
	}
	return false
}
