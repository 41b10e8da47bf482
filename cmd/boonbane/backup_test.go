package main_test

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	"github.com/boonbane/boonbane/internal/testkit/process"
	"github.com/boonbane/boonbane/internal/testkit/redistest"
	"github.com/boonbane/boonbane/internal/testkit/servertest"
)

const backupKey = "an-admin-key-for-backups"

// startForBackup starts a server that has an admin key and the sample adventure.
func startForBackup(t *testing.T, args ...string) gameServer {
	t.Helper()
	server := startGameServer(t, append(args, "--admin-key", backupKey)...)
	server.post("/v1/sessions", readText(t, "../../examples/tallow-weir.json"), nil)
	return server
}

func (s gameServer) backUp(file string, args ...string) toolRun {
	s.t.Helper()
	return s.tool(append([]string{"backup", file, "--token", backupKey}, args...)...)
}

func TestABackupNeedsAnAdminKeyOrAServerWithNoKeys(t *testing.T) {
	server := startForBackup(t)
	var seat apiv1.CreateSeatResponse
	server.post("/v1/sessions/"+weir+"/seats", `{"role": "director"}`, &seat)
	server.tool("backup", "-").fails(t, "needs an admin key")
	server.tool("backup", "-", "--token", seat.GetToken()).fails(t, "A seat belongs to one game")
	server.tool("backup", "-", "--token", "").fails(t, "BOONBANE_TOKEN")
	server.backUp("-").succeeds(t, "1 session and 0 tenant records")

	keyless := servertest.Start(t)
	stream, err := apiv1.NewTenantServiceClient(keyless.Conn).DownloadBackup(t.Context(), &apiv1.DownloadBackupRequest{})
	var overGRPC bytes.Buffer
	for err == nil {
		var message *apiv1.DownloadBackupResponse
		message, err = stream.Recv()
		overGRPC.Write(message.GetChunk())
	}
	if !errors.Is(err, io.EOF) {
		t.Fatal(err)
	}
	runTool(t, overGRPC.String(), nil, "restore", "-", "--data", filepath.Join(t.TempDir(), "games.db")).succeeds(t, "Restored 0 sessions")
}

func TestABackupFileIsPrivateAndNeverPartial(t *testing.T) {
	server, folder := startForBackup(t), t.TempDir()
	file := filepath.Join(folder, "tonight.backup")
	if err := os.WriteFile(file, nil, 0o644); err != nil {
		t.Fatal(err)
	}
	server.backUp(file).succeeds(t)
	if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the backup has the mode %v (%v)", info.Mode(), err)
	}
	good := readText(t, file)

	for want, body := range map[string]string{
		"cut short":             good[:len(good)-1],
		"damaged":               good[:200] + "scribble" + good[208:],
		"not a Boonbane backup": "<html>Sign in to continue to the server</html>",
	} {
		proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }))
		server.backUp(file, "--server", proxy.URL).fails(t, want)
		proxy.Close()
	}
	if left, err := os.ReadDir(folder); err != nil || len(left) != 1 || readText(t, file) != good {
		t.Errorf("the folder holds %v (%v), want the good file alone and unchanged", left, err)
	}
}

func TestABackupNeverReplacesADataFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "games.db")
	server := startForBackup(t, "--data", path)
	server.backUp(path).fails(t, "data file")
	server.Terminate()
	server.Restart()
	server.session(weir)
}

func TestABackupOfDamagedDataKeepsTheLastGoodOne(t *testing.T) {
	redis, file := redistest.Start(t), filepath.Join(t.TempDir(), "tonight.backup")
	server := startForBackup(t, "--redis", redis.URL)
	server.post("/v1/sessions", `{"id": "whole", "name": "Whole"}`, nil)
	server.backUp(file).succeeds(t, "2 sessions")
	good := readText(t, file)

	redis.Do("HDEL", "boonbane:{default:"+weir+"}:state", "head:v1")
	server.backUp(file).fails(t, "1 session ", `"`+weir+`" of tenant "default" was left out`, file+".incomplete")
	if readText(t, file) != good {
		t.Error("the good backup was replaced")
	}
	server.tool("restore", file+".incomplete", "--data", file+".db").succeeds(t, "1 session ", weir)
}

