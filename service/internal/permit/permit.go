// Package permit decides which moves a player's seat may make. A director may make any that the rules
// allow. It denies each field that the protos do not mark as a player's. A label such as (B11) names a
// rule in docs/rules.md.
package permit

import (
	"cmp"
	"slices"

	"github.com/boonbane/boonbane/engine"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/internal/marks"
	"github.com/boonbane/boonbane/internal/verbs"
	"github.com/boonbane/boonbane/service/internal/access"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/view"
)

// MayApply checks that the caller may make a move in a state. It does not check the moves
// inside a batch: use For.
func MayApply(c access.Caller, state *gamev1.State, move engine.Move) error {
	return For(c)(state, move)
}

// For returns the check that the engine runs on a move, and on each move of a batch in turn.
func For(c access.Caller) engine.Permit {
	made := 0
	return func(state *gamev1.State, move engine.Move) error {
		if c.IsDirector() {
			return nil
		}
		if err := mayPlay(c, state, move); err != nil || move.Command().GetCreateCharacter() == nil {
			return err
		}
		made++
		return mayMake(c, state, made)
	}
}

func mayPlay(c access.Caller, state *gamev1.State, move engine.Move) error {
	u, err := mayRequest(c, state, move)
	if err != nil {
		return err
	}
	if err := mayCommand(c, state, move.Command(), u); err != nil {
		return err
	}
	return cmp.Or(mayAssist(state, move.Command().GetAssistAction()), mayIgnoreCall(state, move.Command().GetResolveAction()))
}

// mayRequest checks that the caller has the right to such a move, whatever the state
// of play and the house rules.
func mayRequest(c access.Caller, state *gamev1.State, move engine.Move) (usage, error) {
	if !c.IsPlayer() {
		return usage{}, c.DeniedByRole()
	}
	if verb, body := verbs.Of(move.Command()); body != nil {
		if err := mayUse(grantedAnywhere, verb.Field); err != nil {
			return usage{}, err
		}
	}
	// Validate first, or a malformed command would be refused for naming no character.
	if err := move.Err(); err != nil || move.Command().GetBatch() != nil {
		return usage{}, err
	}
	u := usageOf(move.Command())
	if len(u.actors) == 0 && move.Command().GetCreateCharacter() == nil && !move.Command().GetNarrate().GetAside() {
		return u, access.Denied("denied.noCharacter")
	}
	for _, id := range u.actors {
		if !slices.Contains(c.Seat.GetCharacterIds(), id) {
			return u, MayActFor(c, state, id)
		}
	}
	return u, cmp.Or(mayUse(grantedAnywhere, u.reserved...), mayRest(move.Command().GetApplyRest()))
}

// mayCommand checks a command against the sheets and the house rules, but not against
// whose turn it is or what has been called for.
func mayCommand(c access.Caller, state *gamev1.State, command *gamev1.Command, u usage) error {
	rules := state.GetSettings().GetHouseRules()
	if err := cmp.Or(mayStateTerms(rules, command.GetResolveAction()), mayUse(grantedBy(rules), u.reserved...)); err != nil {
		return err
	}
	for _, id := range u.actors {
		if err := MayActFor(c, state, id); err != nil {
			return err
		}
	}
	for _, named := range u.named {
		if err := named.checkShown(state); err != nil {
			return err
		}
	}
	return cmp.Or(mayAim(state, command.GetResolveAction()), mayGiveTo(state, command.GetGiveResource()),
		mayCreate(state, command.GetCreateCharacter()), mayEdit(state, command.GetUpdateCharacter()))
}

// MayActFor checks that a character is the caller's to play.
func MayActFor(c access.Caller, state *gamev1.State, id string) error {
	if c.IsDirector() {
		return nil
	}
	character, err := shownCharacter(state, id)
	if err != nil {
		return err
	}
	switch name := nameOf("character", character); {
	case !c.IsPlayer() || !slices.Contains(c.Seat.GetCharacterIds(), id):
		return access.Denied("denied.notYours", name)
	case !engine.OnPlayersSide(character):
		return access.Denied("denied.adversary", name)
	default:
		return nil
	}
}

// checkShown refuses a hidden id and an unknown one alike, so that a player cannot tell them apart.
func (n namedID) checkShown(state *gamev1.State) error {
	if marks.Of(n.field).PlayerUse == gamev1.PlayerUse_PLAYER_USE_SEEN_CHARACTER {
		_, err := shownCharacter(state, n.id)
		return err
	}
	if target, ok := view.Find(state, n.id); !ok || target.GetHidden() {
		return fault.RefuseField(engine.NotFound, n.field.JSONName(), "missing.targetId", fact.Quoted("targetId", n.id))
	}
	return nil
}

func shownCharacter(state *gamev1.State, id string) (*gamev1.Character, error) {
	character, ok := engine.CharacterOf(state, id)
	if !ok || character.GetHidden() {
		return nil, NoCharacter(id)
	}
	return character, nil
}

// NoCharacter returns the refusal for an unknown character. A hidden one gets the same, so that a
// player cannot tell them apart.
func NoCharacter(id string) error {
	return fault.Refuse(engine.NotFound, "missing.character", fact.Quoted("characterId", id))
}

func nameOf(key string, challenge view.Challenge) fact.Fact {
	ref := &gamev1.Ref{Name: challenge.GetName(), Kind: gamev1.RefKind_REF_KIND_ADVERSARY}
	if _, ok := challenge.(*gamev1.Obstacle); ok {
		ref.Kind = gamev1.RefKind_REF_KIND_OBSTACLE
	}
	return fact.Phrase(key, engine.NameOf(ref)).With(key+"Id", challenge.GetId())
}
