package api

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

func TestPlayersAreToldWhatChangedInTheirOwnView(t *testing.T) {
	reeve := func(fields string) string {
		return `updateCharacter {"characterId": "reeve", "character": {` + fields + `}}`
	}
	const gate, dawn = `{"id": "gate", "name": "Sluice gate", "difficulty": "DIE_D8"}`, `{"id": "dawn", "name": "Dawn", "size": 6}`
	moves := []struct {
		line, told string
		quiet      bool
	}{
		{reeve(`"stress": 2, "grit": 5, "description": "Took the bribe"`), "The reeve's stress is set to 2.", false},
		{`undo`, "The director takes back the latest move. The reeve loses 2 stress.", false},
		{reeve(`"minorMilestones": 1, "metadata": {"mood": "foul"}`), "", false},
		{`spendMilestone {"characterId": "reeve", "addBoost": {"name": "Warrant", "benefits": [{"name": "Arrest", "kind": "BENEFIT_KIND_NARRATIVE"}]}}`, "", false},
		{`undo`, "The director takes back the latest move.", false},
		{`invokeBoost {"characterId": "reeve", "boost": "Writ", "benefits": [{"benefit": "Seize", "cost": "COST_DRAWBACK", "drawback": "Hoarse"}]}`,
			"The reeve's stress is set to 1. The reeve's Hoarse is set to severity 1.", false},
		{`updateCharacter {"characterId": "ines", "character": {"metadata": {"token": "ines.png"}}}`, "Ines's metadata changes.", true},
		{`updateCharacter {"characterId": "ines", "character": {"grit": 3}}`, "Ines's sheet is unchanged.", true},

		// What a thing was while it was hidden is not told.
		{`updateCharacter {"characterId": "lurker", "character": {"name": "Cass", "stress": 4}, "updateMask": "name,stress,hidden"}`, "Cass appears.", false},
		{`undo`, "The director takes back the latest move. Something passes out of sight.", false},
		{`narrate {"characterId": "lurker", "text": "Closer"}`, "", false},
		{`updateScene {"scene": {"counters": [` + dawn + `], "metadata": {"map": "yard"}}}`, "The scene's metadata changes.", true},
		{`updateScene {"scene": {"obstacles": [` + gate + `, {"id": "snare", "name": "A wire", "difficulty": "DIE_D4"}]}}`, "A wire appears.", false},
		{`hide {"obstacleId": "snare"}`, "Something passes out of sight.", false},
		{`overcome {"obstacleId": "snare"}`, "", false},
		{`beginTurns {"turnOrder": ["lurker", "ines", "bram"]}`, "Turns begin, in the order Ines and Bram.", false},
		{`updateScene {"scene": {"conflict": true, "turnOrder": ["ines", "lurker", "bram"]}}`, "The scene is now a conflict.", false},
		{`updateScene {"scene": {"turnOrder": ["bram", "lurker", "ines"]}}`, "The turn order is now Bram and Ines.", false},

		// Players see the harm from a hidden character, and see it reversed by a reroll.
		{`awardGrit {"characterId": "lurker", "reason": "GRIT_REASON_INSPIRATION"}`, "", false},
		{`resolveAction {"characterId": "lurker", "ability": "Strangler", "targetIds": ["bram"], "outOfTurn": true, ` + d4 + `, ` + harmful + `, ` + someDice + `}`,
			"Bram takes 1 stress.", false},
		{`rerollAction {"characterId": "lurker", "dice": {"ability": [1], "difficulty": 2}}`, "A roll is taken back, to be made again. Bram loses 1 stress.", false},

		{`concede {"characterId": "reeve"}`, "The reeve concedes.", false},
		{`endScene {"dismissAdversaries": true}`, "The scene ends: The mill yard. The adversary passes out of sight.", false},
		{batch(`reveal {"characterId": "reeve"}`, `hide {"characterId": "reeve"}`), "", false},
		{`reveal {"characterId": "reeve"}`, "The reeve appears.", false},
		{`createCharacter {"character": {"name": "A bailiff", "kind": "CHARACTER_KIND_COMPLEX"}}`, "A bailiff joins the game.", false},
		{`endScene {"dismissAdversaries": true}`, "The scene ends. The adversaries pass out of sight.", false},
	}
	secrets := regexp.MustCompile("Lurker|Snare|Doom|bribe|Warrant|Writ|Seize|Closer") // Case-sensitive, since the lower-case ids do get revealed.
	eachTransport(t, func(t *testing.T, over transport) {
		owner := over.onFile(t).open(mill())
		spectator := owner.spectator()
		for _, move := range moves {
			change := owner.toldOf(spectator, move.line)
			equal(t, "the secret in the news of "+move.line, secrets.FindString(heard(change, nil)), "")
			if move.told == "" {
				equal(t, move.line, summaries(change), nil)
				continue
			}
			equal(t, move.line, summaries(change), []string{move.told})
			equal(t, "whether it is quiet", change.GetEvents()[0].GetQuiet(), move.quiet)
		}
	})
}

