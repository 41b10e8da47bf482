package api

import (
	"testing"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

const (
	preparesLoft = `createPrepared {"prepared": {"id": "loft", "name": "The trap", "notes": "Rotten boards",
		"characters": [{"id": "owl", "name": "Owl", "kind": "CHARACTER_KIND_COMPLEX"}], "scene": {"name": "Up the ladder", "turnOrder": ["owl"]}}}`
	usesLoft = `usePrepared {"preparedId": "loft"}`
)

func TestPlayersSeeNothingOfAnEntryUntilItIsInPlay(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		owner := over.onFile(t).open(mill())
		player := owner.player("ines")
		before, options := game(player.get()), player.do(`listOptions `+ines)
		for _, line := range []string{
			preparesLoft,
			`updatePrepared {"preparedId": "loft", "prepared": {"notes": "Very rotten boards"}}`,
			`createPrepared {"prepared": {"id": "bats", "characters": [{"kind": "CHARACTER_KIND_COMPLEX"}]}}`,
			`usePrepared {"preparedId": "bats", "count": 3, "hidden": true}`,
			`deletePrepared {"preparedId": "bats"}`,
		} {
			seen := owner.toldOf(player, line)
			same(t, line, seen, &gamev1.Change{Revision: seen.GetRevision(), Cursor: seen.GetCursor(), Time: seen.GetTime()})
		}
		same(t, "the session", game(player.get()), before)
		same(t, "the options", player.do(`listOptions `+ines), options)
		for _, verb := range []string{"getPrepared", "usePrepared", "deletePrepared"} {
			equal(t, verb+" of an entry and of none", heard(player.try(verb+` {"preparedId": "loft"}`)), heard(player.try(verb+` {"preparedId": "none"}`)))
		}

		used := owner.toldOf(player, usesLoft)
		equal(t, "what they are told", summaries(used), []string{"Owl joins the game.", "A new scene begins: Up the ladder."})
		equal(t, "the order", used.GetScene().GetTurnOrder(), []string{"bram", "ines", "owl"})
		lacks(t, "the change and its undo", heard(used, nil)+heard(owner.toldOf(player, `undo`), nil), "loft", "trap", "boards")
	})
}

func TestPreparedEntriesAreStoredCopiedAndExported(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		s := over.onFile(t)
		owner := s.open(mill())
		owner.do(`createPrepared {"prepared": {"id": "gone", "scene": {}}}`)
		entry := changeIn(owner.do(preparesLoft)).GetPrepared()[0]
		equal(t, "the removed ids", changeIn(owner.do(`deletePrepared {"preparedId": "gone"}`)).GetRemovedPreparedIds(), []string{"gone"})

		owner = owner.on(s.restart())
		owner.do(`copySession {"copy": {"id": "copied"}}`)
		owner.in("imported").restore(owner.export())
		for _, c := range []caller{owner, owner.in("copied"), owner.in("imported")} {
			equal(t, "the entries of "+c.session, c.get().GetPrepared(), []*gamev1.Prepared{entry})
			same(t, "the entry", c.do(`getPrepared {"preparedId": "loft"}`), &apiv1.GetPreparedResponse{Prepared: entry})
			c.refused(notFound, `getPrepared {"preparedId": "gone"}`)
		}
		owner.in("imported").do(`undo`)
		equal(t, "the entries after an undo", idsOf(owner.in("imported").get().GetPrepared()), []string{"gone", "loft"})
	})
}
