package randomgame

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/proto"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

// prepared makes up an entry whose scene, if it has one, may name the given characters.
func (g *Generator) prepared(characters []*gamev1.Character) *gamev1.Prepared {
	entry := &gamev1.Prepared{Id: g.unique("e", true), Name: g.unique("Entry", true), Notes: g.notes()}
	if g.percent(75) {
		entry.Characters = []*gamev1.Character{g.character(pick(g, villain, minion))}
	}
	if entry.Characters == nil || g.percent(50) {
		entry.Scene = g.scene(slices.Concat(characters, entry.Characters))
	}
	return entry
}

func (t turn) anyEntry() *gamev1.Prepared {
	return cmp.Or(pick(t.Generator, t.session.Prepared...), &gamev1.Prepared{Id: "nothing"})
}

func (t turn) createPrepared() proto.Message { return t.prepared(t.session.Characters) }

func (t turn) updatePrepared() proto.Message {
	id := t.anyEntry().Id
	edit := t.prepared(t.session.Characters)
	return &gamev1.UpdatePrepared{PreparedId: id, Prepared: edit, UpdateMask: mask(pick(t.Generator, "name", "notes", "characters"))}
}

func (t turn) deletePrepared() proto.Message {
	return &gamev1.DeletePrepared{PreparedId: t.anyEntry().Id}
}

func (t turn) usePrepared() proto.Message {
	return &gamev1.UsePrepared{PreparedId: t.anyEntry().Id, Count: pick(t.Generator, nil, nil, new(int32(2))), Hidden: t.percent(30)}
}
