package api

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/timestamppb"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
)

func (c caller) openStory(since, until *timestamppb.Timestamp) grpc.ServerStreamingClient[apiv1.ExportStoryResponse] {
	c.t.Helper()
	ctx, cancel := c.context()
	c.t.Cleanup(cancel)
	stream, err := apiv1.NewSessionServiceClient(c.conn).ExportStory(ctx, &apiv1.ExportStoryRequest{SessionId: c.session, Since: since, Until: until})
	if err != nil {
		c.t.Fatal(err)
	}
	return stream
}

func (c caller) storyOf(since, until *timestamppb.Timestamp) string {
	c.t.Helper()
	var text strings.Builder
	for stream := c.openStory(since, until); ; {
		part, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return text.String()
		} else if err != nil {
			c.t.Fatalf("story: %v", err)
		}
		text.Write(part.GetChunk())
	}
}

func (c caller) story() string { return c.storyOf(nil, nil) }

// strike is a roll by which the actor harms the target if face is above 1.
func strike(actor, target, intention string, face int) string {
	return fmt.Sprintf(`resolveAction {"characterId": %q, "abilityDie": "DIE_D12", "difficulty": "DIE_D6", "targetIds": [%q], "intention": %q,
		"outOfTurn": true, "stakes": {"onSuccess": {}}, "dice": {"ability": [%d], "difficulty": 2}}`, actor, target, intention, face)
}

func rerollOf(actor string, face int) string {
	return fmt.Sprintf(`rerollAction {"characterId": %q, "dice": {"ability": [%d], "difficulty": 2}}`, actor, face)
}

func TestTheStoryIsEachSeatsOwnRecord(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		owner := over.onFile(t).open(mill())
		ines, bram := owner.player("ines"), owner.player("bram")
		owner.do(`updateSeat {"seatId": "` + bram.seatID + `", "seat": {"name": "Noor *"}, "updateMask": "name"}`)
		owner.do(narration("The wheel has stopped.\n\n# Nobody knows why."))
		ines.do(`narrate {"characterId": "ines", "text": "Who's <b>there</b>?"}`)
		bram.do(`narrate {"aside": true, "text": "Back in five"}`)
		owner.do(whisperLine("lurker", "Leave now", "ines"))
		owner.do(`updateCharacter {"characterId": "ines", "character": {"metadata": {"x": "1"}}, "updateMask": "metadata"}`)
		owner.do(`applyHarm {"characterId": "bram", "stress": 1}`)
		owner.do(`applyHarm {"characterId": "lurker", "stress": 1}`)
		owner.do(`revealDice`)
		owner.do(`startScene {"name": "The [loft]", "description": "Dust and sacks.", "turnOrder": ["ines", "bram"]}`)
		owner.do(`advanceRound {"to": "ADVANCE_TO_TURN"}`)
		owner.do(`applyHarm {"characterId": "ines", "stress": 2}`)
		owner.do(`endScene`)

		const whisper, hiddenHarm = "> **Lurker, whispering to Ines:** Leave now\n\n", "- Lurker takes 1 stress.\n"
		whole := `# Night at the Fulling Mill

## The mill yard

The wheel has stopped.

\# Nobody knows why.

> **Ines:** Who's &lt;b&gt;there&lt;/b&gt;?

> *Noor \*, out of character:* Back in five

` + whisper + `- Bram takes 1 stress.
` + hiddenHarm + `
## The \[loft\]

Dust and sacks.

**Round 1**

- Ines takes 2 stress.
- The scene ends.
`
		equal(t, "the director's story", owner.story(), whole)
		equal(t, "the listener's story", ines.story(), strings.NewReplacer("Lurker, w", "Director, w", hiddenHarm, "").Replace(whole))
		equal(t, "another player's story", bram.story(), strings.NewReplacer(whisper, "", hiddenHarm, "").Replace(whole))

		log := owner.log()
		equal(t, "a part", owner.storyOf(log[1].GetTime(), log[2].GetTime()),
			"# Night at the Fulling Mill\n\n## The mill yard\n\n> **Ines:** Who's &lt;b&gt;there&lt;/b&gt;?\n")
		lacks(t, "a part that begins with a scene", owner.storyOf(log[8].GetTime(), nil), "mill yard")
		equal(t, "no part", owner.storyOf(log[2].GetTime(), log[1].GetTime()), "# Night at the Fulling Mill\n")
	})
}

