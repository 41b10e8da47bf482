package permit

import (
	"github.com/boonbane/boonbane/engine"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/locale"
	"github.com/boonbane/boonbane/service/internal/access"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/view"
)

// This file has the checks that depend on a field's value, which a proto option cannot express.

func mayRest(rest *gamev1.ApplyRest) error {
	if rest != nil && rest.GetKind() != gamev1.RestKind_REST_KIND_MOMENTARY {
		return access.Denied("denied.longRest")
	}
	return nil
}

func mayStateTerms(rules *gamev1.HouseRules, action *gamev1.ResolveAction) error {
	if action != nil && rules.GetDirectorSetsTerms() && !action.GetCalled() {
		return access.Denied("denied.terms")
	}
	return nil
}

// mayAim checks the terms that a player states, against targets that are all shown. A
// called roll states none.
func mayAim(state *gamev1.State, action *gamev1.ResolveAction) error {
	for _, id := range action.GetTargetIds() {
		target, _ := view.Find(state, id)
		character, _ := target.(*gamev1.Character)
		switch {
		case id == action.GetCharacterId() || action.GetStakes().GetOnSuccess() == nil:
		case character.GetAlly():
			return access.Denied("denied.harmAlly")
		case engine.OnPlayersSide(character):
			return access.Denied("denied.harmPlayer")
		}
		if stated := action.GetDifficulty(); stated != gamev1.Die_DIE_UNSPECIFIED && stated < target.GetDifficulty() {
			return access.Denied("denied.belowRating", nameOf("target", target), dieFact("difficulty", target.GetDifficulty()))
		}
	}
	return nil
}

// mayIgnoreCall refuses a roll on the player's own terms while a call could be answered (B11).
func mayIgnoreCall(state *gamev1.State, action *gamev1.ResolveAction) error {
	if action == nil || action.GetCalled() || !engine.CanAnswerCall(state, action.GetCharacterId()) {
		return nil
	}
	actor, _ := engine.CharacterOf(state, action.GetCharacterId())
	return fault.Refuse(fault.RollCalled, "refusal.rollCalled", nameOf("character", actor))
}

// mayGiveTo checks the receiver of a gift, who is known to be visible (Q3).
func mayGiveTo(state *gamev1.State, gift *gamev1.GiveResource) error {
	if receiver, ok := engine.CharacterOf(state, gift.GetToCharacterId()); ok && !engine.OnPlayersSide(receiver) {
		return access.Denied("denied.gift", nameOf("receiver", receiver))
	}
	return nil
}

func mayAssist(state *gamev1.State, assist *gamev1.AssistAction) error {
	if assist == nil {
		return nil
	}
	actor, _ := engine.CharacterOf(state, assist.GetActorId())
	if least := actor.GetPlay().GetDefence().GetDifficulty(); assist.GetDefence() && assist.GetDifficulty() < least {
		return access.Denied("denied.helpBelowDefence", dieFact("difficulty", least))
	}
	// A defence's terms are the director's at any table.
	if assist.GetDefence() || !state.GetSettings().GetHouseRules().GetDirectorSetsTerms() {
		return nil
	}
	// Help never reaches an out-of-turn roll, so it would go to one not yet called.
	call := actor.GetPlay().GetCalledRoll()
	if call == nil || call.GetOutOfTurn() {
		return access.Denied("denied.helpWithoutCall")
	}
	if assist.GetDifficulty() < difficultyOf(state, call) {
		return access.Denied("denied.helpBelowCall")
	}
	return nil
}

// difficultyOf is the one stated, or else the targets' highest (A5).
func difficultyOf(state *gamev1.State, call *gamev1.CalledRoll) gamev1.Die {
	difficulty := call.GetDifficulty()
	if difficulty != gamev1.Die_DIE_UNSPECIFIED {
		return difficulty
	}
	for _, id := range call.GetTargetIds() {
		if target, ok := view.Find(state, id); ok {
			difficulty = max(difficulty, target.GetDifficulty())
		}
	}
	return difficulty
}

func dieFact(key string, die gamev1.Die) fact.Fact {
	return fact.Term(key, die.String(), locale.New("term.die", locale.Number("sides", die)))
}
