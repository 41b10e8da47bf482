package cold

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/boonbane/boonbane/internal/testkit/s3test"
)

// openAt opens a bucket whose every connection goes to addr, whatever host the URL names.
func openAt(t *testing.T, addr, rawURL string, provider credentials.Provider) Store {
	t.Helper()
	u, err := url.Parse(rawURL)
	must(t, err)
	transport := &http.Transport{DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, addr)
	}}
	t.Cleanup(transport.CloseIdleConnections)
	s, err := newBucket(u, provider, transport)
	must(t, err)
	return s
}

var testKeys = &credentials.Static{Value: credentials.Value{AccessKeyID: s3test.AccessKey, SecretAccessKey: s3test.SecretKey, SignerType: credentials.SignatureV4}}

func serve(t *testing.T, handler http.HandlerFunc) (addr string) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func s3Error(w http.ResponseWriter, status int, code string) {
	w.WriteHeader(status)
	_, _ = io.WriteString(w, "<?xml version='1.0' encoding='UTF-8'?><Error><Code>"+code+"</Code><Message>"+code+"</Message></Error>")
}

func TestABucket(t *testing.T) {
	s3test.Each(t, func(t *testing.T, server *s3test.Server) {
		for _, setting := range s3test.Env {
			name, value, _ := strings.Cut(setting, "=")
			t.Setenv(name, value)
		}
		for _, prefix := range []string{"", "two/deep/"} {
			testStore(t, open(t, s3test.URL(server.Addr, prefix)))
		}
		if names := server.Names("two/"); !slices.Equal(names, []string{"two/deep/us/game.2/a.0", "two/deep/use/game/a.0"}) {
			t.Errorf("the bucket has %q", names)
		}

		t.Setenv("AWS_SECRET_ACCESS_KEY", "not the secret")
		wantUnreachable(t, open(t, s3test.URL(server.Addr, "")))
	})
}

// Each provider is MinIO behind a handler that refuses what the provider refuses.
func TestProvidersThatDifferFromAmazon(t *testing.T) {
	server := s3test.StartMinIO(t)
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: server.Addr})
	refusing := func(t *testing.T, refused func(*http.Request) bool, status int, code string) (addr string) {
		return serve(t, func(w http.ResponseWriter, r *http.Request) {
			if refused(r) {
				s3Error(w, status, code)
			} else {
				proxy.ServeHTTP(w, r)
			}
		})
	}

	t.Run("the bucket must be in the host name", func(t *testing.T) {
		addr := refusing(t, func(r *http.Request) bool { return !strings.HasPrefix(r.Host, s3test.Bucket+".") }, 403, "PathStyleDomainForbidden")
		rawURL := s3test.URL(s3test.Domain, "virtual")
		wantProbeError(t, openAt(t, addr, rawURL, testKeys), "writing: PathStyleDomainForbidden")
		testStore(t, openAt(t, addr, rawURL+"&addressing_style=virtual", testKeys))
	})
	t.Run("Object Lock demands a checksum", func(t *testing.T) {
		mode, days, unit := minio.Compliance, uint(1), minio.Days
		must(t, server.Client.MakeBucket(t.Context(), "locked", minio.MakeBucketOptions{ObjectLocking: true}))
		must(t, server.Client.SetObjectLockConfig(t.Context(), "locked", &mode, &days, &unit))
		addr := refusing(t, func(r *http.Request) bool { return r.Method == http.MethodPut && r.Header.Get("Content-MD5") == "" }, 400, "InvalidRequest")
		testStore(t, openAt(t, addr, strings.Replace(s3test.URL(addr, ""), s3test.Bucket, "locked", 1), testKeys))
	})
	t.Run("deleting an absent object is a 404", func(t *testing.T) {
		addr := refusing(t, func(r *http.Request) bool {
			return r.Method == http.MethodDelete && len(server.Names(strings.TrimPrefix(r.URL.Path, "/"+s3test.Bucket+"/"))) == 0
		}, 404, minio.NoSuchKey)
		testStore(t, openAt(t, addr, s3test.URL(addr, "google"), testKeys))
	})
	t.Run("a policy lacks one right", func(t *testing.T) {
		for step, refused := range map[string]func(*http.Request) bool{
			"writing":              func(r *http.Request) bool { return r.Method == http.MethodPut },
			"reading":              func(r *http.Request) bool { return r.Method == http.MethodGet && r.URL.RawQuery == "" },
			"listing and deleting": func(r *http.Request) bool { return r.URL.Query().Has("list-type") },
			"deleting":             func(r *http.Request) bool { return r.Method == http.MethodDelete },
		} {
			addr := refusing(t, refused, 403, minio.AccessDenied)
			wantProbeError(t, openAt(t, addr, s3test.URL(addr, "policy"), testKeys), step+": AccessDenied")
		}
	})
	t.Run("the bucket does not exist", func(t *testing.T) {
		wantUnreachable(t, openAt(t, server.Addr, strings.Replace(s3test.URL(server.Addr, ""), s3test.Bucket, "absent", 1), testKeys))
	})
}

