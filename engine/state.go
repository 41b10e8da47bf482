package engine

import (
	"cmp"
	"slices"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

// Patch returns a state with the parts in from replaced by those in to. From a
// step's Before to its After redoes it, and from After to Before undoes it.
func Patch(state, from, to *gamev1.State) *gamev1.State {
	patched := keepUnknown(&gamev1.State{
		Settings:   patchPart(state.GetSettings(), from.GetSettings(), to.GetSettings()),
		Scene:      patchPart(state.GetScene(), from.GetScene(), to.GetScene()),
		Characters: slices.Clone(state.GetCharacters()),
		Prepared:   patchPrepared(state.GetPrepared(), from.GetPrepared(), to.GetPrepared()),
	}, state)
	for _, id := range removedIDs(from, to) {
		if i, ok := search(patched.Characters, id); ok {
			patched.Characters = slices.Delete(patched.Characters, i, i+1)
		}
	}
	for _, c := range to.GetCharacters() {
		if i, ok := search(patched.Characters, c.GetCharacter().GetId()); ok {
			patched.Characters[i] = c
		} else {
			patched.Characters = slices.Insert(patched.Characters, i, c)
		}
	}
	return patched
}

func patchPart[T any](current, from, to *T) *T {
	if from != nil {
		return to
	}
	return cmp.Or(to, current)
}

func removedIDs(before, after *gamev1.State) []string {
	var ids []string
	for _, c := range before.GetCharacters() {
		if _, kept := search(after.GetCharacters(), c.GetCharacter().GetId()); !kept {
			ids = append(ids, c.GetCharacter().GetId())
		}
	}
	return ids
}

// ChangeOf describes a step to a client: its events, and the parts whose public
// value changed. It shares their messages, and leaves the log's fields to the caller.
func ChangeOf(before, after *gamev1.State, events []*gamev1.Event) *gamev1.Change {
	change := &gamev1.Change{
		Events: events, RemovedCharacterIds: removedIDs(before, after),
		Prepared: after.GetPrepared().GetEntries(), RemovedPreparedIds: removedPreparedIDs(before.GetPrepared(), after.GetPrepared()),
	}
	for _, c := range after.GetCharacters() {
		if was, _ := CharacterOf(before, c.GetCharacter().GetId()); !c.GetCharacter().EqualVT(was) {
			change.Characters = append(change.Characters, c.GetCharacter())
		}
	}
	if !after.GetScene().EqualVT(before.GetScene()) {
		change.Scene = after.GetScene()
	}
	if !after.GetSettings().EqualVT(before.GetSettings()) {
		change.Settings = after.GetSettings()
	}
	return change
}

// SessionOf returns the public part of a state, sharing its messages. The id,
// revision and cursor are left to the caller.
func SessionOf(state *gamev1.State) *gamev1.Session {
	settings := state.GetSettings()
	session := &gamev1.Session{
		Name:           settings.GetName(),
		HouseRules:     settings.GetHouseRules(),
		Metadata:       settings.GetMetadata(),
		Notes:          settings.GetNotes(),
		DiceCommitment: settings.GetDiceCommitment(),
		Scene:          state.GetScene(),
		Prepared:       slices.Clip(state.GetPrepared().GetEntries()),
		Characters:     make([]*gamev1.Character, len(state.GetCharacters())),
	}
	for i, c := range state.GetCharacters() {
		session.Characters[i] = c.GetCharacter()
	}
	return session
}

// CharacterOf finds a character by its id.
func CharacterOf(state *gamev1.State, id string) (*gamev1.Character, bool) {
	i, ok := search(state.GetCharacters(), id)
	if !ok {
		return nil, false
	}
	return state.Characters[i].GetCharacter(), true
}

// OnPlayersSide reports whether a character is a player character or an ally (Q1). Unless it is
// hidden, players see such a character's sheet, and a seat can play it.
func OnPlayersSide(c *gamev1.Character) bool { return c.GetKind() == playerKind || c.GetAlly() }
