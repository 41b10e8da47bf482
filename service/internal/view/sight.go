package view

import (
	"slices"

	"github.com/boonbane/boonbane/engine"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
)

// SightOf returns the value for Entry.Sight: what [Reader.Change] needs, besides the entry's Before
// and After, to filter it for players. old is the state before the step. Most steps need nothing, and
// get nil.
func SightOf(old *gamev1.State, step *engine.Step) *storagev1.Sight {
	affected := affectedParts(step)
	before := unseenIDs(old, step.Before, affected)
	after := unseenIDs(step.State, step.After, affected)
	sight := &storagev1.Sight{
		UnseenBefore: before, UnseenAfter: after, Affected: affected,
		WithheldEvents: withheldEvents(old, step.Steps), Veiled: concealedRefs(step),
	}
	if sight.SizeVT() == 0 {
		return nil
	}
	return sight
}

// A Challenge is a character or an obstacle.
type Challenge interface {
	GetId() string
	GetName() string
	GetHidden() bool
	GetDifficulty() gamev1.Die
}

// Find returns the character or obstacle with an id, hidden or not.
func Find(state *gamev1.State, id string) (Challenge, bool) {
	if character, ok := engine.CharacterOf(state, id); ok {
		return character, true
	}
	for _, obstacle := range state.GetScene().GetObstacles() {
		if obstacle.GetId() == id {
			return obstacle, true
		}
	}
	return nil, false
}

func isShown(state *gamev1.State, id string) bool {
	challenge, ok := Find(state, id)
	return ok && !challenge.GetHidden()
}

// unseenIDs returns, sorted, the ids that the parts name and that are not shown.
func unseenIDs(state *gamev1.State, groups ...*gamev1.State) []string {
	var unseen []string
	note := func(ids []string) {
		for _, id := range ids {
			if !isShown(state, id) {
				unseen = append(unseen, id)
			}
		}
	}
	for _, parts := range groups {
		note(namedByScene(parts.GetScene()))
		for _, character := range parts.GetCharacters() {
			note(namedByCharacter(character))
		}
	}
	slices.Sort(unseen)
	return slices.Compact(unseen)
}

// affectedParts returns the parts that a step left alone, but that look different
// to players because they name something that it hid or revealed.
func affectedParts(step *engine.Step) *gamev1.State {
	before, after := shownIDs(step.Before), shownIDs(step.After)
	if slices.Equal(before, after) {
		return nil
	}
	flipped := map[string]bool{}
	for _, id := range slices.Concat(before, after) {
		flipped[id] = !flipped[id]
	}
	namesFlipped := func(ids []string) bool {
		return slices.ContainsFunc(ids, func(id string) bool { return flipped[id] })
	}

	affected := &gamev1.State{}
	if scene := step.State.GetScene(); step.After.GetScene() == nil && namesFlipped(namedByScene(scene)) {
		affected.Scene = scene
	}
	for _, state := range step.State.GetCharacters() {
		_, touched := engine.CharacterOf(step.After, state.GetCharacter().GetId())
		if !touched && namesFlipped(namedByCharacter(state)) {
			affected.Characters = append(affected.Characters, &gamev1.CharacterState{Character: state.GetCharacter()})
		}
	}
	if affected.Scene == nil && affected.Characters == nil {
		return nil
	}
	return affected
}

func shownIDs(parts *gamev1.State) []string {
	var ids []string
	for _, state := range parts.GetCharacters() {
		if character := state.GetCharacter(); !character.GetHidden() {
			ids = append(ids, character.GetId())
		}
	}
	for _, obstacle := range parts.GetScene().GetObstacles() {
		if !obstacle.GetHidden() {
			ids = append(ids, obstacle.GetId())
		}
	}
	return ids
}

func namedByScene(scene *gamev1.Scene) []string {
	ids := slices.Clip(scene.GetTurnOrder())
	for _, event := range scene.GetWorldEvents() {
		if event.GetFired() {
			ids = append(ids, event.GetCharacterIds()...)
		}
	}
	return ids
}

func namedByCharacter(state *gamev1.CharacterState) []string {
	play := state.GetCharacter().GetPlay()
	ids := slices.Clip(play.GetCalledRoll().GetTargetIds())
	if attacker := play.GetDefence().GetAttackerId(); attacker != "" {
		ids = append(ids, attacker)
	}
	for _, assist := range slices.Concat(play.GetAssists(), play.GetDefence().GetAssists()) {
		ids = append(ids, assist.GetHelperId())
	}
	return ids
}