func TestAPreparedSceneIsToldOnlyOnceItIsPlayed(t *testing.T) {
	t.Parallel()
	owner := overGRPC.onFile(t).open(mill())
	owner.do(`createPrepared {"prepared": {"id": "loft", "name": "Twist", "notes": "A trap", "scene": {"name": "The loft", "notes": "A trap"},
		"characters": [{"id": "miller", "name": "Miller"}]}}`)
	equal(t, "the story before", owner.story(), "# Night at the Fulling Mill\n\n## The mill yard\n")
	owner.do(`usePrepared {"preparedId": "loft"}`)
	for _, reader := range []caller{owner, owner.spectator()} {
		equal(t, "the story after", reader.story(), "# Night at the Fulling Mill\n\n## The mill yard\n\n## The loft\n\n- Miller joins the game.\n")
	}
	equal(t, "a player's search", owner.spectator().find("Twist"), nil)
}

func TestTheStoryLeavesOutWhatWasTakenBack(t *testing.T) {
	t.Parallel()
	s := overGRPC.onFile(t)
	const guard = `createCharacter {"character": {"id": "guard", "name": "Guard", "kind": "CHARACTER_KIND_COMMON", "difficulty": "DIE_D6",
		"skillSets": [{"name": "Watchman", "die": "DIE_D6"}]}}`
	for name, c := range map[string]struct {
		// early is played before the story's period ends, and late after.
		early, late, has, lacks []string
	}{
		"undos, past narration": {
			early: []string{strike("ines", "bram", "kept", 3), strike("ines", "bram", "first", 3), narration("Rain"), strike("ines", "bram", "second", 3), `undo`},
			late:  []string{narration("Later"), `undo`},
			has:   []string{"kept", "Rain"}, lacks: []string{"first", "second", "takes back", "Later"},
		},
		"an undone scene": {
			early: []string{`startScene {"name": "Loft"}`, narration("Rain")}, late: []string{`undo`},
			has: []string{"mill yard", "Rain"}, lacks: []string{"Loft"},
		},
		"a reroll": {
			early: []string{strike("ines", "reeve", "", 11), rerollOf("ines", 1)},
			has:   []string{"1 on d12"}, lacks: []string{"11 on", "stress", "taken back"},
		},
		"a late reroll, after another's roll": {
			early: []string{strike("ines", "reeve", "", 4), strike("ines", "reeve", "", 11), strike("bram", "lurker", "", 5)}, late: []string{rerollOf("ines", 1)},
			has: []string{"4 on d12", "5 on d12"}, lacks: []string{"1 on d12"},
		},
		"an undone reroll": {
			early: []string{strike("ines", "reeve", "", 9), rerollOf("ines", 4)}, late: []string{`undo`},
			has: []string{"9 on d12", "stress"}, lacks: []string{"4 on d12"},
		},
		"a reroll, past an undone roll": {
			early: []string{strike("ines", "reeve", "", 9), strike("ines", "reeve", "", 5), `undo`, rerollOf("ines", 4)},
			has:   []string{"4 on d12"}, lacks: []string{"9 on d12", "5 on d12"},
		},
		"the rest of a rerolled batch": {
			early: []string{`batch {"commands": [{"narrate": {"text": "Rain"}}, {"resolveAction": ` +
				strings.TrimPrefix(strike("ines", "reeve", "", 9), "resolveAction") + `}]}`, rerollOf("ines", 1)},
			has: []string{"Rain"}, lacks: []string{"9 on d12"},
		},
		"taken out by the first roll alone": {
			early: []string{guard, strike("ines", "guard", "", 9), rerollOf("ines", 1)},
			lacks: []string{"taken out", "back in"},
		},
		"taken out by both rolls": {
			early: []string{guard, strike("ines", "guard", "", 9), rerollOf("ines", 4)},
			has:   []string{"Guard is taken out"}, lacks: []string{"9 on d12"},
		},
		"a hidden character's reroll": {
			early: []string{`awardGrit {"characterId": "lurker", "reason": "GRIT_REASON_INSPIRATION"}`, strike("lurker", "bram", "", 3), rerollOf("lurker", 1)},
			lacks: []string{"stress", "taken back"},
		},
	} {
		owner := s.open(mill())
		for _, line := range c.early {
			owner.do(line)
		}
		until := changeIn(owner.do(narration("Later"))).GetTime()
		for _, line := range c.late {
			owner.do(line)
		}
		moved := owner.in(owner.session + "-moved")
		moved.restore(owner.export())
		for _, reader := range []caller{owner, owner.spectator(), moved} {
			story := reader.storyOf(nil, until)
			has(t, name, story, c.has...)
			lacks(t, name, story, c.lacks...)
		}
	}
}

