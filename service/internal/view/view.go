// Package view decides what players and spectators see. It filters typed data, and writes each summary
// again from what is left. A label such as (P1) names a rule in docs/rules.md.
package view

import (
	"slices"

	"github.com/boonbane/boonbane/engine"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
)

// A View is what one caller sees of a session.
type View int

// There are two views.
const (
	Players View = iota
	Director
)

// State returns what is seen of a whole state.
func (v View) State(state *gamev1.State) *gamev1.State {
	if v == Director {
		return state
	}
	return filterParts(state, unseenIn(state))
}

// Character returns what is seen of one character, if anything.
func (v View) Character(state *gamev1.State, id string) (*gamev1.Character, bool) {
	character, ok := engine.CharacterOf(state, id)
	if !ok || v == Director {
		return character, ok
	}
	if character.GetHidden() {
		return nil, false
	}
	return filterCharacter(character, unseenIn(state)), true
}

// Change returns the events and parts that are seen of a log entry, going by what
// was hidden at its revision. Applied to View.State before the entry, it gives
// View.State after it.
func (r Reader) Change(entry *storagev1.Entry) *gamev1.Change {
	if r.View == Director {
		return engine.ChangeOf(entry.GetBefore(), entry.GetAfter(), entry.GetEvents())
	}
	sight := entry.GetSight()
	saw := shownSide(entry.GetBefore(), sight.GetAffected(), sight.GetUnseenBefore())
	change := engine.ChangeOf(saw, shownSide(entry.GetAfter(), sight.GetAffected(), sight.GetUnseenAfter()), nil)
	var commandIndexes []int32
	for i, event := range entry.GetEvents() {
		if _, withheld := slices.BinarySearch(sight.GetWithheldEvents(), int32(i)); withheld || r.misses(entry, event) {
			continue
		}
		if shown, ok := filterEvent(conceal(event, sight.GetVeiled()), saw, change); ok {
			change.Events, commandIndexes = append(change.Events, shown), append(commandIndexes, event.GetCommand())
		}
	}
	renumber(change.Events, commandIndexes)
	return change
}

// shownSide is what players see of an entry's parts, before it or after it.
func shownSide(parts, affected *gamev1.State, unseen []string) *gamev1.State {
	return filterParts(engine.Patch(parts, &gamev1.State{}, affected), func(id string) bool {
		_, found := slices.BinarySearch(unseen, id)
		return found
	})
}

func unseenIn(state *gamev1.State) func(id string) bool {
	return func(id string) bool { return !isShown(state, id) }
}

// filterParts keeps what players see of the given parts. unseen says whether a
// character or obstacle that they name is hidden or gone.
func filterParts(parts *gamev1.State, unseen func(id string) bool) *gamev1.State {
	shown := &gamev1.State{}
	if parts.GetSettings() != nil {
		shown.Settings = copySettings(parts.GetSettings(), false)
	}
	if parts.GetScene() != nil {
		shown.Scene = filterScene(parts.GetScene(), unseen)
	}
	for _, state := range parts.GetCharacters() {
		if character := state.GetCharacter(); !character.GetHidden() {
			shown.Characters = append(shown.Characters, &gamev1.CharacterState{Character: filterCharacter(character, unseen)})
		}
	}
	return shown
}

func filterCharacter(character *gamev1.Character, unseen func(id string) bool) *gamev1.Character {
	shown := copyCharacter(character, engine.OnPlayersSide(character))
	byUnseen := func(assist *gamev1.Assist) bool { return unseen(assist.GetHelperId()) }
	if play := shown.GetPlay(); play != nil {
		play.Assists = slices.DeleteFunc(play.Assists, byUnseen)
	}
	if defence := shown.GetPlay().GetDefence(); defence != nil {
		defence.Assists = slices.DeleteFunc(defence.Assists, byUnseen)
		if unseen(defence.AttackerId) {
			defence.AttackerId = ""
		}
	}
	if call := shown.GetPlay().GetCalledRoll(); call != nil {
		call.TargetIds = slices.DeleteFunc(call.TargetIds, unseen)
	}
	return shown
}

func filterScene(scene *gamev1.Scene, unseen func(id string) bool) *gamev1.Scene {
	shown := copyScene(scene, false)
	shown.TurnOrder = slices.DeleteFunc(shown.TurnOrder, unseen)
	if !slices.Contains(shown.TurnOrder, shown.ActiveCharacterId) {
		shown.ActiveCharacterId = ""
	}
	shown.WorldEvents = slices.DeleteFunc(shown.WorldEvents, func(event *gamev1.WorldEvent) bool { return !event.GetFired() })
	obstacles, counters := idsOf(shown.Obstacles), idsOf(shown.Counters)
	for _, event := range shown.WorldEvents {
		event.CharacterIds = slices.DeleteFunc(event.CharacterIds, unseen)
		event.Obstacles = slices.DeleteFunc(event.Obstacles, func(o *gamev1.Obstacle) bool { return !obstacles[o.GetId()] })
		if id := event.GetCounterId(); id != "" && !counters[id] {
			event.Trigger = nil
		}
	}
	return shown
}

func idsOf[T interface{ GetId() string }](things []T) map[string]bool {
	ids := make(map[string]bool, len(things))
	for _, thing := range things {
		ids[thing.GetId()] = true
	}
	return ids
}
