package engine

import (
	"slices"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

// Check validates a whole state that came from outside, with its play, reroll and soak
// state. [Apply] is safe on any state that passes, and gives only such states.
func Check(state *gamev1.State) error {
	if state.SizeVT() > maxSessionBytesInPlay {
		return tooLarge()
	}
	if err := Validate(state); err != nil {
		return err
	}
	// Each stage may rely on those before it.
	for _, stage := range []func(*faults, *gamev1.State){(*faults).structure, (*faults).parts, (*faults).rerolls} {
		var f faults
		stage(&f, state)
		if err := f.err(); err != nil {
			return err
		}
	}
	return nil
}

// structure checks that the required parts are present, and that characters are sorted by id for
// binary search.
func (f *faults) structure(state *gamev1.State) {
	f.invalidIf(state.GetSettings().GetHouseRules() == nil, "settings.houseRules", "is required")
	f.invalidIf(state.GetScene() == nil, "scene", "is required")
	previous := ""
	for i, c := range state.GetCharacters() {
		at := item("characters", i) + ".character."
		f.invalidIf(c.Character.Id <= previous, at+"id", "must be set, unique and in order")
		f.invalidIf(c.Character.Play == nil, at+"play", "is required")
		previous = c.Character.Id
	}
	previous = ""
	for i, entry := range state.GetPrepared().GetEntries() {
		f.invalidIf(entry.GetId() <= previous, item("prepared.entries", i)+".id", "must be set, unique and in order")
		previous = entry.GetId()
	}
}

func (f *faults) parts(state *gamev1.State) {
	scene := state.Scene
	f.scene("scene.", scene, scopeOf(state.Characters, nil))
	f.invalidIf(scene.Round < 1 || scene.Round > maxRound, "scene.round", "is out of range")
	f.invalidIf(scene.Phase == 0 || scene.FreePlay && scene.Phase != actionsPhase, "scene.phase", "is not one that this scene has")
	f.invalidIf(scene.FreePlay && len(scene.TurnOrder) > 0, "scene.turnOrder", "free play has none")
	f.invalidIf(scene.ActiveCharacterId != "" && (scene.Phase != actionsPhase || !slices.Contains(scene.TurnOrder, scene.ActiveCharacterId)),
		"scene.activeCharacterId", "cannot have a turn now")

	for i, c := range state.Characters {
		at, sheet := item("characters", i)+".", c.Character
		f.sheet(at+"character.", sheet)
		f.invalidIf(sheet.Kind == 0, at+"character.kind", "is required")
		f.invalidIf(sheet.MaxStress == 0, at+"character.maxStress", "is required")
		f.invalidIf(sheet.TakenOut != isOut(sheet), at+"character.takenOut", "does not follow from the rest")
		used := slices.Sorted(slices.Values(sheet.Play.ActivitiesUsed))
		f.invalidIf(slices.Contains(used, 0) || len(slices.Compact(used)) != len(used), at+"character.play.activitiesUsed", "must name each activity at most once")
		f.invalidIf(sheet.TakenOut && sheet.Play.Defence != nil, at+"character.play.defence", "cannot be owed by a character that is taken out")
		f.soak(at+"soak", c)
	}
	for i, entry := range state.Prepared.GetEntries() {
		f.storedEntry(item("prepared.entries", i)+".", entry)
	}
}

// storedEntry checks that using an entry would give a valid game.
func (f *faults) storedEntry(path string, entry *gamev1.Prepared) {
	f.entry(path, entry, anyScope)
	for i, sheet := range entry.Characters {
		f.invalidIf(sheet.Kind == 0 || sheet.MaxStress == 0 || sheet.Play == nil, item(path+"characters", i), "lacks its kind, maxStress or play")
	}
	f.invalidIf(entry.Scene.GetFreePlay() || entry.Scene.GetActiveCharacterId() != "", path+"scene", "cannot have begun")
}

// soak checks that the soakable harm is no more than the harm on the sheet.
func (f *faults) soak(field string, c *gamev1.CharacterState) {
	if c.Soak == nil {
		return
	}
	f.invalidIf(c.Soak.Stress > c.Character.Stress, field+".stress", "is more than the character has")
	f.uniqueNames(field+".conditions", ".name", namesOf(c.Soak.Conditions))
	index := positions(mapped(namesOf(c.Character.Conditions), spelling))
	for _, left := range c.Soak.Conditions {
		i, ok := index[spelling(left.Name)]
		f.invalidIf(!ok || left.Severity > c.Character.Conditions[i].Severity, field+".conditions", "are more than the character has")
	}
	f.uniqueNames(field+".traumas", "", c.Soak.Traumas)
	for _, trauma := range c.Soak.Traumas {
		i, ok := index[spelling(trauma)]
		f.invalidIf(!ok || c.Character.Conditions[i].Severity < traumatic, field+".traumas", "must each come from a traumatic condition")
	}
}

func (f *faults) rerolls(state *gamev1.State) {
	for i, c := range state.Characters {
		if c.Reroll != nil {
			f.reroll(item("characters", i)+".reroll.", c, state)
		}
	}
}

// reroll checks that a roll can be made again, and that taking it back leaves legal sheets.
func (f *faults) reroll(path string, actor *gamev1.CharacterState, state *gamev1.State) {
	pool, action := actor.Reroll.Pool, actor.Reroll.Action
	targets := action.Terms.GetTargets()
	f.invalidIf(!isDie(pool.AbilityDie) || !isDie(pool.DifficultyDie) || pool.Position == 0, path+"pool", "needs both dice and a position")
	f.invalidIf(action.Terms == nil, path+"action.terms", "is required")
	f.invalidIf(len(targets) > maxCharacters+maxObstacles, path+"action.terms.targets", "are too many")
	f.invalidIf(max(len(action.Helpers), len(action.FailedHelpers)) > maxHelpers, path+"action.helpers", "are too many")
	for _, stake := range []*gamev1.Stake{action.Terms.GetStakes().GetOnSuccess(), action.Terms.GetStakes().GetOnFailure()} {
		f.invalidIf(stake.GetCondition() != "" && blank(stake.Condition), path+"action.terms.stakes", notBlank)
	}

	involved := set{actor.Character.Id: true}
	for i, ref := range slices.Concat(targets, action.Helpers) {
		if i < len(targets) && ref.GetKind() == gamev1.RefKind_REF_KIND_OBSTACLE {
			continue
		}
		if _, ok := search(state.Characters, ref.GetId()); ok && isCharacter(ref) {
			involved.add(ref.Id)
		} else {
			f.add(InvalidRequest, path+"action", "names a character that is not in the session")
		}
	}

	for i, standing := range actor.Reroll.Before {
		at := item(path+"before", i) + "."
		if !involved[standing.CharacterId] {
			f.add(InvalidRequest, at+"characterId", "had no part in the roll, or is listed twice")
			continue
		}
		delete(involved, standing.CharacterId)
		sheet, _ := CharacterOf(state, standing.CharacterId)
		if standing.Unharmed == nil {
			f.invalidIf(standing.Grit > 0 && sheet.Kind == commonKind, at+"grit", noneIfCommon)
			continue
		}
		sheet = shallowCharacter(sheet)
		restored := &character{Character: sheet, state: &gamev1.CharacterState{Character: sheet}}
		restored.restore(standing)
		f.vitals(at+"unharmed.", sheet)
		f.soak(at+"unharmed.soak", restored.state)
	}
}
