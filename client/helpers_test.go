package client_test

import (
	"context"
	"errors"
	"iter"
	"sync/atomic"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/boonbane/boonbane/client"
	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/testkit/issuertest"
	"github.com/boonbane/boonbane/internal/testkit/process"
	"github.com/boonbane/boonbane/internal/testkit/servertest"
)

const apiKey, adminKey = "the-tenants-own-key", "the-operators-admin-key"

// A fixture is a real server with one session.
type fixture struct {
	t       *testing.T
	server  *servertest.Server
	owner   *client.Client // calls the server directly, with the API key
	session string
}

func start(t *testing.T, args ...string) fixture {
	t.Helper()
	args = append(args, "--api-key", apiKey, "--admin-key", adminKey, "--allow-outbound", issuertest.Range)
	f := fixture{t: t, server: servertest.Start(t, args...)}
	f.owner = f.dial(f.server.GRPCAddr, client.Config{})
	f.session = must(f.owner.CreateSession(t.Context(), &apiv1.CreateSessionRequest{Session: &gamev1.Session{
		Characters: []*gamev1.Character{{Id: "wren", Name: "Wren"}},
	}})).GetSession().GetId()
	return f
}

// dial returns a client with the API key.
func (f fixture) dial(addr string, config client.Config) *client.Client {
	config.Token = apiKey
	c := must(client.New(addr, config))
	f.t.Cleanup(func() { _ = c.Close() })
	return c
}

// observed returns a client that calls after with the outcome of each unary attempt, and a count of them.
func (f fixture) observed(addr string, config client.Config, after func(error)) (*client.Client, *atomic.Int32) {
	attempts := new(atomic.Int32)
	config.DialOptions = append(config.DialOptions, grpc.WithChainUnaryInterceptor(
		func(ctx context.Context, name string, request, response any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
			err := invoke(ctx, name, request, response, conn, options...)
			attempts.Add(1)
			if after != nil {
				after(err)
			}
			return err
		}))
	return f.dial(addr, config), attempts
}

func (f fixture) narration(text string) *apiv1.NarrateRequest {
	return &apiv1.NarrateRequest{SessionId: f.session, Command: &gamev1.Narrate{Text: text}}
}

func (f fixture) narrate() { must(f.owner.Narrate(f.t.Context(), f.narration("Rain."))) }

// read returns the session in c's view.
func (f fixture) read(c *client.Client) *gamev1.Session {
	return must(c.GetSession(f.t.Context(), &apiv1.GetSessionRequest{SessionId: f.session})).GetSession()
}

func (f fixture) seat(role apiv1.Role) *apiv1.CreateSeatResponse {
	return must(f.owner.CreateSeat(f.t.Context(), &apiv1.CreateSeatRequest{SessionId: f.session, Seat: &apiv1.Seat{Role: role}}))
}

// A watch is a loop over Client.Watch that the test advances.
type watch struct {
	t    *testing.T
	pull func() (client.Update, error, bool)
}

func (f fixture) watch(c *client.Client, options *client.WatchOptions) watch {
	ctx, cancel := context.WithTimeout(f.t.Context(), 2*process.Patience)
	pull, stop := iter.Pull2(c.Watch(ctx, f.session, options))
	f.t.Cleanup(func() { stop(); cancel() })
	return watch{f.t, pull}
}

func (w watch) next() client.Update {
	w.t.Helper()
	update, err, ok := w.pull()
	if err != nil || !ok {
		w.t.Fatalf("the watch ended: %v", err)
	}
	return update
}

// end returns the error that the watch yields next, and checks that it then stops.
func (w watch) end() error {
	w.t.Helper()
	_, err, _ := w.pull()
	if update, _, more := w.pull(); more {
		w.t.Errorf("after %v, the watch yielded %v", err, update)
	}
	return err
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantReason(t *testing.T, err error, want apiv1.ErrorReason) {
	t.Helper()
	_ = errorWithReason(t, err, want)
}

func errorWithReason(t *testing.T, err error, want apiv1.ErrorReason) *client.Error {
	t.Helper()
	failure, ok := errors.AsType[*client.Error](err)
	if !ok || failure.Reason != want {
		t.Fatalf("got %v, want a *client.Error with %s", err, want)
	}
	return failure
}

func wantSame(t *testing.T, what string, got, want proto.Message) {
	t.Helper()
	if !proto.Equal(got, want) {
		t.Fatalf("%s is\n%v\nwant\n%v", what, got, want)
	}
}

func want[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
