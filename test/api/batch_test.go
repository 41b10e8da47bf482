package api

import (
	"fmt"
	"strings"
	"testing"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/verbs"
)

// batch returns the line for a batch of commands, each of which is a line as requestOf reads it.
func batch(lines ...string) string {
	commands := make([]string, len(lines))
	for i, line := range lines {
		verb, body, ok := strings.Cut(line, " ")
		if !ok {
			body = "{}"
		}
		commands[i] = fmt.Sprintf("{%q: %s}", verb, body)
	}
	return `batch {"commands": [` + strings.Join(commands, ", ") + `]}`
}

func batchOf(commands []*gamev1.Command) *gamev1.Command {
	return &gamev1.Command{Verb: &gamev1.Command_Batch{Batch: &gamev1.Batch{Commands: commands}}}
}

func factsOf(refusal *status.Status) map[string]string {
	return detailOf[*errdetails.ErrorInfo](refusal.Err()).GetMetadata()
}

func TestABatchIsOneRevisionOneReceiptAndOneUndo(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		owner := over.onFile(t).open(mill())
		before, player := owner.get(), owner.player("ines")
		first := player.do(batch(inesAims, inesRoll), requestID("once")).(*apiv1.BatchResponse)
		results := first.GetResult().GetResults()
		equal(t, "the results", len(results), 2)
		equal(t, "the boost", results[0].GetInvokeBoost().GetWaitingBoost().GetBoost(), "Steady")
		equal(t, "the roll's shifts", results[1].GetResolveAction().GetShifts(), 1)
		same(t, "the repeat", player.do(batch(inesAims, inesRoll), requestID("once")), first)
		player.refused(reused, batch(inesAims), requestID("once"))
		equal(t, "the revision", owner.get().GetRevision(), 2)

		owner.do(`undo`)
		same(t, "after one undo", game(owner.get()), game(before))
	})
}

func TestARefusedBatchChangesNothingAndNamesThePlace(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		owner := over.onFile(t).open(mill())
		player, before := owner.player("ines"), owner.get()
		const moves = `takeActivity {"characterId": "ines", "activity": "ACTIVITY_MOVEMENT"}`
		for _, test := range []struct {
			who                 caller
			line, reason, place string
		}{
			{owner, batch(`concede `+ines, inesRoll), "TAKEN_OUT", "1"},
			{owner, batch(inesHurt, `concede {"characterId": "nobody"}`), notFound, "1"},
			{owner, batch(inesHurt, inesHurt, `concede`), invalid, "2"},
			{owner, batch(inesHurt, `updateSession {"session": {"id": "other"}}`), invalid, "1"},
			{owner, batch(inesRolls7, inesHurt), invalid, "0"},
			{owner, batch(`advanceRound`, inesHurt), invalid, "0"},
			{owner, batch(inesHurt, `undo`), invalid, "1"},
			{owner, batch(`revealDice`), invalid, "0"},
			{owner, batch(`createSession`), invalid, "0"},
			{owner, batch(batch(inesHurt)), invalid, "0"},
			{owner, `batch {"commands": [{}]}`, invalid, "0"},
			{owner, batch(), invalid, ""},
			{owner, batch(strings.Split(strings.Repeat(moves+"\n", 100)+moves, "\n")...), pastLimit, ""},
			{player, batch(moves, inesHurt), denied, "1"},
			{player, batch(moves, `concede {"characterId": "bram"}`), denied, "1"},
			{player, batch(moves, inesRolls7), denied, "1"},
			{player, batch(`concede {"characterId": "lurker"}`), notFound, "0"},
			{owner.spectator(), batch(moves), denied, ""},
		} {
			refusal := test.who.refused(test.reason, test.line)
			equal(t, "the place in "+refusal.Message(), factsOf(refusal)["command"], test.place)
			if test.reason == "TAKEN_OUT" || test.reason == denied {
				lacks(t, "a message for a player", refusal.Message(), "commands")
			}
		}
		same(t, "the session", owner.get(), before)
		faults := detailOf[*errdetails.BadRequest](owner.refused(invalid, batch(inesHurt, `concede`)).Err()).GetFieldViolations()
		equal(t, "the field", faults[0].GetField(), "commands[1].concede.characterId")
	})
}

