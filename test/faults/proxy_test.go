package faults

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/boonbane/boonbane/internal/testkit/process"
	"github.com/boonbane/boonbane/internal/testkit/redistest"
	"github.com/boonbane/boonbane/internal/testkit/servertest"
)

// startNginx runs nginx, and returns its URL. site gives the settings of a server that listens on addr.
func startNginx(t *testing.T, site func(addr string) string) string {
	t.Helper()
	program, err := exec.LookPath("nginx")
	if err != nil {
		program, err = exec.LookPath("/usr/sbin/nginx")
	}
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip("this test needs nginx")
	}
	must(t, err)

	dir, addr := t.TempDir(), process.FreeAddr(t)
	must(t, os.WriteFile(filepath.Join(dir, "nginx.conf"), fmt.Appendf(nil, `
		daemon off; master_process off; pid nginx.pid; events {}
		http {
			access_log off;
			client_body_temp_path body; proxy_temp_path proxy;
			fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
			%s
		}`, site(addr)), 0o600))
	nginx := process.Start(t, exec.Command(program, "-p", dir, "-c", "nginx.conf", "-e", "stderr"))
	nginx.Await("nginx to listen", func() bool { return process.Listens(addr) })
	return "http://" + addr
}

func TestAnExportThatFailsBehindNginxIsAnError(t *testing.T) {
	t.Parallel()
	redis := redistest.Start(t)
	server := startReplica(t, "--redis", redis.URL)
	// In HTTP/1.0, a truncated response with no Content-Length looks like a complete one.
	proxy := startNginx(t, func(addr string) string {
		return fmt.Sprintf("server { listen %s; location / { proxy_pass %s; proxy_http_version 1.0; } }", addr, server.URL)
	})
	server.create("game")
	for i := range 50 { // The log is read in several pages.
		patiently(t, server.UpdateCharacter, labelling("game", 20, fmt.Sprint(i, strings.Repeat("x", 500))))
	}
	download := func() error {
		response, err := http.Get(proxy + "/v1/sessions/game:export")
		must(t, err)
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			t.Fatalf("the export did not begin: %s", response.Status)
		}
		_, err = io.Copy(io.Discard, response.Body)
		return err
	}
	must(t, download())

	redis.Do("XDEL", strings.Replace(stateKey("game"), ":state", ":log", 1), "49-0")
	if download() == nil {
		t.Error("half an export ended as a whole one does")
	}
	file := filepath.Join(t.TempDir(), "game.jsonl")
	command := process.Start(t, servertest.Command(t, "export", "game", file, "--server", proxy))
	if code := command.Wait(); code != 1 || !strings.Contains(command.Output(), "did not finish") {
		t.Errorf("the command exited with %d and said %q", code, command.Output())
	}
	if _, err := os.Stat(file); err == nil {
		t.Error("the command saved half an export")
	}
}
