package client_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	"github.com/boonbane/boonbane/client"
	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/testkit/badnet"
	"github.com/boonbane/boonbane/internal/testkit/process"
	"github.com/boonbane/boonbane/internal/testkit/randomgame"
	"github.com/boonbane/boonbane/internal/testkit/servertest"
)

func TestTheLiveCopyEqualsTheSessionInBothViews(t *testing.T) {
	f := start(t, "--seat-calls-per-second", "100000")
	var prepared, unprepared, removed, settings int
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			generator := randomgame.New(seed, randomgame.Options{Undo: true})
			now := must(f.owner.CreateSession(t.Context(), &apiv1.CreateSessionRequest{Session: generator.Session()})).GetSession()
			f := fixture{t, f.server, f.owner, now.GetId()}
			spectator := f.owner.WithToken(f.seat(apiv1.Role_ROLE_SPECTATOR).GetToken())
			directors, players := f.watch(f.owner, nil), f.watch(spectator, nil)
			check := func() *gamev1.Change {
				now = f.read(f.owner)
				director, player := directors.next(), players.next()
				wantSame(t, "the director's copy", director.Session, now)
				wantSame(t, "the players' copy", player.Session, f.read(spectator))
				// An update is the caller's to modify.
				for _, c := range append(player.Session.GetCharacters(), player.Change.GetCharacters()...) {
					proto.Reset(c)
				}
				return director.Change
			}
			check()
			play := func(command *gamev1.Command) {
				if _, err := servertest.Submit(t.Context(), f.owner, f.session, "", command); err != nil {
					return
				}
				change := check()
				prepared += len(change.GetPrepared())
				unprepared += len(change.GetRemovedPreparedIds())
				removed += len(change.GetRemovedCharacterIds())
				settings += change.GetSettings().SizeVT()
			}
			for range 120 {
				play(generator.Command(now))
			}
			// Random play seldom deletes anything.
			for _, entry := range now.GetPrepared() {
				play(&gamev1.Command{Verb: &gamev1.Command_DeletePrepared{DeletePrepared: &gamev1.DeletePrepared{PreparedId: entry.GetId()}}})
			}
			for _, c := range now.GetCharacters() {
				play(&gamev1.Command{Verb: &gamev1.Command_DeleteCharacter{DeleteCharacter: &gamev1.DeleteCharacter{CharacterId: c.GetId()}}})
			}
			must(f.owner.RevealDice(t.Context(), &apiv1.RevealDiceRequest{SessionId: f.session}))
			check()
		})
	}
	if min(prepared, unprepared, removed, settings) == 0 {
		t.Errorf("the games miss a kind of change: %d prepared, %d unprepared, %d removed, %d settings", prepared, unprepared, removed, settings)
	}
}

func TestAWatchResumesAfterARestart(t *testing.T) {
	f := start(t)
	var connected []bool
	w := f.watch(f.dial(f.server.GRPCAddr, client.Config{}), &client.WatchOptions{
		OnConnection: func(err error) { connected = append(connected, err == nil) },
	})
	w.next()
	for i, stop := range []func(){f.server.Kill, func() { f.server.Terminate() }} {
		stop()
		f.server.Restart()
		f.narrate()
		connected = nil
		update := w.next()
		want(t, "the change's revision", update.Change.GetRevision(), int32(2+i))
		wantSame(t, "the copy", update.Session, f.read(f.owner))
		want(t, "it went down and came up", len(connected) > 1 && !connected[0] && connected[len(connected)-1], true)
	}
}

func TestAWatchReplacesASilentStream(t *testing.T) {
	f := start(t)
	proxy := badnet.Start(t, f.server.GRPCAddr)
	heal := func() {}
	var causes []string
	w := f.watch(f.dial(proxy.Addr, client.Config{}), &client.WatchOptions{Timeout: time.Second, OnConnection: func(err error) {
		if err != nil {
			causes = append(causes, err.Error())
			heal()
		}
	}})
	w.next()
	causes, heal = nil, sync.OnceFunc(proxy.DropReplies())
	f.narrate()
	want(t, "the change's revision", w.next().Change.GetRevision(), 2)
	want(t, "the cause", causes[0], "boonbane: Unavailable: The server has sent nothing for too long.")
}

