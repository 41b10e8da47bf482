package service_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/status"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/store"
)

// countUntilRateLimited counts the calls that succeed before one is rate-limited.
func countUntilRateLimited(t *testing.T, call func() error) (passed int) {
	t.Helper()
	for ; passed < 1000; passed++ {
		if err := call(); err != nil {
			wantReason(t, err, "RATE_LIMITED")
			break
		}
	}
	return passed
}

func TestASeatsRateLimitCountsTheCostOfEachCall(t *testing.T) {
	withSmallServer(t, func(t *testing.T, s smallServer) {
		s.createLarge()
		conn := s.dial()
		get := func(id string) func(context.Context) error {
			return func(ctx context.Context) error {
				_, err := apiv1.NewSessionServiceClient(conn).GetSession(ctx, &apiv1.GetSessionRequest{SessionId: id})
				return err
			}
		}
		evaluate := func(characters, rounds int) func(context.Context) error {
			request := &apiv1.EvaluateRequest{Session: &gamev1.Session{}, Commands: slices.Repeat([]*gamev1.Command{
				{Verb: &gamev1.Command_AdvanceRound{AdvanceRound: &gamev1.AdvanceRound{To: gamev1.AdvanceTo_ADVANCE_TO_ROUND}}},
			}, rounds)}
			for range characters {
				request.Session.Characters = append(request.Session.Characters, &gamev1.Character{Name: "Ida"})
			}
			return func(ctx context.Context) error {
				_, err := apiv1.NewEngineServiceClient(conn).Evaluate(ctx, request)
				return err
			}
		}
		batch := func(id, character string, commands int) func(context.Context) error {
			award := &gamev1.Command{Verb: &gamev1.Command_AwardGrit{AwardGrit: &gamev1.AwardGrit{CharacterId: character, Reason: gamev1.GritReason_GRIT_REASON_INSPIRATION}}}
			request := &apiv1.BatchRequest{SessionId: id, Command: &gamev1.Batch{Commands: slices.Repeat([]*gamev1.Command{award}, commands)}}
			return func(ctx context.Context) error {
				_, err := apiv1.NewRulesServiceClient(conn).Batch(ctx, request)
				return err
			}
		}
		options := func(ctx context.Context) error {
			_, err := apiv1.NewRulesServiceClient(conn).ListOptions(ctx, &apiv1.ListOptionsRequest{SessionId: "ford", CharacterId: "ida"})
			return err
		}
		watch := func(ctx context.Context) error {
			ctx, cancel := context.WithCancel(ctx)
			defer synctest.Wait()
			defer cancel()
			stream, err := apiv1.NewSessionServiceClient(conn).WatchSession(ctx, &apiv1.WatchSessionRequest{SessionId: "large"})
			must(t, err)
			_, err = stream.Recv()
			return err
		}
		for _, c := range []struct {
			what, key, session string
			call               func(context.Context) error
			want               int
		}{
			{"an ordinary read", fordKey, "ford", get("ford"), 100},
			{"an ordinary evaluate", fordKey, "ford", evaluate(6, 10), 100},
			{"a long evaluate", fordKey, "ford", evaluate(500, 100), 1},
			{"a large read", flooderKey, "large", get("large"), 8},
			{"a watch that begins with a large session", flooderKey, "large", watch, 8},
			{"an ordinary list of options", fordKey, "ford", options, 100},
			{"an ordinary batch", fordKey, "ford", batch("ford", "ida", 3), 100},
			{"a long batch among many characters", flooderKey, "large", batch("large", "c0", 100), 5},
		} {
			ctx := withToken(t.Context(), s.as(c.key, "POST", "/v1/sessions/"+c.session+"/seats", `{"role": "director"}`).ok().at("token"))
			if got := countUntilRateLimited(t, func() error { return c.call(ctx) }); got != c.want {
				t.Errorf("%s passed %d times in a burst, want %d", c.what, got, c.want)
			}
		}

		token := s.spectatorOf(flooderKey, "/v1/sessions/large")
		for range 4 { // half as many as a director, since the players' view is a copy
			s.as(token, "GET", "/v1/sessions/large", "").ok()
		}
		s.as(token, "GET", "/v1/sessions/large", "").refused(429, "RATE_LIMITED")
		time.Sleep(time.Second)
		s.as(token, "GET", "/v1/sessions/large", "").ok()
	})
}

