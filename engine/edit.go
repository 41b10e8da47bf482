package engine

import (
	"cmp"
	"slices"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/fact"
)

// Sync brings a state into line with a session that the caller keeps. Whatever
// differs counts as an edit, with an edit's effects. Output-only fields are ignored.
func Sync(state *gamev1.State, session *gamev1.Session, chance Chance) (*gamev1.State, error) {
	g := newGame(state, chance)
	session, err := g.prepareSession(session)
	if err != nil {
		return nil, err
	}
	kept, gone := setOf(idsOf(session.Characters)), set{}
	for _, c := range state.Characters {
		if id := c.Character.Id; !kept[id] {
			gone.add(id)
		}
	}
	g.remove(gone)
	forget(session.Scene, gone)
	for _, sheet := range session.Characters {
		if c := g.find(sheet.Id); c != nil {
			c.replaceSheet(sheet)
		} else {
			g.clearHelperID(sheet.Id)
			g.add(sheet)
		}
	}
	if err := g.replaceScene(session.Scene, "scene."); err != nil {
		return nil, err
	}
	if err := g.replacePrepared(session.Prepared); err != nil {
		return nil, err
	}
	step, err := g.finish(maxSessionBytes)
	if err != nil {
		return nil, err
	}
	return step.State, nil
}

// updateSession edits the settings. The state does not hold the session's id, so the caller must
// check that the id is unchanged.
func (g *game) updateSession(request *gamev1.UpdateSession) error {
	session := SessionOf(g.start)
	session.HouseRules, session.Scene = session.HouseRules.CloneVT(), session.Scene.CloneVT()
	if err := overwrite(session, copyInput(request.GetSession()), request.GetUpdateMask()); err != nil {
		return err
	}
	var f faults
	f.invalidIf(!g.sameCharacters(session.Characters), "characters", "may be sent here only unchanged; edit a character on its own")
	f.invalidIf(!g.sameScene(session.Scene), "scene", "may be sent here only unchanged; edit the scene on its own")
	f.invalidIf(!g.samePrepared(session.Prepared), "prepared", "may be sent here only unchanged; edit an entry on its own")
	if err := f.err(); err != nil {
		return err
	}
	g.takeSettings(session)
	if err := Validate(g.settings); err != nil {
		return err
	}
	var altered alterations
	altered.settings(g.start.Settings, g.settings)
	g.logEdit(nil, &gamev1.Event{Detail: &gamev1.Event_SessionEdited{
		SessionEdited: &gamev1.SessionEdited{Fields: editedFields(g.start.Settings, g.settings)},
	}}, altered)
	return nil
}

func (g *game) sameCharacters(sheets []*gamev1.Character) bool {
	seen := set{}
	return len(sheets) == len(g.characters) && !slices.ContainsFunc(sheets, func(sheet *gamev1.Character) bool {
		old := g.peek(sheet.Id)
		if old == nil || !seen.add(sheet.Id) {
			return true
		}
		if sheet == old {
			return false
		}
		g.fillSheet(sheet)
		inheritUnknown(sheet, old)
		return len(editedFields(old, sheet)) > 0
	})
}

func (g *game) sameScene(scene *gamev1.Scene) bool {
	scene = cmp.Or(scene, &gamev1.Scene{})
	keepProgress(scene, g.scene)
	inheritUnknown(scene, g.scene)
	return scene.EqualVT(g.scene)
}

func (g *game) createCharacter(request *gamev1.Character) error {
	sheet := copyInput(request)
	g.fillID(&sheet.Id)
	if err := g.prepareSheet(sheet); err != nil {
		return err
	}
	if g.peek(sheet.Id) != nil || slices.Contains(obstacleIDs(g.scene), sheet.Id) {
		return refuseField(AlreadyExists, "id", "%s is taken by a character or an obstacle; pick another", fact.Quoted("id", sheet.Id))
	}
	if len(g.characters) >= maxCharacters {
		return tooManyCharacters()
	}
	g.join(sheet)
	return nil
}

// join adds a valid sheet with an unused id to the game, and logs its arrival.
func (g *game) join(sheet *gamev1.Character) {
	g.clearHelperID(sheet.Id)
	var arrival alterations
	arrival.add(characterRef(sheet), hideSecrets(nil, sheet, startingVitals(sheet)))
	g.log(g.add(sheet).ref(), &gamev1.Event{Detail: &gamev1.Event_CharacterCreated{CharacterCreated: &gamev1.CharacterCreated{}}, Alterations: arrival.all()})
}

func (g *game) updateCharacter(request *gamev1.UpdateCharacter) error {
	c, err := g.character("characterId", request.CharacterId)
	if err != nil {
		return err
	}
	sheet := shallowCharacter(c.Character)
	if err := overwrite(sheet, copyInput(request.Character), request.UpdateMask); err != nil {
		return err
	}
	if sheet.Id = cmp.Or(sheet.Id, c.Id); sheet.Id != c.Id {
		return refuseField(InvalidRequest, "id", "cannot be changed; create another character instead")
	}
	if err := g.prepareSheet(sheet); err != nil {
		return err
	}
	g.editSheet(c, sheet)
	return nil
}

