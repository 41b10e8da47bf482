package ledger

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/boonbane/boonbane/engine"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/internal/verbs"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/permit"
	"github.com/boonbane/boonbane/service/internal/waiting"
)

// maxTermsLag is the most entries that checkTerms reads, which it does while the session's other
// commands wait.
const maxTermsLag = 1000

// checkSeen enforces SeenRevision. It refuses a command if a turn, phase or scene has begun or ended
// since that revision, or if the terms of the roll that it makes have changed.
func (l *Log) checkSeen(ctx context.Context, now *Snapshot, request Request) (err error) {
	seen, movedOn := *request.SeenRevision, now.head.GetMovedOn()
	if movedOn == 0 {
		movedOn, err = l.findMove(ctx, now, max(seen, 1))
	}
	if err != nil {
		return err
	}
	if movedOn > max(seen, 1) {
		return fault.Refuse(fault.PlayMovedOn, "stale.turn", fact.Number("revision", movedOn), fact.Number("seenRevision", seen))
	}
	for _, each := range verbs.Each(request.Move.Command()) {
		id := cmp.Or(each.GetResolveAction().GetCharacterId(), each.GetDefend().GetCharacterId())
		// A batch's commands are not authorised yet, and this refusal must not confirm a hidden id.
		if id != "" && permit.MayActFor(request.Caller, now.State, id) == nil {
			return l.checkTerms(ctx, now, seen, id)
		}
	}
	return nil
}

// checkTerms refuses a roll by a character whose call or defence was set, replaced or brought back
// after the revision seen.
func (l *Log) checkTerms(ctx context.Context, now *Snapshot, seen int32, characterID string) error {
	after := max(seen, 1)
	if now.Cursor().Revision-after > maxTermsLag {
		character, _ := engine.CharacterOf(now.State, characterID)
		if play := character.GetPlay(); play.GetCalledRoll() == nil && play.GetDefence() == nil {
			return nil
		}
		return fault.Refuse(fault.PlayMovedOn, "stale.tooOld", fact.Number("seenRevision", seen).With("revision", strconv.Itoa(int(now.Cursor().Revision))))
	}
	call, defence := waiting.Wait{CharacterID: characterID, Reason: waiting.Call}, waiting.Wait{CharacterID: characterID, Reason: waiting.Defence}
	for release := l.reader.Mark(ctx); after < now.Cursor().Revision; release() {
		entries, err := l.Entries(ctx, now, after, maxTermsLag)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if after = entry.GetRevision(); waiting.Sets(entry, call) || waiting.Sets(entry, defence) {
				return fault.Refuse(fault.PlayMovedOn, "stale.terms", fact.Number("revision", after), fact.Number("seenRevision", seen))
			}
		}
	}
	return nil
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