func TestUndoPassesOverABatchOnlyIfItWouldPassOverAllOfIt(t *testing.T) {
	const noEdit, says = `updateScene {"scene": {"name": "The mill yard"}}`, `narrate {"text": "Rain."}`
	owner := overGRPC.onFile(t).open(mill())
	for _, test := range []struct {
		line   string
		undone int32
	}{
		{batch(noEdit, says), 0},
		{batch(says, `updateScene {"scene": {"name": "Elsewhere"}}`, noEdit), 3},
		{batch(says, `resolveQuickAction {"characterId": "ines", "ability": "Sling", "difficulty": "DIE_D6"}`), 4},
		{batch(says), 4},
	} {
		equal(t, test.line, changeIn(owner.do(test.line)).GetUndoRevision(), test.undone)
	}
	equal(t, "after an import", owner.in("moved").restore(owner.export()).GetUndoRevision(), 4)
}

func TestPlayersSeeOnlyWhatABatchShowedAtItsOwnStepAndAtTheEnd(t *testing.T) {
	const (
		showLurker, hideLurker = `reveal {"characterId": "lurker"}`, `hide {"characterId": "lurker"}`
		lurkerCreeps           = `takeActivity {"characterId": "lurker", "activity": "ACTIVITY_MOVEMENT", "description": "Up the ladder"}`
		dismiss                = `endScene {"dismissAdversaries": true}`
	)
	eachTransport(t, func(t *testing.T, over transport) {
		s := over.onFile(t)
		for name, test := range map[string]struct {
			batch []string
			// alone has the single commands that should give players the same events as the batch.
			alone []string
		}{
			"a move, and then the reveal": {[]string{lurkerCreeps, showLurker}, []string{showLurker}},
			"a glimpse":                   {[]string{showLurker, lurkerCreeps, hideLurker}, nil},
			"a glimpse of one who goes":   {[]string{showLurker, lurkerCreeps, hideLurker, `deleteCharacter {"characterId": "lurker"}`}, nil},
			"a counter that is hidden":    {[]string{`reveal {"counterId": "doom"}`, `tickCounter {"counterId": "doom"}`, `hide {"counterId": "doom"}`}, nil},
			"a glimpse of an obstacle beside an open move": {
				[]string{`reveal {"obstacleId": "snare"}`, `hide {"obstacleId": "snare"}`, `tickCounter {"counterId": "dawn"}`},
				[]string{`tickCounter {"counterId": "dawn"}`},
			},
			"a secret edit of the scene beside an open move": {
				[]string{`updateScene {"updateMask": "worldEvents"}`, `tickCounter {"counterId": "dawn"}`},
				[]string{`tickCounter {"counterId": "dawn"}`},
			},
			"a glimpse of one who is dismissed": {[]string{showLurker, dismiss}, []string{dismiss}},
			"an edit of secrets beside an open one": {
				[]string{`updateCharacter {"characterId": "reeve", "character": {"grit": 9}}`, `updateCharacter {"characterId": "reeve", "character": {"name": "Osric"}}`},
				[]string{`updateCharacter {"characterId": "reeve", "character": {"name": "Osric"}}`},
			},
			"a call against one who then hides": {
				[]string{showLurker, `callForRoll {"characterId": "ines", "targetIds": ["lurker"]}`, hideLurker},
				[]string{`callForRoll {"characterId": "ines", "targetIds": ["lurker"]}`},
			},
		} {
			together, apart := s.open(mill()), s.open(mill())
			together.do(batch(test.batch...))
			var want []*gamev1.Event
			for _, line := range test.alone {
				apart.do(line)
				want = apart.spectator().log()[0].GetEvents()
			}
			equal(t, name, together.spectator().log()[0].GetEvents(), want)
		}

		owner := s.open(mill())
		owner.do(batch(inesAims, `updateCharacter {"characterId": "ines", "character": {"backstoryHooks": ["Turncoat"]}}`,
			`updateCharacter {"characterId": "ines", "character": {"kind": "CHARACTER_KIND_COMPLEX"}}`))
		lacks(t, "what a hero did before turning adversary", heard(owner.spectator().log()[0], nil), "Steady", "Turncoat")
	})
}