func TestAStoryStopsWhenItsSeatLosesItsRights(t *testing.T) {
	t.Parallel()
	owner := overGRPC.onFile(t).open(mill())
	// A seat's rate lets 3 MiB of the log be read at once, and the rest over several seconds.
	said := fmt.Sprintf(`{"narrate": {"text": %q}}`, strings.Repeat("a", 4000))
	for range 12 {
		owner.do(`batch {"commands": [` + strings.Repeat(said+",", 49) + said + `]}`)
	}
	removed, director, player := owner.spectator(), owner.director(), owner.player("ines")
	streams := map[string][]grpc.ServerStreamingClient[apiv1.ExportStoryResponse]{}
	for _, c := range []struct {
		reader caller
		reason string
		change func()
	}{
		{removed, unauthenticated, func() { owner.do(remove(removed)) }},
		{director, denied, func() { owner.reseat(director, apiv1.Role_ROLE_PLAYER) }},
		{player, denied, func() { owner.reseat(player, apiv1.Role_ROLE_PLAYER, "bram") }},
	} {
		stream := c.reader.openStory(nil, nil)
		if _, err := stream.Recv(); err != nil {
			t.Fatal(err)
		}
		c.change()
		streams[c.reason] = append(streams[c.reason], stream)
	}
	for reason, streams := range streams {
		for _, stream := range streams {
			var err error
			for err == nil {
				_, err = stream.Recv()
			}
			if errors.Is(err, io.EOF) || reasonOf(err) != reason {
				t.Errorf("the story ended with %v, want %s", err, reason)
			}
		}
	}
}

func TestTheStoryLabelsARoundOnlyAboveWhatHappenedInIt(t *testing.T) {
	t.Parallel()
	const nextRound = `advanceRound {"to": "ADVANCE_TO_ROUND"}`
	owner := overGRPC.onFile(t).open(mill())
	for _, line := range []string{
		`startScene {"name": "Loft", "worldEvents": [{"text": "A beam falls.", "round": 1}]}`, narration("Dust."), nextRound,
		`applyHarm {"characterId": "lurker", "stress": 1}`, nextRound,
		narration("Rain."), nextRound,
		`endScene`, narration("Dawn."),
	} {
		owner.do(line)
	}
	_, told, _ := strings.Cut(owner.spectator().story(), "## Loft\n\n")
	equal(t, "a spectator's story", told, "Dust.\n\nA beam falls.\n\n**Round 3**\n\nRain.\n\n- The scene ends.\n\nDawn.\n")
}
