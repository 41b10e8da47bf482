package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

func TestAClientWaitsOnlyWhileBytesMove(t *testing.T) {
	t.Parallel()
	const timeout = 2 * time.Second
	for name, test := range map[string]struct {
		pieces int
		ends   bool
	}{"nothing": {0, false}, "a start": {1, false}, "a slow whole": {30, true}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				for range test.pieces {
					_, _ = io.WriteString(w, ".")
					w.(http.Flusher).Flush()
					time.Sleep(timeout / 20)
				}
				if !test.ends {
					<-r.Context().Done()
				}
			}))
			defer server.Close()

			response, err := newClient(timeout).Get(server.URL)
			if err == nil {
				defer response.Body.Close()
				_, err = io.ReadAll(response.Body)
			}
			if test.ends && err != nil || !test.ends && (err == nil || !strings.Contains(err.Error(), "silent for 2s")) {
				t.Errorf("got %v", err)
			}
		})
	}
}