func TestThePlayersLogAddsUpOverABatchThatCancelsOut(t *testing.T) {
	owner := overGRPC.onFile(t).open(mill())
	owner.do(batch(`applyHarm {"characterId": "reeve", "stress": 2}`, `updateCharacter {"characterId": "reeve", "updateMask": "stress"}`))
	equal(t, "what players read", summaries(owner.spectator().log()[0]), []string{"The reeve takes 2 stress.", "The reeve's stress is set to 0."})
}

// One session gets a batch, and a copy of it gets the same commands one at a time from the same
// kind of caller.
func TestARandomBatchDoesWhatItsCommandsDoOneByOne(t *testing.T) {
	overGRPCAndREST(t, func(t *testing.T, over transport) {
		s, applied := over.onFile(t), map[bool]int{}
		playDeterministicGames(t, s, 4, func(t *testing.T, g *randomGame) {
			whole := g.owner.in(g.owner.session + "-whole")
			whole.restore(g.owner.export())
			watch := whole.spectator().watching()
			for range 30 {
				start, byPlayer := g.now, g.rand.IntN(3) == 0
				one, all := g.owner, whole
				if byPlayer {
					one, all = one.player(idsOf(start.GetCharacters())...), all.player(idsOf(start.GetCharacters())...)
				}
				var commands []*gamev1.Command
				var refusal error
				open := []string{visibleText(start)}
				// Most random commands are denied to a player, so a player gets more retries.
				retries := g.rand.IntN(16)
				if byPlayer {
					retries += 60
				}
				for refusal == nil && len(commands) < 5 {
					command := g.command()
					if !byPlayer && g.rand.IntN(3) == 0 {
						command = g.visibilityChange()
					}
					verb, _ := verbs.Of(command)
					if verb.Traits.GetNeedsLog() || verb.Name == "batch" || byPlayer && verb.Name == "createCharacter" || !isDeterministic(command, g.now) {
						continue
					}
					reply, err := one.call(requestFor(command))
					if err != nil && retries > 0 {
						retries--
						continue
					}
					commands, refusal = append(commands, command), err
					g.refresh()
					if err == nil {
						open = append(open, visibleText(g.now), spoken(changeIn(reply)))
					}
					if verb.Traits.GetRolls() {
						break
					}
				}

				_, err := all.call(requestFor(batchOf(commands)))
				equal(t, fmt.Sprint("the verdict on ", commands), reasonOf(err), reasonOf(refusal))
				if err != nil {
					equal(t, "its place", factsOf(status.Convert(err))["command"], fmt.Sprint(len(commands)-1))
					if commands = commands[:len(commands)-1]; len(commands) == 0 {
						continue
					}
					must[proto.Message](all, requestFor(batchOf(commands)))
				}
				applied[byPlayer] += len(commands)
				same(t, fmt.Sprint("the game after ", commands), game(whole.get()), game(g.now))
				onlyVisible(t, "the players' change", heard(watch.news(), nil), open...)
				same(t, "the players' copy", game(watch.held), game(g.owner.spectator().get()))
			}
		})
		if applied[false] < 50 || applied[true] < 20 {
			t.Errorf("%v commands were applied, which proves too little", applied)
		}
	})
}

// isDeterministic reports whether a command's result does not depend on the server's dice.
func isDeterministic(command *gamev1.Command, session *gamev1.Session) bool {
	if command.GetAdvanceRound() == nil && command.GetEndTurn() == nil {
		return true
	}
	for _, event := range session.GetScene().GetWorldEvents() {
		if chance := event.GetChancePercent(); chance > 0 && chance < 100 {
			return false
		}
	}
	return true
}

func TestEvaluateTakesABatch(t *testing.T) {
	c := overREST.onFile(t).as(key)
	evaluate := func(commands ...string) string {
		return `evaluate {"session": ` + millJSON + `, ` + strings.TrimPrefix(batch(commands...), "batch {")
	}
	answer := c.do(evaluate(batch(inesAims, inesRolls7))).(*apiv1.EvaluateResponse)
	equal(t, "the revision", answer.GetSession().GetRevision(), 2)
	equal(t, "the margin", answer.GetSteps()[0].GetResult().GetBatch().GetResults()[1].GetResolveAction().GetMargin(), 5)

	hundred := batch(strings.Split(strings.Repeat(`endScene`+"\n", 99)+`endScene`, "\n")...)
	c.refused(pastLimit, evaluate(strings.Split(strings.Repeat(hundred+"\n", 10)+`endScene`, "\n")...))
}
