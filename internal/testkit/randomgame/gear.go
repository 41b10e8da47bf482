package randomgame

import (
	"google.golang.org/protobuf/proto"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

func stocked(c *gamev1.Character) bool {
	return len(where(c.Resources, func(r *gamev1.Resource) bool { return r.Units > 0 })) > 0
}

func (t turn) units() *int32 { return pick(t.Generator, nil, nil, new(t.between(1, 3))) }

func (t turn) useResource() proto.Message {
	c := t.likely(stocked)
	return &gamev1.UseResource{CharacterId: c.Id, Resource: pick(t.Generator, namesOf(c.Resources)...), Units: t.units()}
}

// giveResource never puts a resource with the secret in its name on a sheet that players see.
func (t turn) giveResource() proto.Message {
	giver := t.likely(func(c *gamev1.Character) bool { return t.mayAct(c) && stocked(c) })
	receiver := t.likely(func(c *gamev1.Character) bool { return c != giver })
	names := where(namesOf(giver.Resources), func(name string) bool { return isAdversary(receiver) || !t.isSecret(name) })
	return &gamev1.GiveResource{CharacterId: giver.Id, ToCharacterId: receiver.Id, Resource: pick(t.Generator, names...), Units: t.units()}
}
