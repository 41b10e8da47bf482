package engine

import (
	"cmp"
	"slices"
	"strconv"
	"unicode/utf8"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

// usePrepared copies an entry's cast into the session, and then starts its scene, if any (O2).
func (g *game) usePrepared(request *gamev1.UsePrepared) error {
	entry, err := g.preparedEntry(request.PreparedId)
	if err != nil {
		return err
	}
	count := int(cmp.Or(request.GetCount(), 1))
	switch {
	case count > 1 && entry.Scene != nil:
		return refuseField(InvalidRequest, "count", "cannot repeat the cast of an entry that has a scene")
	case len(g.characters)+count*len(entry.Characters) > maxCharacters:
		return tooManyCharacters()
	case count*cachedSize(&gamev1.Prepared{Characters: entry.Characters}) > maxSessionBytes:
		return tooLarge() // finish would refuse it too, but only after measuring every copy.
	}

	g.log(nil, &gamev1.Event{Detail: &gamev1.Event_PreparedUsed{PreparedUsed: preparedRef(entry)}})
	taken := setOf(slices.Concat(obstacleIDs(g.scene), obstacleIDs(entry.Scene)))
	var added []string
	for _, original := range slices.Repeat(entry.Characters, count) {
		sheet := numberedCopy(original, func(id string) bool { return taken[id] || g.peek(id) != nil })
		sheet.Hidden = sheet.Hidden || request.Hidden && sheet.Kind != playerKind
		g.fillSheet(sheet)
		g.join(sheet)
		added = append(added, sheet.Id)
	}

	if entry.Scene != nil {
		return g.changeScene(g.sceneFrom(entry, added), "prepared.scene.")
	}
	if !g.scene.FreePlay {
		g.scene.TurnOrder = appended(g.scene.TurnOrder, added...)
	}
	return nil
}

// numberedCopy copies a sheet. If its id is taken, the copy's id and name get the lowest number
// from 2 that gives a free id.
func numberedCopy(original *gamev1.Character, taken func(id string) bool) *gamev1.Character {
	sheet := shallowCharacter(original)
	for n := 2; taken(sheet.Id); n++ {
		sheet.Id = withSuffix(original.Id, "-"+strconv.Itoa(n), maxIDLength)
		if !invisible(original.Name) {
			sheet.Name = withSuffix(original.Name, " "+strconv.Itoa(n), maxNameLength)
		}
	}
	return sheet
}

// withSuffix appends an ASCII suffix, and shortens text so that the result has at most limit code points.
func withSuffix(text, suffix string, limit int) string {
	if room := limit - len(suffix); utf8.RuneCountInString(text) > room {
		text = string([]rune(text)[:room])
	}
	return text + suffix
}

// sceneFrom returns an entry's scene, ready to start. copyIDs has the id of the copy of each of its
// cast. The scene names those copies, and nothing that has left the session since it was saved.
func (g *game) sceneFrom(entry *gamev1.Prepared, copyIDs []string) *gamev1.Scene {
	cast, existed := positions(idsOf(entry.Characters)), existsIn(g.start.Characters)
	resolve := func(ids []string) (resolved []string) {
		for _, id := range ids {
			if i, ok := cast[id]; ok {
				resolved = append(resolved, copyIDs[i])
			} else if existed(id) { // A copy may have just taken a deleted character's id.
				resolved = append(resolved, id)
			}
		}
		return resolved
	}

	scene := entry.Scene.CloneVT()
	scene.TurnOrder = resolve(scene.TurnOrder)
	if entry.PlayersGoFirst {
		players := idsOf(without(SessionOf(g.state()).Characters, func(c *gamev1.Character) bool { return c.Kind != playerKind }))
		scene.TurnOrder = slices.Concat(players, without(scene.TurnOrder, func(id string) bool { return g.peek(id).Kind == playerKind }))
	}
	counters := setOf(idsOf(slices.Concat(scene.Counters, lastingCounters(g.scene))))
	for _, event := range scene.WorldEvents {
		event.CharacterIds = resolve(event.CharacterIds)
		if id := event.GetCounterId(); id != "" && !counters[id] {
			event.Trigger = nil
		}
	}
	return scene
}
