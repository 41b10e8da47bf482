package faults

import (
	"fmt"
	"testing"

	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/testkit/redistest"
)

// Each case leaves the replica "stale" with a session in its cache that "other" has since changed.
func TestNothingIsDecidedFromAStaleCache(t *testing.T) {
	t.Parallel()
	replicas := startReplicas(t, 2, redistest.Start(t).URL)
	stale, other := replicas[0], replicas[1]

	for id, test := range map[string]func(t *testing.T, id string){
		"read": func(t *testing.T, id string) {
			other.roll(id)
			wantSame(t, "the session", stale.get(id), other.get(id))
		},
		"refusal": func(t *testing.T, id string) {
			_, err := other.CreateCharacter(t.Context(), &apiv1.CreateCharacterRequest{
				SessionId: id, Character: &gamev1.Character{Id: "newcomer", Name: "Newcomer"},
			})
			must(t, err)
			_, err = stale.ResolveAction(t.Context(), newRoll(id, "newcomer"))
			must(t, err)
		},
		"expected-revision": func(t *testing.T, id string) {
			roll := newRoll(id, cast[0])
			roll.ExpectedRevision = new(other.roll(id).GetRevision())
			_, err := stale.ResolveAction(t.Context(), roll)
			must(t, err)
		},
		"deleted-seat": func(t *testing.T, id string) {
			seat, err := stale.CreateSeat(t.Context(), &apiv1.CreateSeatRequest{
				SessionId: id, Seat: &apiv1.Seat{Name: "Director", Role: apiv1.Role_ROLE_DIRECTOR},
			})
			must(t, err)
			_, err = other.DeleteSeat(t.Context(), &apiv1.DeleteSeatRequest{SessionId: id, SeatId: seat.GetSeat().GetId()})
			must(t, err)
			seated := metadata.AppendToOutgoingContext(t.Context(), "authorization", "Bearer "+seat.GetToken())
			_, err = stale.ResolveAction(seated, newRoll(id, cast[0]))
			wantReason(t, err, "UNAUTHENTICATED")
		},
		"same-revision-after-a-delete": func(t *testing.T, id string) {
			stale.roll(id)
			_, err := other.DeleteSession(t.Context(), &apiv1.DeleteSessionRequest{SessionId: id})
			must(t, err)
			created := other.create(id)
			other.roll(id)
			stale.roll(id)
			wantSame(t, "the session", stale.get(id), replay(t, created, other.changes(id)))
		},
		"replay-with-a-map": func(t *testing.T, id string) { // a map's encoding differs each time
			edit := labelling(id, 20, "x")
			first := patiently(t, other.UpdateCharacter, edit)
			for range 5 {
				wantSame(t, "a replay", patiently(t, stale.UpdateCharacter, edit), first)
			}
		},
	} {
		stale.create(id)
		t.Run(id, func(t *testing.T) { test(t, id) })
	}
}

// labelling returns an edit that sets a character's metadata to the given number of entries.
func labelling(id string, entries int, value string) *apiv1.UpdateCharacterRequest {
	labels := map[string]string{}
	for i := range entries {
		labels[fmt.Sprint("label", i)] = value
	}
	return &apiv1.UpdateCharacterRequest{
		SessionId: id, CharacterId: cast[0], RequestId: fmt.Sprintf("%.20s", value),
		Character: &gamev1.Character{Metadata: labels}, UpdateMask: &fieldmaskpb.FieldMask{Paths: []string{"metadata"}},
	}
}

func TestRevisionsRepeatAfterAFailover(t *testing.T) {
	t.Parallel()
	set := redistest.StartSentinel(t, "")
	replicas := startReplicas(t, 3, set.URL, mayLoseData)
	stale, busy, watched := replicas[0], replicas[1], replicas[2]
	created := stale.create("game")
	kept := stale.roll("game")
	w := watch(t, "game", watched)
	set.AwaitReplication()

	set.CutReplication()
	lostRoll := newRoll("game", cast[1])
	lost := patiently(t, stale.ResolveAction, lostRoll).GetChange()
	w.wantCopy(stale.get("game"))
	set.FailOver()

	// The watcher is told though nothing new is played.
	w.wantCopy(applied(t, created, kept))
	if rival := busy.roll("game"); rival.GetRevision() != lost.GetRevision() {
		t.Fatalf("play went on at revision %d, want %d again", rival.GetRevision(), lost.GetRevision())
	}

	// The failover lost the receipt with the write, so the retry is applied again although this
	// replica has it cached.
	if again := patiently(t, stale.ResolveAction, lostRoll).GetChange(); again.GetRevision() != lost.GetRevision()+1 {
		t.Errorf("the retry is at revision %d, want %d", again.GetRevision(), lost.GetRevision()+1)
	}
	truth := replay(t, created, busy.changes("game"))
	wantSame(t, "the session", stale.get("game"), truth)
	w.wantCopy(truth)

	stream, err := watched.WatchSession(t.Context(), &apiv1.WatchSessionRequest{SessionId: "game", Cursor: lost.GetCursor()})
	must(t, err)
	opening, err := stream.Recv()
	must(t, err)
	wantSame(t, "the answer to a lost cursor", opening.GetSession(), truth)
}