func TestRestoreRefusesAStoreThatServeWould(t *testing.T) {
	backup := startForBackup(t).backUp("-").succeeds(t)
	redis := redistest.Start(t, "--maxmemory-policy", "allkeys-lru")
	runTool(t, backup, nil, "restore", "-", "--redis", redis.URL).fails(t, "maxmemory-policy")
	runTool(t, backup, []string{"BOONBANE_REDIS=" + redis.URL}, "restore", "-", "--data", filepath.Join(t.TempDir(), "games.db")).fails(t, "not both")
	runTool(t, backup, []string{"BOONBANE_REDIS=", "XDG_DATA_HOME=" + t.TempDir()}, "restore", "-").fails(t, "empty")
	if keys := redis.Do("DBSIZE"); keys != int64(0) {
		t.Errorf("%d keys were written", keys)
	}
	runTool(t, backup, nil, "restore", "-", "--redis", redis.URL, "--redis-may-lose-data").succeeds(t, "1 session ")
	runTool(t, backup, nil, "restore", "-", "--redis", redis.URL, "--redis-may-lose-data").fails(t, "already has games")
}

// killRestore gives a restore all of a backup but its end, and kills it once it has begun to write.
func killRestore(t *testing.T, backup, store string, hasBegun func() bool) {
	t.Helper()
	in, out, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	defer out.Close()
	cmd := servertest.Command(t, "restore", "-", store)
	cmd.Stdin = in
	restore := process.Start(t, cmd)
	_, _ = io.WriteString(out, backup[:len(backup)-1])
	restore.Await("the restore to begin", hasBegun)
	restore.Kill()
}

func TestAKilledRestoreIsNotServedAndCanBeRunAgain(t *testing.T) {
	backup := startForBackup(t).backUp("-").succeeds(t)
	serve := func(store string) toolRun {
		return runTool(t, "", nil, "serve", store, "--http-addr", "127.0.0.1:0", "--grpc-addr", "127.0.0.1:0")
	}
	t.Run("file", func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "games.db")
		killRestore(t, backup, "--data="+path, func() bool {
			// The restore's first commit is the file's transaction 2, whose id is at byte 64.
			data, _ := os.ReadFile(path)
			return bytes.Contains(data, []byte("restoring")) && data[64] == 2
		})
		serve("--data="+path).fails(t, "boonbane restore")
		runTool(t, backup, nil, "restore", "-", "--data", path).succeeds(t)
		startGameServer(t, "--data", path).session(weir)
	})
	t.Run("redis", func(t *testing.T) {
		redis := redistest.Start(t, "--appendonly", "yes", "--appendfsync", "always")
		killRestore(t, backup, "--redis="+redis.URL, func() bool { return redis.Do("EXISTS", "boonbane:{default:"+weir+"}:state") == int64(1) })
		serve("--redis="+redis.URL).fails(t, "boonbane restore")

		// A server that could not check Redis at its start checks it before the first call.
		redis.Kill()
		late := startGameServer(t, "--redis", redis.URL)
		redis.Restart()
		for _, route := range []string{"/readyz", "/v1/sessions/" + weir} {
			if err := late.request(http.MethodGet, route, "", nil); err == nil {
				t.Errorf("%s was served from a half-restored Redis", route)
			}
		}
		if late.request(http.MethodPost, "/v1/sessions", `{"name": "New"}`, nil) == nil {
			t.Error("a half-restored Redis was written to")
		}
		process.Await(t, "the server to log the cause", func() bool {
			_ = late.request(http.MethodGet, "/v1/sessions/"+weir, "", nil)
			return strings.Contains(late.Log(), "boonbane restore")
		})

		runTool(t, backup, nil, "restore", "-", "--redis", redis.URL).succeeds(t)
		late.session(weir)
	})
}
