package service_test

import (
	"bufio"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	"github.com/boonbane/boonbane/service"
)

const listed = "https://vtt.example"

func TestBothTransportsAskForTheKey(t *testing.T) {
	s := start(t, service.Config{APIKeys: []string{"inn:" + apiKey}})
	s.call("GET", "/v1/me", "").refused(401, "UNAUTHENTICATED").hasHeader("WWW-Authenticate", "Bearer")
	s.call("GET", "/v1/me", "", "Grpc-Metadata-Authorization", "Bearer "+apiKey).refused(401, "UNAUTHENTICATED")
	s.call("GET", "/v1/me", "", "Authorization", "Bearer "+apiKey, "Host", "games.example", "Origin", "https://other.example").ok().
		has("tenant", "inn").hasHeader("Access-Control-Allow-Origin", "").hasHeader("Cache-Control", "no-store")
	for _, path := range []string{"/healthz", "/readyz", "/openapi.json"} {
		s.call("GET", path, "").ok().hasHeader("Content-Type", "application/json")
	}

	sessions := apiv1.NewSessionServiceClient(s.dial(grpc.WithAuthority("games.example")))
	_, err := sessions.GetMe(t.Context(), &apiv1.GetMeRequest{})
	wantReason(t, err, "UNAUTHENTICATED")
	_, err = sessions.GetMe(metadata.AppendToOutgoingContext(t.Context(), "authorization", "Bearer "+apiKey), &apiv1.GetMeRequest{})
	must(t, err)
	if strings.Contains(s.log.String(), apiKey) {
		t.Errorf("the key is in the log: %s", s.log)
	}
}

func TestATokenThatIsNotASCIIIsNotTakenForNoToken(t *testing.T) {
	start(t, service.Config{}).call("GET", "/v1/me", "", "Authorization", "Bearer é").refused(401, "UNAUTHENTICATED")
}

func TestAListedOriginMayCallAndReadErrors(t *testing.T) {
	s := start(t, service.Config{APIKeys: []string{apiKey}, CORSOrigins: []string{" HTTPS://VTT.example:443/"}})
	const headers = "authorization,content-type,idempotency-key,last-event-id"
	preflight := func(origin, method string) *answer {
		return s.call("OPTIONS", atFord, "", "Origin", origin, "Access-Control-Request-Method", method, "Access-Control-Request-Headers", headers)
	}
	for _, method := range []string{"GET", "POST", "PATCH", "DELETE"} {
		got := preflight(listed, method).hasHeader("Access-Control-Allow-Origin", listed).
			hasHeader("Access-Control-Allow-Methods", method).hasHeader("Access-Control-Allow-Headers", headers)
		if got.StatusCode != http.StatusNoContent {
			t.Errorf("a preflight for %s got %d", method, got.StatusCode)
		}
	}
	preflight(listed+".other.example", "GET").hasHeader("Access-Control-Allow-Origin", "")

	s.call("GET", atFord, "", "Origin", listed).refused(401, "UNAUTHENTICATED").
		hasHeader("Access-Control-Allow-Origin", listed).hasHeader("Access-Control-Expose-Headers", "Retry-After, Preference-Applied, Content-Language")
	s.call("GET", "/v1/nothing", "", "Origin", listed).refused(404, "NOT_FOUND").hasHeader("Access-Control-Allow-Origin", listed)
	s.call("GET", "/owlbear/manifest.json", "", "Origin", listed).ok().hasHeader("Access-Control-Allow-Origin", listed)
}

func TestWithAKeyAnOriginMayHaveAWildcard(t *testing.T) {
	s := start(t, service.Config{APIKeys: []string{apiKey}, CORSOrigins: []string{"https://*.vtt.example"}})
	for origin, want := range map[string]string{
		"https://a.b.vtt.example": "https://a.b.vtt.example", "https://vtt.example": "", "https://notvtt.example": "", "http://a.vtt.example": "",
	} {
		s.call("GET", "/healthz", "", "Origin", origin).hasHeader("Access-Control-Allow-Origin", want)
	}
	start(t, service.Config{APIKeys: []string{apiKey}, CORSOrigins: []string{"*"}}).
		call("GET", "/healthz", "", "Origin", listed).hasHeader("Access-Control-Allow-Origin", "*")
}

func TestWithNoKeyOnlyThisMachineIsServed(t *testing.T) {
	s := start(t, service.Config{CORSOrigins: []string{listed}})
	for _, host := range []string{"localhost", "LOCALHOST:80", "127.0.0.2:1", "[::1]:8", "[::1]"} {
		s.call("GET", "/v1/me", "", "Host", host, "Origin", "http://"+host).ok()
	}
	s.call("GET", "/v1/me", "", "Origin", listed).ok()
	for _, host := range []string{"games.example", "127.0.0.1.games.example", "localhost.games.example:80", "0.0.0.0", "192.0.2.1:80"} {
		s.call("POST", "/v1/sessions", "", "Host", host, "X-Forwarded-Host", "localhost").refused(403, "PERMISSION_DENIED", "Host")
		_, err := apiv1.NewSessionServiceClient(s.dial(grpc.WithAuthority(host))).CreateSession(t.Context(), &apiv1.CreateSessionRequest{})
		wantReason(t, err, "PERMISSION_DENIED")
	}
	for _, origin := range []string{"https://other.example", "null", "http://127.0.0.1:1", "https://" + s.HTTPAddr()} {
		s.call("POST", "/v1/sessions", "", "Origin", origin).refused(403, "PERMISSION_DENIED", "--cors-origin")
	}
	s.call("GET", "/v1/sessions", "").ok().has("sessions", "[]")

	start(t, service.Config{}).call("GET", "/v1/me", "", "Origin", listed).refused(403, "PERMISSION_DENIED")
}