// A lossyStream drops the change of revision 2.
type lossyStream struct{ grpc.ClientStream }

func (s lossyStream) RecvMsg(message any) error {
	err := s.ClientStream.RecvMsg(message)
	if err == nil && message.(*apiv1.WatchSessionResponse).GetChange().GetRevision() == 2 {
		return s.ClientStream.RecvMsg(message)
	}
	return err
}

func TestAWatchStartsAfreshAfterAGap(t *testing.T) {
	f := start(t)
	w := f.watch(f.dial(f.server.GRPCAddr, client.Config{DialOptions: []grpc.DialOption{grpc.WithStreamInterceptor(
		func(ctx context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn, name string, open grpc.Streamer, options ...grpc.CallOption) (grpc.ClientStream, error) {
			stream, err := open(ctx, desc, conn, name, options...)
			return lossyStream{stream}, err
		})}}), nil)
	w.next()
	f.narrate()
	f.narrate()
	update := w.next()
	want(t, "the change", update.Change, nil)
	wantSame(t, "the copy", update.Session, f.read(f.owner))
}

func TestAWatchFollowsItsSeat(t *testing.T) {
	f := start(t)
	revoke := func(seat *apiv1.CreateSeatResponse) {
		must(f.owner.DeleteSeat(t.Context(), &apiv1.DeleteSeatRequest{SessionId: f.session, SeatId: seat.GetSeat().GetId()}))
	}

	t.Run("a revoked token ends it", func(t *testing.T) {
		seat := f.seat(apiv1.Role_ROLE_SPECTATOR)
		w := f.watch(f.owner.WithToken(seat.GetToken()), nil)
		w.next()
		revoke(seat)
		wantReason(t, w.end(), apiv1.ErrorReason_UNAUTHENTICATED)
	})
	t.Run("a token is renewed each time that it is revoked", func(t *testing.T) {
		seat := f.seat(apiv1.Role_ROLE_SPECTATOR)
		w := f.watch(f.owner.WithTokenSource(func(_ context.Context, rejected string) (string, error) {
			if rejected == seat.GetToken() {
				seat = f.seat(apiv1.Role_ROLE_SPECTATOR)
			}
			return seat.GetToken(), nil
		}), nil)
		revision := w.next().Session.GetRevision()
		for range 2 {
			revoke(seat)
			f.narrate()
			revision++
			want(t, "the change's revision", w.next().Change.GetRevision(), revision)
		}
	})
	t.Run("a new role replaces the copy", func(t *testing.T) {
		f.narrate() // so that only a director has an undo revision
		seat := f.seat(apiv1.Role_ROLE_SPECTATOR)
		w := f.watch(f.owner.WithToken(seat.GetToken()), nil)
		w.next()
		must(f.owner.UpdateSeat(t.Context(), &apiv1.UpdateSeatRequest{
			SessionId: f.session, SeatId: seat.GetSeat().GetId(),
			Seat: &apiv1.Seat{Role: apiv1.Role_ROLE_DIRECTOR}, UpdateMask: &fieldmaskpb.FieldMask{Paths: []string{"role"}},
		}))
		wantSame(t, "the copy", w.next().Session, f.read(f.owner))
	})
}

func TestAWatchEnds(t *testing.T) {
	f := start(t)

	t.Run("with its context", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		var last error
		for _, last = range f.owner.Watch(ctx, f.session, nil) {
			cancel()
		}
		want(t, "it is context.Canceled", errors.Is(last, context.Canceled), true)
	})
	t.Run("with its loop, which frees the seat's stream", func(t *testing.T) {
		spectator := f.owner.WithToken(f.seat(apiv1.Role_ROLE_SPECTATOR).GetToken())
		ctx, cancel := context.WithTimeout(t.Context(), process.Patience)
		defer cancel()
		for range 30 { // a seat may have 20 open
			for _, err := range spectator.Watch(ctx, f.session, nil) {
				want(t, "the error", err, nil)
				break
			}
		}
	})
	t.Run("with its session", func(t *testing.T) {
		w := f.watch(f.owner, nil)
		w.next()
		must(f.owner.DeleteSession(t.Context(), &apiv1.DeleteSessionRequest{SessionId: f.session}))
		wantReason(t, w.end(), apiv1.ErrorReason_SESSION_NOT_FOUND)
	})
}
