package client_test

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/boonbane/boonbane/client"
	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/testkit/issuertest"
)

func TestErrors(t *testing.T) {
	f := start(t)
	c, attempts := f.observed(f.server.GRPCAddr, client.Config{}, nil)
	refused := func(reason apiv1.ErrorReason, err error) *client.Error {
		t.Helper()
		failure := errorWithReason(t, err, reason)
		want(t, "attempts", attempts.Swap(0), 1)
		want(t, "MayHaveApplied", failure.MayHaveApplied, false)
		return failure
	}

	_, err := c.EndTurn(t.Context(), &apiv1.EndTurnRequest{SessionId: f.session, RequestId: "mine", Command: &gamev1.EndTurn{CharacterId: "nobody"}})
	failure := refused(apiv1.ErrorReason_NOT_FOUND, err)
	want(t, "RequestID", failure.RequestID, "mine")
	want(t, "it has metadata", len(failure.Metadata) > 0, true)
	want(t, "the code", status.Code(err), codes.NotFound)
	want(t, "the text", err.Error(), "boonbane: NOT_FOUND: "+failure.Message)

	_, err = c.GetSession(t.Context(), &apiv1.GetSessionRequest{SessionId: "no spaces"})
	want(t, "violations", len(refused(apiv1.ErrorReason_INVALID_REQUEST, err).Violations), 1)

	_, err = c.Narrate(t.Context(), nil)
	_ = refused(apiv1.ErrorReason_INVALID_REQUEST, err)
	_, err = c.Narrate(t.Context(), f.narration("not UTF-8: \xff"))
	_ = refused(apiv1.ErrorReason_INVALID_REQUEST, err)
	_, err = c.WithToken("two\nlines").Narrate(t.Context(), f.narration("Rain."))
	_ = refused(apiv1.ErrorReason_INVALID_REQUEST, err)

	wantReason(t, f.watch(c.WithToken("two\nlines"), nil).end(), apiv1.ErrorReason_INVALID_REQUEST)
	wantReason(t, fixture{t: t, session: "\xff"}.watch(c, nil).end(), apiv1.ErrorReason_INVALID_REQUEST)
}

func TestAStreamHasCredentialsAndTypedErrors(t *testing.T) {
	f := start(t)
	export := func(c *client.Client) (err error) {
		stream := must(c.ExportSession(t.Context(), &apiv1.ExportSessionRequest{SessionId: f.session}))
		for err == nil {
			_, err = stream.Recv()
		}
		return err
	}
	want(t, "the end of an export", export(f.owner), io.EOF)
	wantReason(t, export(f.owner.WithToken("")), apiv1.ErrorReason_UNAUTHENTICATED)
}