func TestABadConfigurationIsRefusedBeforeAnythingIsOpened(t *testing.T) {
	const secret = "hunter2"
	for words, config := range map[string]service.Config{
		"gRPC address :0 is beyond loopback":        {GRPCAddr: ":0"},
		"HTTP address 0.0.0.0:0 is beyond loopback": {HTTPAddr: "0.0.0.0:0"},
		"HTTP address [::]:0 is beyond loopback":    {HTTPAddr: "[::]:0"},
		"must be host:port":                         {HTTPAddr: "8080"},
		"at least 16 characters":                    {APIKeys: []string{"inn:" + secret}},
		"a scheme and a host":                       {CORSOrigins: []string{"vtt.example"}},
		"with no path":                              {CORSOrigins: []string{listed + "/game"}},
		`"*" has a wildcard`:                        {CORSOrigins: []string{listed, "*"}},
		`.example" has a wildcard`:                  {CORSOrigins: []string{"https://*.vtt.example"}},
		"only as its first label":                   {CORSOrigins: []string{"https://*vtt.example"}, APIKeys: []string{apiKey}},
		"needs both":                                {TLSCertFile: "cert.pem"},
		"absent.pem":                                {TLSCertFile: "absent.pem", TLSKeyFile: "absent.pem"},
		"not their contents":                        {TLSCertFile: "cert.pem", TLSKeyFile: "-----BEGIN PRIVATE KEY-----" + secret},
		"npm run build:owlbear":                     {OwlbearDir: "../clients/owlbear"},
		"Redis URL":                                 {RedisURL: "http://:" + secret + "@127.0.0.1:1"},
	} {
		config.GRPCAddr, config.HTTPAddr = cmp.Or(config.GRPCAddr, "127.0.0.1:0"), cmp.Or(config.HTTPAddr, "127.0.0.1:0")
		config.DataFile, config.Logger = filepath.Join(t.TempDir(), "games.db"), slog.New(slog.DiscardHandler)
		_, err := service.Listen(t.Context(), config)
		if err == nil || !strings.Contains(err.Error(), words) || strings.Contains(err.Error(), secret) {
			t.Errorf("got %v, want %q and no secret", err, words)
		}
		if _, err := os.Stat(config.DataFile); !errors.Is(err, os.ErrNotExist) {
			t.Errorf("%s: the data file was made", words)
		}
	}
}

// certificateFiles borrows net/http's test certificate, which is for 127.0.0.1.
func certificateFiles(t *testing.T) (certFile, keyFile string, trusting *tls.Config) {
	lender := httptest.NewTLSServer(nil)
	lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	must(t, err)
	certFile, keyFile = filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")
	must(t, os.WriteFile(certFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}), 0o600))
	must(t, os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	roots := x509.NewCertPool()
	roots.AddCert(lender.Certificate())
	return certFile, keyFile, &tls.Config{RootCAs: roots}
}

func TestTLSOnBothPorts(t *testing.T) {
	certFile, keyFile, trusting := certificateFiles(t)
	s := start(t, service.Config{TLSCertFile: certFile, TLSKeyFile: keyFile})
	s.url = "https://" + s.HTTPAddr()
	s.client.Transport = &http.Transport{TLSClientConfig: trusting.Clone(), ForceAttemptHTTP2: true}

	if got := s.call("POST", "/v1/sessions", ford, "Origin", s.url).ok(); got.ProtoMajor != 2 {
		t.Errorf("got %s, want HTTP/2", got.Proto)
	}
	nextLine(t, bufio.NewReader(s.open("GET", atFord+":watch", nil).Body)).has("result.session.id", "ford")
	s.call("POST", "/v1/sessions:import?sessionId=copy", s.call("GET", atFord+":export", "").text).ok()
	s.call("POST", "/v1/sessions", `{"title": ""}`).blames("title")

	secure := s.dial(grpc.WithTransportCredentials(credentials.NewTLS(trusting)))
	_, err := apiv1.NewSessionServiceClient(secure).GetMe(t.Context(), &apiv1.GetMeRequest{})
	must(t, err)
	if _, err := apiv1.NewSessionServiceClient(s.dial()).GetMe(t.Context(), &apiv1.GetMeRequest{}); err == nil {
		t.Error("a call in plain text was answered")
	}
}