func wantProbeError(t *testing.T, s Store, words ...string) {
	t.Helper()
	err := Probe(t.Context(), s)
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("the probe gave %v, want %q", err, word)
		}
	}
}

func TestAProxysAnswerIsNotTakenForS3s(t *testing.T) {
	for name, proxy := range map[string]http.HandlerFunc{
		"a plain 404":  http.NotFound,
		"an empty 404": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNotFound) },
		"a maintenance page": func(w http.ResponseWriter, r *http.Request) {
			http.ServeContent(w, r, "index.html", time.Now(), strings.NewReader("<html><body>Back soon</body></html>"))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			addr := serve(t, proxy)
			s := openAt(t, addr, s3test.URL(addr, ""), testKeys)
			if _, err := s.Get(t.Context(), "us/game/a.0", 100); err == nil || !strings.Contains(err.Error(), "is not S3's") {
				t.Errorf("a get gave %v", err)
			}
			if s.Delete(t.Context(), "us/game/a.0") == nil || s.Erase(t.Context(), "us/game") == nil {
				t.Error("a delete or an erase succeeded")
			}
		})
	}
}

// A fakeProvider gives whatever retrieve does.
type fakeProvider struct {
	credentials.Provider
	retrieve func(context.Context) (credentials.Value, error)
}

func (p fakeProvider) RetrieveWithCredContext(cc *credentials.CredContext) (credentials.Value, error) {
	return p.retrieve(cc.Context)
}

func TestMissingCredentialsAreTheErrorAndNothingIsSentUnsigned(t *testing.T) {
	addr := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if !strings.Contains(r.Header.Get("Authorization"), s3test.AccessKey) {
			t.Error("a request was not signed")
		}
		s3Error(w, http.StatusNotFound, minio.NoSuchKey)
	})
	role := &fakeProvider{Provider: testKeys}
	s := openAt(t, addr, s3test.URL(addr, ""), &credentialChain{timeout: time.Minute, sources: []credentialSource{
		{"variables", &credentials.Static{}}, {"role", role},
	}})

	role.retrieve = func(context.Context) (credentials.Value, error) {
		return credentials.Value{}, errors.New("token expired")
	}
	wantProbeError(t, s, "no credentials", "variables: not set", "role: token expired")

	role.retrieve = func(context.Context) (credentials.Value, error) { return testKeys.Value, nil }
	if _, err := s.Get(t.Context(), "us/game/a.0", 1); !errors.Is(err, ErrMissing) {
		t.Errorf("once the role answers, a get gave %v", err)
	}
}

func TestASourceOfCredentialsThatIgnoresItsContextCannotHangACall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var calls atomic.Int32
		release := make(chan struct{})
		chain := &credentialChain{timeout: credentialsTimeout, sources: []credentialSource{
			{"profile", fakeProvider{testKeys, func(context.Context) (credentials.Value, error) {
				calls.Add(1)
				<-release
				return testKeys.Value, nil
			}}},
		}}
		for range 2 {
			began := time.Now()
			_, err := chain.Retrieve()
			if took := time.Since(began); err == nil || !strings.Contains(err.Error(), "profile: context deadline exceeded") || took != credentialsTimeout {
				t.Errorf("got %v after %v", err, took)
			}
		}
		if calls.Load() != 1 {
			t.Errorf("the source was started %d times while it hung", calls.Load())
		}
		close(release)
		if value, err := chain.Retrieve(); err != nil || value.AccessKeyID != s3test.AccessKey {
			t.Errorf("once the source answers, got %v", err)
		}
	})
}
