package ledger

import (
	"context"
	"slices"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/service/internal/fault"
)

// checkSeen refuses a command that was chosen for a moment of play that has passed.
func (l *Ledger) checkSeen(ctx context.Context, now *Snapshot, seen int32) (err error) {
	movedOn := now.head.GetMovedOn()
	if movedOn == 0 {
		movedOn, err = l.findMove(ctx, now, max(seen, 1))
	}
	if err != nil || movedOn <= max(seen, 1) {
		return err
	}
	return fault.Refuse(fault.PlayMovedOn, "Play has moved on: a turn, phase or scene began or ended at revision %s, after %s. Look again, and choose afresh.",
		fact.Number("revision", movedOn), fact.Number("seenRevision", seen))
}

// movesOn reports whether a step began or ended a turn, a phase or a scene.
func movesOn(before, after *gamev1.State, events []*gamev1.Event) bool {
	was, is := before.GetScene(), after.GetScene()
	return was.GetRound() != is.GetRound() || was.GetPhase() != is.GetPhase() ||
		was.GetActiveCharacterId() != is.GetActiveCharacterId() || was.GetFreePlay() != is.GetFreePlay() ||
		// A new scene, or a batch, can end just where the last one stood.
		slices.ContainsFunc(events, func(event *gamev1.Event) bool {
			return event.GetSceneStarted() != nil || event.GetSceneEnded() != nil || event.GetTurnsBegan() != nil ||
				event.GetPhaseBegan() != nil || event.GetTurnBegan() != nil
		})
}