func TestForgedTokensAreThrottledApartFromTheRealSeat(t *testing.T) {
	withSmallServer(t, func(t *testing.T, s smallServer) {
		token, sessions := s.spectatorOf(fordKey, atFord), apiv1.NewSessionServiceClient(s.dial())
		read := func(token string) error {
			_, err := sessions.GetSession(withToken(t.Context(), token), &apiv1.GetSessionRequest{SessionId: "ford"})
			return err
		}
		before, reasons := s.store.checks.Load(), make(chan string, 1600)
		for i := range cap(reasons) {
			go func() { reasons <- string(fault.ReasonOf(status.Convert(read(fmt.Sprint(token, i))))) }()
			synctest.Wait()
		}
		if reads := s.store.checks.Load() - before; reads != 1000 {
			t.Errorf("forged tokens read the store %d times at once, want 1000", reads)
		}

		before = s.store.checks.Load()
		got := countUntilRateLimited(t, func() error { return read(token) })
		if reads := s.store.checks.Load() - before; got != 100 || reads != 100 {
			t.Errorf("the real seat made %d calls and %d reads of the store, want 100 of each", got, reads)
		}
		counts := map[string]int{}
		for range cap(reasons) {
			counts[<-reasons]++
		}
		if counts["UNAUTHENTICATED"] != 1501 || counts["OVERLOADED"] != 99 {
			t.Errorf("they were told %v", counts)
		}
	})
}

func TestWatchersOfALargeSessionShareOneLoadAndThenFollowItsLog(t *testing.T) {
	withSmallServer(t, func(t *testing.T, first smallServer) {
		const award = `{"characterId": "c0", "reason": "GRIT_REASON_INSPIRATION"}`
		cursor := first.createLarge()
		first.as(flooderKey, "POST", "/v1/sessions/large:awardGrit", award).ok()

		fresh := newSmallServer(t, sharedStore{first.store.Store})
		sessions := apiv1.NewSessionServiceClient(fresh.dial())
		streams := make([]grpc.ServerStreamingClient[apiv1.WatchSessionResponse], 100)
		for i := range streams {
			var err error
			streams[i], err = sessions.WatchSession(withToken(t.Context(), flooderKey), &apiv1.WatchSessionRequest{SessionId: "large", Cursor: cursor})
			must(t, err)
		}
		allGet := func(revision int32, mostBytes int64) {
			t.Helper()
			for _, stream := range streams {
				if message, err := stream.Recv(); message.GetChange().GetRevision() != revision {
					t.Fatalf("got %.100s, %v, want revision %d", message, err, revision)
				}
			}
			if read := fresh.store.bytesRead.Swap(0); read > mostBytes {
				t.Errorf("revision %d took %d bytes from the store, want at most %d", revision, read, mostBytes)
			}
			if got, want := fresh.as(flooderKey, "GET", "/v1/sessions/large", "").text, first.as(flooderKey, "GET", "/v1/sessions/large", "").text; got != want {
				t.Errorf("the replicas differ at revision %d", revision)
			}
		}
		allGet(2, 3<<20) // the session, and the entry at the cursor, which has it twice
		first.as(flooderKey, "POST", "/v1/sessions/large:awardGrit", award).ok()
		allGet(3, 100<<10)
		first.as(flooderKey, "DELETE", "/v1/sessions/large/characters/c1", "").ok()
		allGet(4, 100<<10)

		// A new seat and a new dice secret are not in the log, and must still reach the other replica.
		token := first.spectatorOf(flooderKey, "/v1/sessions/large")
		first.as(flooderKey, "POST", "/v1/sessions/large:awardGrit", award).ok()
		allGet(5, 3<<20)
		fresh.as(token, "GET", "/v1/me", "").ok()
		commitment := first.as(flooderKey, "POST", "/v1/sessions/large:revealDice", "").ok().at("change.events.0.diceRevealed.nextCommitment")
		allGet(6, 3<<20)
		fresh.as(flooderKey, "POST", "/v1/sessions/large:revealDice", "").ok().has("change.events.0.diceRevealed.commitment", commitment)
	})
}

// A sharedStore ignores Close, since another server owns it.
type sharedStore struct{ store.Store }

func (sharedStore) Close() error { return nil }

func TestASeatsExportIsSlowedToItsRate(t *testing.T) {
	withSmallServer(t, func(t *testing.T, s smallServer) {
		s.createLarge()
		token := s.as(flooderKey, "POST", "/v1/sessions/large/seats", `{"role": "director"}`).ok().at("token")
		took := func(token string) time.Duration {
			began := time.Now()
			for range 2 {
				s.as(token, "GET", "/v1/sessions/large:export", "").ok()
			}
			return time.Since(began)
		}
		// The fake clock advances only while every goroutine is blocked, so this measures throttling alone.
		if key, seat := took(flooderKey), took(token); key > 50*time.Millisecond || seat < 500*time.Millisecond {
			t.Errorf("two exports took a key %v, and a seat %v", key, seat)
		}
		s.as(token, "GET", "/v1/me", "").ok()
	})
}