// vitals maps a character's id and a quantity (stress, grit or a condition's severity) to its
// value. It has no zero entries.
type vitals map[[2]string]int32

func vitalsIn(session *gamev1.Session) vitals {
	f := vitals{}
	for _, c := range session.GetCharacters() {
		f.add(c.GetId(), "stress", c.GetStress())
		f.add(c.GetId(), "grit", c.GetGrit())
		for _, condition := range c.GetConditions() {
			f.add(c.GetId(), severityOf(condition.GetName()), condition.GetSeverity())
		}
	}
	return f
}

// severityOf returns the key of a condition of a random game. It uses the first letter, so that
// both spellings get the same key.
func severityOf(condition string) string { return fmt.Sprintf("severity of %c", condition[0]|' ') }

func (f vitals) add(id, what string, amount int32) {
	key := [2]string{id, what}
	if f[key] += amount; f[key] == 0 {
		delete(f, key)
	}
}

// read applies the changes that one event reports.
func (f vitals) read(event *gamev1.Event) {
	for _, thing := range event.GetAlterations().GetThings() {
		for _, d := range thing.GetDifferences() {
			was, _ := strconv.Atoi(d.GetWas())
			now, _ := strconv.Atoi(d.GetNow())
			switch id := thing.GetOf().GetId(); {
			case d.GetField() == "stress" || d.GetField() == "grit":
				f.add(id, d.GetField(), int32(now-was))
			case d.GetField() == "conditions" && d.GetItem() != "":
				f.add(id, severityOf(d.GetItem()), int32(now-was))
			case d.GetField() == "id" && d.GetNow() == "":
				f.forget(id)
			}
		}
	}
	if event.GetBoostInvoked() != nil && event.GetAlterations() != nil {
		return // The alterations already include the boost's costs.
	}

	id := event.GetSubject().GetId()
	action, harmed, soaked, rested := event.GetActionResolved(), event.GetHarmed(), event.GetHarmSoaked(), event.GetRested()
	f.add(id, "stress", harmed.GetStress()-soaked.GetStress()-rested.GetStress())
	f.add(id, "grit", action.GetRoll().GetGritEarned()+event.GetHelpRewarded().GetGrit()+event.GetGritAwarded().GetGrit()-action.GetGritPaid()-soaked.GetGritPaid())
	if harmed.GetCondition() != "" {
		f.add(id, severityOf(harmed.GetCondition()), harmed.GetSeverity())
	}
	if soaked.GetCondition() != "" {
		f.add(id, severityOf(soaked.GetCondition()), -1)
	}
	for _, treatment := range rested.GetTreatments() {
		f.add(id, severityOf(treatment.GetCondition()), -treatment.GetSeverity())
	}
	for _, condition := range rested.GetClearedConditions() {
		delete(f, [2]string{id, severityOf(condition)})
	}
	for _, choice := range event.GetBoostInvoked().GetChoices() {
		switch choice.GetCost() {
		case gamev1.Cost_COST_STRESS:
			f.add(id, "stress", 2)
		case gamev1.Cost_COST_DRAWBACK:
			f.add(id, "stress", 1)
			f.add(id, severityOf(choice.GetDrawback()), 1)
		case gamev1.Cost_COST_GRIT:
			f.add(id, "grit", -1)
		}
	}
	if event.GetCharacterDeleted() != nil {
		f.forget(id)
	}
}

func (f vitals) forget(id string) {
	maps.DeleteFunc(f, func(key [2]string, _ int32) bool { return key[0] == id })
}

