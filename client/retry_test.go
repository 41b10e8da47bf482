package client_test

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/boonbane/boonbane/client"
	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	"github.com/boonbane/boonbane/internal/testkit/badnet"
	"github.com/boonbane/boonbane/internal/testkit/process"
)

const noReason = apiv1.ErrorReason_ERROR_REASON_UNSPECIFIED

// loseReply runs send, and breaks its connection through proxy once the server has applied the call
// and before the reply arrives. It returns send's error.
func loseReply(t *testing.T, proxy *badnet.Proxy, applied func() bool, send func() error) error {
	t.Helper()
	heal := proxy.DropReplies()
	done := make(chan error, 1)
	go func() { done <- send() }()
	process.Await(t, "the server to apply the call", applied)
	heal()
	return <-done
}

func TestALostReply(t *testing.T) {
	f := start(t)
	proxy := badnet.Start(t, f.server.GRPCAddr)
	connected := func(config client.Config) (*client.Client, func() int32) {
		c, attempts := f.observed(proxy.Addr, config, nil)
		f.read(c)
		attempts.Store(0)
		return c, attempts.Load
	}
	advanced := func() func() bool {
		was := f.read(f.owner).GetRevision()
		return func() bool { return f.read(f.owner).GetRevision() > was }
	}

	t.Run("a command is resent and applied once", func(t *testing.T) {
		c, attempts := connected(client.Config{})
		request := f.narration("Thunder.")
		var response *apiv1.NarrateResponse
		err := loseReply(t, proxy, advanced(), func() (err error) {
			response, err = c.Narrate(t.Context(), request)
			return err
		})
		want(t, "the error", err, nil)
		want(t, "it was resent", attempts() > 1, true)
		want(t, "its revision", response.GetChange().GetRevision(), 2)
		want(t, "the session's revision", f.read(f.owner).GetRevision(), 2)
		wantSame(t, "the caller's request", request, f.narration("Thunder."))
		want(t, "the revision of the same request in a new call", must(c.Narrate(t.Context(), request)).GetChange().GetRevision(), 3)
	})

	t.Run("a command that is not retried can be resent by its id", func(t *testing.T) {
		c, _ := connected(client.Config{RetryFor: -1})
		request := f.narration("Hail.")
		failure := errorWithReason(t, loseReply(t, proxy, advanced(), func() error {
			_, err := c.Narrate(t.Context(), request)
			return err
		}), noReason)
		want(t, "MayHaveApplied", failure.MayHaveApplied, true)
		revision := f.read(f.owner).GetRevision()
		request.RequestId = failure.RequestID
		want(t, "its revision", must(f.owner.Narrate(t.Context(), request)).GetChange().GetRevision(), revision)
	})

	t.Run("a refusal of the retry does not hide the first attempt", func(t *testing.T) {
		c, _ := connected(client.Config{})
		seat, applied := f.seat(apiv1.Role_ROLE_DIRECTOR), advanced()
		err := loseReply(t, proxy, func() bool {
			return applied() && must(f.owner.DeleteSeat(t.Context(), &apiv1.DeleteSeatRequest{SessionId: f.session, SeatId: seat.GetSeat().GetId()})) != nil
		}, func() error {
			_, err := c.WithToken(seat.GetToken()).Narrate(t.Context(), f.narration("Fog."))
			return err
		})
		want(t, "MayHaveApplied", errorWithReason(t, err, apiv1.ErrorReason_UNAUTHENTICATED).MayHaveApplied, true)
	})

	t.Run("a write with no request id is not resent", func(t *testing.T) {
		c, attempts := connected(client.Config{})
		admin := f.owner.WithToken(adminKey)
		tenant := must(admin.CreateTenant(t.Context(), &apiv1.CreateTenantRequest{Tenant: &apiv1.Tenant{Name: "Guild"}})).GetTenant().GetId()
		err := loseReply(t, proxy, func() bool {
			return len(must(admin.ListKeys(t.Context(), &apiv1.ListKeysRequest{TenantId: tenant})).GetKeys()) > 0
		}, func() error {
			_, err := c.WithToken(adminKey).CreateKey(t.Context(), &apiv1.CreateKeyRequest{TenantId: tenant, Key: &apiv1.Key{}})
			return err
		})
		want(t, "MayHaveApplied", errorWithReason(t, err, noReason).MayHaveApplied, true)
		want(t, "attempts", attempts(), 1)
	})

	t.Run("an idempotent write is resent", func(t *testing.T) {
		c, attempts := connected(client.Config{})
		must(f.owner.CreateSeat(t.Context(), &apiv1.CreateSeatRequest{SessionId: f.session, Seat: &apiv1.Seat{Role: apiv1.Role_ROLE_SPECTATOR, UserId: "noor"}}))
		err := loseReply(t, proxy, func() bool {
			return len(must(f.owner.ListSessions(t.Context(), &apiv1.ListSessionsRequest{UserId: "noor"})).GetSessions()) == 0
		}, func() error {
			_, err := c.DeleteUser(t.Context(), &apiv1.DeleteUserRequest{UserId: "noor"})
			return err
		})
		want(t, "the error", err, nil)
		want(t, "it was resent", attempts() > 1, true)
	})

	t.Run("an attempt that gets no reply times out", func(t *testing.T) {
		var heal func()
		c, attempts := f.observed(proxy.Addr, client.Config{AttemptTimeout: 300 * time.Millisecond}, func(err error) {
			if heal != nil && status.Code(err) == codes.DeadlineExceeded {
				heal()
			}
		})
		revision := f.read(c).GetRevision()
		attempts.Store(0)
		heal = sync.OnceFunc(proxy.DropReplies())
		must(c.Narrate(t.Context(), f.narration("Snow.")))
		want(t, "it was resent", attempts.Load() > 1, true)
		want(t, "the session's revision", f.read(f.owner).GetRevision(), revision+1)
	})
}

