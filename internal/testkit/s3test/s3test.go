// Package s3test starts real S3 servers, SeaweedFS and MinIO, on loopback, and ends them with the test.
//
// Without a server's program, a test is skipped, or fails if CI is "true".
package s3test

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/boonbane/boonbane/internal/testkit/process"
)

const (
	// Bucket is the one that a server starts with.
	Bucket = "campaigns"

	// Domain is the host name under which MinIO also takes BUCKET.Domain. It does not resolve.
	Domain = "s3.test"
	// AccessKey may do everything.
	AccessKey = "boonbane"
	// SecretKey goes with AccessKey.
	SecretKey = "a-secret-for-tests"

	region = "us-east-1"
)

// Env has the credentials. Given these, a client looks for no others.
var Env = []string{"AWS_ACCESS_KEY_ID=" + AccessKey, "AWS_SECRET_ACCESS_KEY=" + SecretKey, "AWS_SESSION_TOKEN="}

// A Server is one S3 server process.
type Server struct {
	*process.Process
	// Addr is the host and port of its S3 API.
	Addr string
	// Client is for the test's own requests.
	Client *minio.Client

	t testing.TB
}

// start runs a program, which configure sets up to serve addr, and waits until it stores objects.
func start(t testing.TB, program string, configure func(t testing.TB, cmd *exec.Cmd, addr string)) *Server {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		if os.Getenv("CI") == "true" {
			t.Fatalf("this test needs %s, and CI=true forbids skipping it", program)
		}
		t.Skipf("this test needs %s", program)
	}
	s := &Server{t: t, Addr: process.FreeAddr(t)}
	var err error
	s.Client, err = minio.New(s.Addr, &minio.Options{Creds: credentials.NewStaticV4(AccessKey, SecretKey, ""), Region: region, MaxRetries: 1})
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(program)
	cmd.Dir = t.TempDir()
	configure(t, cmd, s.Addr)
	s.Process = process.Start(t, cmd)
	s.Await(program+" to store an object", func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
		defer cancel()
		_ = s.Client.MakeBucket(ctx, Bucket, minio.MakeBucketOptions{}) // The put tells whether it is there.
		_, err := s.Client.PutObject(ctx, Bucket, "ready", strings.NewReader("?"), 1, minio.PutObjectOptions{})
		return err == nil && s.Client.RemoveObject(ctx, Bucket, "ready", minio.RemoveObjectOptions{}) == nil
	})
	return s
}

// URL returns what to give --cold-store, for the server or a proxy of it at addr.
func URL(addr, prefix string) string {
	return "s3://" + Bucket + "/" + prefix + "?endpoint=http://" + addr + "&region=" + region
}

// Names returns the names of the objects under a prefix.
func (s *Server) Names(prefix string) (names []string) {
	s.t.Helper()
	for object := range s.Client.ListObjectsIter(s.t.Context(), Bucket, minio.ListObjectsOptions{Prefix: prefix, Recursive: true}) {
		if object.Err != nil {
			s.t.Fatal(object.Err)
		}
		names = append(names, object.Key)
	}
	return names
}
