package service

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/boonbane/boonbane/docs"
	"github.com/boonbane/boonbane/gen"
	"github.com/boonbane/boonbane/internal/kit"
	"github.com/boonbane/boonbane/service/internal/admission/limit"
	"github.com/boonbane/boonbane/service/internal/transport/page"
	"github.com/boonbane/boonbane/service/internal/transport/rest"
	"github.com/boonbane/boonbane/service/internal/transport/socket"
)

// newHTTPServer returns a server with a timeout on each stage. Streams renew the read and write
// deadlines as they make progress.
func newHTTPServer(handler http.Handler, logger *slog.Logger) *http.Server {
	return &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       limit.Stall,
		WriteTimeout:      2 * limit.Stall,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    limit.HeaderBytes,
		ErrorLog:          slog.NewLogLogger(logger.Handler(), slog.LevelWarn),
	}
}

// routes is everything on the HTTP port. It avoids http.ServeMux, which would
// redirect a POST whose path is not clean, and refuse a method in plain text.
func (s *Server) routes(api http.Handler) http.Handler {
	var other http.Handler = http.HandlerFunc(rest.NotFound)
	if !s.config.NoTable {
		other = s.extension.Handler(s.config.CORSOrigins, page.Handler(s.config.CORSOrigins, other))
	}
	api = rest.OverrideMethod(api)
	const ok, inJSON = `{"status":"ok"}` + "\n", "application/json"
	documents := map[string]http.Handler{
		"/healthz":      document(inJSON, fixed(ok)),
		"/readyz":       document(inJSON, func(ctx context.Context) (string, error) { return ok, s.ready(ctx) }),
		"/openapi.json": document(inJSON, fixed(gen.OpenAPI)),
		"/rules.md":     document("text/plain; charset=utf-8", fixed(docs.Rules)), // some browsers only save text/markdown
		"/kit.tar.gz":   document("application/gzip", func(context.Context) (string, error) { return kit.Archive() }),
	}
	return rest.AllowOrigins(s.config.CORSOrigins, s.config.keyless(), http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch path := r.URL.Path; {
		case path == socket.Path:
			s.sockets.ServeHTTP(w, r)
		case strings.HasPrefix(path, "/v1/"):
			api.ServeHTTP(w, r)
		case documents[path] != nil:
			documents[path].ServeHTTP(w, r)
		default:
			other.ServeHTTP(w, r)
		}
	}))
}

func fixed(text string) func(context.Context) (string, error) {
	return func(context.Context) (string, error) { return text, nil }
}

// document serves what content gives, with no token.
func document(contentType string, content func(context.Context) (string, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet && r.Method != http.MethodHead {
			rest.WrongMethod(w, r, http.MethodGet, http.MethodHead)
			return
		}
		w.Header().Set("Cache-Control", "no-cache")
		text, err := content(r.Context())
		if err != nil {
			rest.WriteError(w, err)
			return
		}
		w.Header().Set("Content-Type", contentType)
		_, _ = io.WriteString(w, text) // It fails only if the client has gone.
	}
}
