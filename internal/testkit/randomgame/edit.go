package randomgame

import (
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

// Each edit carries the whole of what was read, with one field changed or none, and
// a mask that names that field.

func mask(path string) *fieldmaskpb.FieldMask { return &fieldmaskpb.FieldMask{Paths: []string{path}} }

func (t turn) updateSession() proto.Message {
	session := &gamev1.Session{
		Name: t.unique("Session", false), HouseRules: t.houseRules(), Metadata: map[string]string{"room": t.unique("Room", false)}, Notes: t.notes(),
	}
	path := pick(t.Generator, "name", "notes", "metadata", "house_rules", "house_rules.ties_fail", "house_rules.max_grit")
	return &gamev1.UpdateSession{Session: session, UpdateMask: mask(path)}
}

func (t turn) updateCharacter() proto.Message {
	c := t.anyone().CloneVT()
	path := pick(t.Generator, "name", "stress", "grit", "conditions", "traumas", "hidden", "hidden", "boosts", "max_stress", "kind", "metadata", "description", "members", "notes", "resources")
	switch path {
	case "name":
		c.Name = t.unique("Name", t.isSecret(c.Id))
	case "description":
		c.Description = t.unique("Looks", isAdversary(c))
	case "metadata":
		c.Metadata = map[string]string{"note": t.unique("Note", isAdversary(c))}
	case "stress":
		c.Stress = t.between(0, c.MaxStress)
	case "grit":
		c.Grit = t.between(0, 5)
	case "conditions":
		c.Conditions = some(t.Generator, 50, c.Conditions)
	case "traumas":
		c.Traumas = some(t.Generator, 50, c.Traumas)
	case "hidden":
		c.Hidden = !c.Hidden || t.isSecret(c.Id)
	case "boosts":
		c.Boosts = some(t.Generator, 70, c.Boosts)
	case "notes":
		c.Notes = t.notes()
	case "resources":
		if renamed := pick(t.Generator, c.Resources...); renamed != nil {
			renamed.Name = t.unique("Supply", isAdversary(c) || t.isSecret(c.Id))
		}
	case "members":
		c.Members = t.between(0, 4)
	case "max_stress":
		c.MaxStress = t.between(3, 12)
	case "kind":
		if c.Kind != player { // an adversary's sheet has secrets, so it stays one
			c.Kind = pick(t.Generator, villain, minion)
		}
	}
	return &gamev1.UpdateCharacter{CharacterId: c.Id, Character: c, UpdateMask: mask(path)}
}

func (t turn) updateScene() proto.Message {
	scene := t.session.Scene.CloneVT()
	path := pick(t.Generator, "turn_order", "turn_order", "turn_order", "conflict", "obstacles", "counters", "world_events", "name", "metadata", "notes")
	switch path {
	case "turn_order":
		scene.TurnOrder = some(t.Generator, 75, idsOf(t.session.Characters))
	case "metadata":
		scene.Metadata = map[string]string{"map": t.unique("Map", false)}
	case "notes":
		scene.Notes = t.notes()
	case "conflict":
		scene.Conflict = !scene.Conflict
	case "obstacles":
		scene.Obstacles = append(some(t.Generator, 70, scene.Obstacles), t.obstacle(t.visibility()))
		first := scene.Obstacles[0]
		first.Hidden = !first.Hidden || t.isSecret(first.Id)
	case "counters":
		scene.Counters = some(t.Generator, 80, scene.Counters)
		for _, counter := range scene.Counters {
			counter.Hidden = !counter.Hidden || t.isSecret(counter.Id)
		}
	case "world_events":
		scene.WorldEvents = append(some(t.Generator, 70, scene.WorldEvents), t.worldEvent(scene, t.session.Characters))
	}
	return &gamev1.UpdateScene{Scene: scene, UpdateMask: mask(path)}
}

// deleteCharacter spares the last few, so that the game stays worth playing.
func (t turn) deleteCharacter() proto.Message {
	if len(t.session.Characters) <= 3 {
		return &gamev1.DeleteCharacter{CharacterId: "nobody"}
	}
	return &gamev1.DeleteCharacter{CharacterId: t.anyone().Id}
}