// editSheet replaces a character's sheet, and logs the changes.
func (g *game) editSheet(c *character, sheet *gamev1.Character) {
	old := c.Character
	fields := c.replaceSheet(sheet)
	var altered alterations
	altered.character(old, c.Character)
	g.logEdit(c.ref(), &gamev1.Event{Detail: &gamev1.Event_CharacterEdited{CharacterEdited: &gamev1.CharacterEdited{Fields: fields}}}, altered)
}

// cosmeticFields have no bearing on a roll, so an edit of them ends no reroll (D4).
var cosmeticFields = setOf([]string{"name", "description", "notes", "metadata", "hidden"})

// replaceSheet replaces the sheet but keeps its play state, and returns the fields that changed.
// Setting a field to its current value ends no reroll or soak (D4, D5).
func (c *character) replaceSheet(sheet *gamev1.Character) []string {
	sheet.Play, sheet.TakenOut = c.Play, c.TakenOut
	if sheet.EqualVT(c.Character) {
		return nil
	}
	inheritUnknown(sheet, c.Character)
	if sheet.Stress != c.Stress || !sameList(sheet.Conditions, c.Conditions) {
		c.endSoak()
	}
	followResources(sheet, c.Character)
	c.followRenames(sheet)
	fields := editedFields(c.Character, sheet)
	c.Character, c.state.Character = sheet, sheet
	c.settleFallen()
	c.edited = slices.ContainsFunc(fields, func(field string) bool { return !cosmeticFields[field] })
	return fields
}

func (g *game) deleteCharacter(request *gamev1.DeleteCharacter) error {
	c, err := g.character("characterId", request.CharacterId)
	if err != nil {
		return err
	}
	g.remove(set{c.Id: true})
	g.log(c.ref(), &gamev1.Event{Detail: &gamev1.Event_CharacterDeleted{CharacterDeleted: &gamev1.CharacterDeleted{}}})
	return nil
}

// remove takes characters out of the game. A scene keeps its turns even if its
// order is now empty (G8).
func (g *game) remove(ids set) {
	gone := func(c *gamev1.CharacterState) bool { return ids[c.Character.Id] }
	for c := range g.everyone(gone) {
		c.removed = true
	}
	g.characters = slices.DeleteFunc(g.characters, gone)
	forget(g.scene, ids)
	g.forgetAttackers(ids)
}

// forget takes ids out of a scene's turn order and world events.
func forget(scene *gamev1.Scene, ids set) {
	gone := func(id string) bool { return ids[id] }
	scene.TurnOrder = without(scene.TurnOrder, gone)
	if gone(scene.ActiveCharacterId) {
		scene.ActiveCharacterId = ""
	}
	for i, event := range scene.WorldEvents {
		if slices.ContainsFunc(event.CharacterIds, gone) {
			event = event.CloneVT()
			event.CharacterIds = slices.DeleteFunc(event.CharacterIds, gone)
			scene.WorldEvents = replaced(scene.WorldEvents, i, event)
		}
	}
}

func (g *game) updateScene(request *gamev1.UpdateScene) error {
	scene := g.scene.CloneVT()
	if err := overwrite(scene, copyInput(request.GetScene()), request.GetUpdateMask()); err != nil {
		return err
	}
	if err := Validate(scene); err != nil {
		return err
	}
	return g.editScene(scene)
}

// editScene calls replaceScene, and logs the changes.
func (g *game) editScene(scene *gamev1.Scene) error {
	if err := g.replaceScene(scene, ""); err != nil {
		return err
	}
	// Log the edit before the events that replaceScene has logged as its consequences.
	lapses := g.events
	g.events = nil
	var altered alterations
	altered.scene(g.start, g.state())
	g.logEdit(nil, &gamev1.Event{Detail: &gamev1.Event_SceneEdited{SceneEdited: &gamev1.SceneEdited{Fields: editedFields(g.start.Scene, scene)}}}, altered)
	g.events = append(g.events, lapses...)
	return nil
}

// replaceScene applies an edit to the current scene. Unlike startScene, it keeps the round, phase
// and turn (G4, G8).
func (g *game) replaceScene(scene *gamev1.Scene, path string) error {
	old := g.scene
	switch {
	case old.FreePlay && len(scene.TurnOrder) > 0:
		return refuseField(InvalidRequest, path+"turnOrder", "free play has none; use beginTurns to take turns")
	case len(old.TurnOrder) > 0 && len(scene.TurnOrder) == 0:
		return refuseField(InvalidRequest, path+"turnOrder", "cannot be emptied; use endTurns to return to free play")
	}
	keepProgress(scene, old)
	for _, event := range scene.WorldEvents { // An event that has fired no longer needs its counter.
		if id := event.GetCounterId(); event.Fired && id != "" && indexID(scene.Counters, id) < 0 {
			event.Trigger = nil
		}
	}
	if err := g.prepareScene(scene, path, scopeOf(g.characters, nil)); err != nil {
		return err
	}
	inheritUnknown(scene, old)
	g.scene = scene
	staying := setOf(scene.TurnOrder)
	for _, id := range old.TurnOrder {
		if !staying[id] {
			g.leaveOrder(g.find(id))
		}
	}
	return nil
}