// ofPlayers keeps those of a session's player characters.
func (f vitals) ofPlayers(session *gamev1.Session) vitals {
	kept := maps.Clone(f)
	maps.DeleteFunc(kept, func(key [2]string, _ int32) bool {
		return !slices.ContainsFunc(session.GetCharacters(), func(c *gamev1.Character) bool {
			return c.GetId() == key[0] && c.GetKind() == gamev1.CharacterKind_CHARACTER_KIND_PLAYER
		})
	})
	return kept
}

// apiWord finds camelCase, an enum, a revision, and an id of a random game.
var apiWord = regexp.MustCompile(`\b[a-z]+[A-Z]\w*|\w_\w|[Rr]evision|\b[coke](-SECRET)?-\d+x`)

func TestTheLogAloneAddsUpInPlainWords(t *testing.T) {
	playGames(t, overGRPC.onFile(t), 6, func(t *testing.T, g *randomGame) {
		director, spectator := g.owner.watching(), g.owner.spectator().watching()
		told, seen := vitalsIn(g.now), vitalsIn(g.now)
		for range 200 {
			command := g.command()
			if g.rand.IntN(12) == 0 {
				command = undo
			}
			if _, err := g.player().call(requestFor(command)); err == nil {
				g.refresh()
			} else if refusal := status.Convert(err); (refusal.Code() == codes.FailedPrecondition || refusal.Code() == codes.PermissionDenied) && apiWord.MatchString(refusal.Message()) {
				t.Fatalf("a player is told %q", refusal.Message())
			} else if _, err := g.play(command); err != nil {
				continue
			}

			for watch, sums := range map[*stream]vitals{director: told, spectator: seen} {
				for _, event := range watch.news().GetChange().GetEvents() {
					if sums.read(event); apiWord.MatchString(event.GetSummary()) {
						t.Fatalf("the log says %q", event.GetSummary())
					}
				}
			}
			if want := vitalsIn(g.now); !maps.Equal(told, want) {
				t.Fatalf("after %v the log gives %v, and the sheets %v", command, told, want)
			}
			if got, want := seen.ofPlayers(g.now), told.ofPlayers(g.now); !maps.Equal(got, want) {
				t.Fatalf("after %v the players' log gives %v, and the sheets %v", command, got, want)
			}
		}
	})
}

func TestAnUndoSaysWhatItTakesBack(t *testing.T) {
	const back = "The director takes back "
	eachTransport(t, func(t *testing.T, over transport) {
		owner := over.onFile(t).open(mill())
		spectator := owner.spectator()
		undoes := func(line, want string) {
			t.Helper()
			owner.do(line)
			equal(t, "the undo of "+line, summaries(owner.toldOf(spectator, `undo`)), []string{want})
		}
		owner.do(`applyHarm {"characterId": "ines", "stress": 10}`)
		undoes(`soakHarm `+ines, back+"Ines's soak. Ines is taken out again. Ines gets back 1 stress and 1 grit.")
		equal(t, "the director's words", owner.log()[2].GetEvents()[0].GetSummary(),
			back+"the latest move (Ines soaks 1 stress for 1 grit). Ines is taken out again. Ines gets back 1 stress and 1 grit.")
		owner.do(`undo`)

		owner.do(`beginTurns {"turnOrder": ["ines", "bram", "lurker"]}`)
		undoes(nextTurn, back+"Ines's turn. Play goes back to Situation.")
		owner.do(nextTurn)
		undoes(nextTurn, back+"Bram's turn. It is Ines's turn again.")
		undoes(batch(inesAims, `cancelBoost `+ines), back+"several moves. Ines loses 2 stress.")

		// Nothing is said of what players did not see, or can no longer see.
		owner.do(nextTurn)
		undoes(nextTurn, back+"the latest move. It is Bram's turn again.")
		owner.do(nextTurn)
		undoes(nextTurn, back+"Ines's turn. It is round 1 again.")
		undoes(secretRoll, back+"the latest move.")
		undoes(`reveal {"characterId": "lurker"}`, back+"the latest move. Something passes out of sight.")
		lacks(t, "the event", heard(spectator.log()[owner.get().GetRevision()-2].GetEvents()[0], nil), "Lurker")
	})
}