func TestCallers(t *testing.T) {
	f, issuer := start(t), issuertest.Start(t)
	admin := f.owner.WithToken(" Bearer " + adminKey + "\n")
	tenant := must(admin.CreateTenant(t.Context(), &apiv1.CreateTenantRequest{Tenant: &apiv1.Tenant{
		Name: "Guild", Guests: true, Quotas: &apiv1.Quotas{MaxSessions: 1},
		Identity: &apiv1.Identity{Issuer: issuer.URL, Audience: issuertest.Audience},
	}})).GetTenant().GetId()
	whoIs := func(ctx context.Context, c *client.Client) (string, error) {
		me, err := c.GetMe(ctx, &apiv1.GetMeRequest{})
		return me.GetUserId(), err
	}
	// source returns a client whose source gives tokens in turn, and what that was told was rejected.
	source := func(tokens ...string) (*client.Client, *[]string) {
		told := new([]string)
		return f.owner.WithTenant(tenant).WithTokenSource(func(_ context.Context, rejected string) (string, error) {
			*told = append(*told, rejected)
			if token := tokens[len(*told)-1]; token != "offline" {
				return token, nil
			}
			return "", io.ErrUnexpectedEOF
		}), told
	}

	t.Run("relayed", func(t *testing.T) {
		key := must(admin.CreateKey(t.Context(), &apiv1.CreateKeyRequest{TenantId: tenant, Key: &apiv1.Key{Relay: true}}))
		noor := f.owner.WithToken(key.GetSecret()).WithUser("nöör+100% real")
		want(t, "another user", must(whoIs(t.Context(), noor.WithUser("dara"))), "dara")
		inherited := metadata.AppendToOutgoingContext(t.Context(), "boonbane-user", "dara", "authorization", "Bearer "+apiKey)
		want(t, "the user", must(whoIs(inherited, noor)), "nöör+100% real")

		_, err := f.owner.WithUser("").Narrate(t.Context(), f.narration("Rain."))
		wantReason(t, err, apiv1.ErrorReason_PERMISSION_DENIED) // and not made with the key's own rights
	})
	t.Run("a rejected token is renewed", func(t *testing.T) {
		c, told := source("stale", "offline", issuer.Token("noor"))
		want(t, "the user", must(whoIs(t.Context(), c)), "noor")
		want(t, "rejected", strings.Join(*told, ","), ",stale,stale")
	})
	t.Run("only once", func(t *testing.T) {
		c, told := source("stale", "revoked")
		_, err := whoIs(t.Context(), c)
		wantReason(t, err, apiv1.ErrorReason_UNAUTHENTICATED)
		want(t, "rejected", strings.Join(*told, ","), ",stale")
	})
	t.Run("signed out", func(t *testing.T) {
		c, _ := source("")
		_, err := whoIs(t.Context(), c)
		wantReason(t, err, apiv1.ErrorReason_UNAUTHENTICATED)
	})
	t.Run("a new guest needs no token", func(t *testing.T) {
		c, told := source("")
		must(c.CreateGuest(t.Context(), &apiv1.CreateGuestRequest{}))
		want(t, "calls of the source", len(*told), 0)
	})
	t.Run("the source's error", func(t *testing.T) {
		c := f.dial(f.server.GRPCAddr, client.Config{RetryFor: -1}).
			WithTokenSource(func(context.Context, string) (string, error) { return "", io.ErrUnexpectedEOF })
		_, err := whoIs(t.Context(), c)
		want(t, "it is wrapped", errors.Is(err, io.ErrUnexpectedEOF), true)
	})
	t.Run("language", func(t *testing.T) {
		var sent []string
		f.read(f.dial(f.server.GRPCAddr, client.Config{DialOptions: []grpc.DialOption{grpc.WithUnaryInterceptor(
			func(ctx context.Context, name string, request, response any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
				md, _ := metadata.FromOutgoingContext(ctx)
				sent = md.Get("boonbane-language")
				return invoke(ctx, name, request, response, conn, options...)
			})}}).WithLanguage("de-CH, fr;q=0.8").WithToken(apiKey))
		want(t, "the metadata", slices.Equal(sent, []string{"de-CH, fr;q=0.8"}), true)
	})
}

func TestOnlyLoopbackIsPlainTextByDefault(t *testing.T) {
	f := start(t)
	_, port, _ := net.SplitHostPort(f.server.GRPCAddr)
	for _, host := range []string{"", "localhost", "dns:///127.0.0.1", "passthrough:///127.0.0.1"} {
		f.read(f.dial(host+":"+port, client.Config{}))
	}

	// Every name leads to the test's own server, which has no TLS.
	dialer := grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "tcp", f.server.GRPCAddr)
	})
	const remote = "passthrough:///rules.invalid:9090"
	config := client.Config{RetryFor: -1, DialOptions: []grpc.DialOption{dialer}}
	if _, err := f.dial(remote, config).GetMe(t.Context(), &apiv1.GetMeRequest{}); err == nil || !strings.Contains(err.Error(), "handshake") {
		t.Errorf("got %v, want a failed TLS handshake", err)
	}
	config.Plaintext = true
	f.read(f.dial(remote, config))
}

func TestNewRefusesMistakes(t *testing.T) {
	for target, config := range map[string]client.Config{
		"":                      {},
		"http://127.0.0.1:8080": {},
		"127.0.0.1:1":           {Plaintext: true, TLS: &tls.Config{}},
		"127.0.0.1:2":           {AttemptTimeout: -1},
	} {
		if _, err := client.New(target, config); err == nil {
			t.Errorf("New(%q, %+v) succeeded", target, config)
		}
	}
}

func TestClientHasEveryRPC(t *testing.T) {
	protoregistry.GlobalFiles.RangeFilesByPackage("boonbane.api.v1", func(file protoreflect.FileDescriptor) bool {
		for i := range file.Services().Len() {
			methods := file.Services().Get(i).Methods()
			for j := range methods.Len() {
				if _, ok := reflect.TypeFor[*client.Client]().MethodByName(string(methods.Get(j).Name())); !ok {
					t.Errorf("Client has no method for %s", methods.Get(j).FullName())
				}
			}
		}
		return true
	})
}

func TestImportsStayLight(t *testing.T) {
	const module = "github.com/boonbane/boonbane/"
	deps := func(pkg string) []string {
		return strings.Fields(string(must(exec.Command("go", "list", "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}", module+pkg).Output())))
	}
	allowed := append(deps("gen/boonbane/api/v1"), module+"client", module+"internal/sleep")
	for _, pkg := range deps("client") {
		if !slices.Contains(allowed, pkg) && !strings.HasPrefix(pkg, "google.golang.org/") {
			t.Errorf("client depends on %s", pkg)
		}
	}
}
