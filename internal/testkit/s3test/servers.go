package s3test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/boonbane/boonbane/internal/testkit/process"
)

// Each runs a subtest against each kind of server.
func Each(t *testing.T, test func(*testing.T, *Server)) {
	t.Run("SeaweedFS", func(t *testing.T) { test(t, start(t, "weed", seaweedFS)) })
	t.Run("MinIO", func(t *testing.T) { test(t, StartMinIO(t)) })
}

// StartMinIO starts MinIO, and waits until it stores objects.
func StartMinIO(t testing.TB) *Server {
	t.Helper()
	return start(t, "minio", func(t testing.TB, cmd *exec.Cmd, addr string) {
		cmd.Args = append(cmd.Args, "server", "--quiet", "--address", addr, "--certs-dir", t.TempDir(), cmd.Dir)
		cmd.Env = append(cmd.Environ(), "MINIO_ROOT_USER="+AccessKey, "MINIO_ROOT_PASSWORD="+SecretKey, "MINIO_DOMAIN="+Domain,
			"MINIO_BROWSER=off", "MINIO_UPDATE=off",
			"MINIO_CI_CD=on") // allows a data folder on the root disk, and reserves less memory
	})
}

func seaweedFS(t testing.TB, cmd *exec.Cmd, addr string) {
	identities := filepath.Join(cmd.Dir, "s3.json")
	if err := os.WriteFile(identities, fmt.Appendf(nil,
		`{"identities": [{"name": "test", "credentials": [{"accessKey": %q, "secretKey": %q}], "actions": ["Admin"]}]}`,
		AccessKey, SecretKey), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd.Args = append(cmd.Args,
		"server", "-dir="+cmd.Dir, "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false",
		"-master.peers=none", "-master.volumeSizeLimitMB=64", "-volume.max=32",
		"-filer", "-filer.localSocket=filer.sock",
		"-s3", "-s3.config="+identities, "-s3.localSocket=s3.sock", "-s3.port.iceberg=0", "-s3.port="+portOf(addr))
	for _, port := range []string{"master.port", "master.port.grpc", "volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc", "s3.port.grpc"} {
		cmd.Args = append(cmd.Args, "-"+port+"="+portOf(process.FreeAddr(t)))
	}
}

func portOf(addr string) string {
	_, port, _ := net.SplitHostPort(addr)
	return port
}