func TestAWriteThatNeverLeftIsResentAfterARestart(t *testing.T) {
	f := start(t)
	seat := f.seat(apiv1.Role_ROLE_SPECTATOR).GetSeat()
	f.server.Kill()
	restart := sync.OnceFunc(f.server.Restart)
	c, attempts := f.observed(f.server.GRPCAddr, client.Config{}, func(error) { restart() })
	must(c.DeleteSeat(t.Context(), &apiv1.DeleteSeatRequest{SessionId: f.session, SeatId: seat.GetId()}))
	want(t, "it was resent", attempts.Load() > 1, true)
}

func TestRetriesEnd(t *testing.T) {
	f, nowhere := fixture{t: t, session: "any"}, process.FreeAddr(t)

	t.Run("after RetryFor", func(t *testing.T) {
		c, attempts := f.observed(nowhere, client.Config{RetryFor: time.Second}, nil)
		_, err := c.Narrate(t.Context(), f.narration("Rain."))
		want(t, "MayHaveApplied", errorWithReason(t, err, noReason).MayHaveApplied, false)
		want(t, "the code", status.Code(err), codes.Unavailable)
		want(t, "backoff kept the attempts few", attempts.Load() <= 5, true)
	})
	t.Run("with the context", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		c, attempts := f.observed(nowhere, client.Config{}, func(error) { cancel() })
		_, err := c.Narrate(ctx, f.narration("Rain."))
		want(t, "it is context.Canceled", errors.Is(err, context.Canceled), true)
		want(t, "it has the request id", errorWithReason(t, err, noReason).RequestID != "", true)
		want(t, "attempts", attempts.Load(), 1)
	})
	t.Run("with the client", func(t *testing.T) {
		c, attempts := f.observed(nowhere, client.Config{}, nil)
		_ = c.Close()
		_, err := c.Narrate(t.Context(), f.narration("Rain."))
		want(t, "the code", status.Code(err), codes.Canceled)
		want(t, "attempts", attempts.Load(), 1)
	})
}

func TestARateLimitedCallWaitsAsTold(t *testing.T) {
	f := start(t, "--seat-calls-per-second", "1")
	var refused int
	var notBefore time.Time
	c, _ := f.observed(f.server.GRPCAddr, client.Config{}, func(err error) {
		want(t, "the attempt came after the server's delay", time.Now().After(notBefore), true)
		for _, detail := range status.Convert(err).Details() {
			if info, ok := detail.(*errdetails.RetryInfo); ok {
				refused++
				notBefore = time.Now().Add(info.GetRetryDelay().AsDuration())
			}
		}
	})
	c = c.WithToken(f.seat(apiv1.Role_ROLE_SPECTATOR).GetToken())
	for refused == 0 {
		f.read(c)
	}

	ctx, cancel := context.WithTimeout(t.Context(), process.Patience)
	defer cancel()
	impatient := f.dial(f.server.GRPCAddr, client.Config{RetryFor: time.Millisecond}).WithToken(f.seat(apiv1.Role_ROLE_SPECTATOR).GetToken())
	var err error
	for err == nil {
		_, err = impatient.GetSession(ctx, &apiv1.GetSessionRequest{SessionId: f.session})
	}
	want(t, "it has RetryAfter", errorWithReason(t, err, apiv1.ErrorReason_RATE_LIMITED).RetryAfter > 0, true)
}
