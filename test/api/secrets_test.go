package api

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

// markerPattern matches the unique ids, names and texts that randomgame generates. The tests use
// them as canaries for leaks, except for narration, which every seat may see.
var markerPattern = regexp.MustCompile(`(c|o|k|e|[A-Z][a-z]+)(-SECRET)?-[0-9]+x`)

func markersIn(text string) []string {
	return slices.DeleteFunc(markerPattern.FindAllString(text, -1), func(marker string) bool { return strings.HasPrefix(marker, "Narration") })
}

// visibleText returns what players may see of a director's session, as text. It implements the rule
// independently of the server's code.
func visibleText(session *gamev1.Session) string {
	open := []any{session.GetName(), session.GetMetadata(), session.GetScene().GetName(), session.GetScene().GetDescription(), session.GetScene().GetMetadata()}
	for _, c := range session.GetCharacters() {
		if c.GetHidden() {
			continue
		}
		play := c.GetPlay()
		open = append(open, c.GetId(), c.GetName(), play.GetIntention(), play.GetHeldAction())
		if c.GetKind() == gamev1.CharacterKind_CHARACTER_KIND_PLAYER || c.GetAlly() {
			open = append(open, c.GetSkillSets(), c.GetBoosts(), c.GetBackstoryHooks(), c.GetTraumas(), c.GetResources(), c.GetMetadata(),
				c.GetDescription(), play.GetWaitingBoost(), play.GetCooldowns())
		}
	}
	for _, obstacle := range session.GetScene().GetObstacles() {
		if !obstacle.GetHidden() {
			open = append(open, obstacle.GetId(), obstacle.GetName(), obstacle.GetDescription())
		}
	}
	for _, counter := range session.GetScene().GetCounters() {
		if !counter.GetHidden() {
			open = append(open, counter)
		}
	}
	for _, event := range session.GetScene().GetWorldEvents() {
		if event.GetFired() {
			open = append(open, event.GetId(), event.GetText())
		}
	}
	return fmt.Sprintln(open...)
}

// whispered returns the text of the whispers in a change.
func whispered(change *gamev1.Change) (words string) {
	for _, event := range change.GetEvents() {
		if said := event.GetNarrated(); said.GetWhisper() != nil {
			words += fmt.Sprintln(said.GetText())
		}
	}
	return words
}

// spoken returns what the characters that are not hidden say in a director's change.
func spoken(change *gamev1.Change) (words string) {
	for _, event := range change.GetEvents() {
		if !event.GetSubject().GetHidden() && event.GetNarrated().GetWhisper() == nil {
			words += fmt.Sprintln(event.GetActionResolved().GetIntention(), event.GetActivityTaken().GetDescription(),
				event.GetRested().GetProjects(), event.GetNarrated().GetText())
		}
	}
	return words
}

// visibilityChange returns a move that changes what players may see.
func (g *randomGame) visibilityChange() *gamev1.Command {
	if g.rand.IntN(5) == 0 {
		return undo
	}
	if g.rand.IntN(3) == 0 {
		scene := g.now.GetScene().CloneVT()
		for _, obstacle := range scene.Obstacles {
			obstacle.Hidden = g.rand.IntN(2) == 0
		}
		for _, counter := range scene.Counters {
			counter.Hidden = g.rand.IntN(2) == 0
		}
		return &gamev1.Command{Verb: &gamev1.Command_UpdateScene{UpdateScene: &gamev1.UpdateScene{Scene: scene}}}
	}
	// It becomes a player character, or else an ally or an adversary that is shown or hidden.
	character := pick(g, g.now.GetCharacters())
	edit := &gamev1.Character{Kind: gamev1.CharacterKind_CHARACTER_KIND_COMPLEX, Hidden: !character.GetHidden(), Ally: g.rand.IntN(3) == 0}
	if g.rand.IntN(3) == 0 {
		edit = &gamev1.Character{Kind: gamev1.CharacterKind_CHARACTER_KIND_PLAYER}
	}
	return &gamev1.Command{Verb: &gamev1.Command_UpdateCharacter{UpdateCharacter: &gamev1.UpdateCharacter{
		CharacterId: character.GetId(), Character: edit, UpdateMask: &fieldmaskpb.FieldMask{Paths: []string{"kind", "hidden", "ally", "members"}},
	}}}
}

// calledRoll returns the roll that a player character has been called to make, or
// else a call for one against anybody, hidden or not.
func (g *randomGame) calledRoll() *gamev1.Command {
	for _, c := range g.now.GetCharacters() {
		if c.GetKind() != gamev1.CharacterKind_CHARACTER_KIND_PLAYER || c.GetTakenOut() || len(c.GetSkillSets()) == 0 {
			continue
		}
		if c.GetPlay().GetCalledRoll().GetOutOfTurn() {
			return &gamev1.Command{Verb: &gamev1.Command_ResolveAction{ResolveAction: &gamev1.ResolveAction{
				CharacterId: c.GetId(), Ability: c.GetSkillSets()[0].GetName(), Called: true,
			}}}
		}
		return &gamev1.Command{Verb: &gamev1.Command_CallForRoll{CallForRoll: &gamev1.CallForRoll{
			CharacterId: c.GetId(), Difficulty: gamev1.Die_DIE_D4, OutOfTurn: true,
			TargetIds: []string{pick(g, g.now.GetCharacters()).GetId()}, Stakes: &gamev1.Stakes{OnSuccess: &gamev1.Stake{}},
		}}}
	}
	return g.command()
}

// ambush returns the next step of an attack between any two characters, hidden or not: the attack,
// an assist, or the defence.
func (g *randomGame) ambush() *gamev1.Command {
	other := pick(g, g.now.GetCharacters())
	for _, c := range g.now.GetCharacters() {
		switch defence := c.GetPlay().GetDefence(); {
		case defence == nil:
		case len(defence.GetAssists()) == 0 && g.rand.IntN(2) == 0:
			return &gamev1.Command{Verb: &gamev1.Command_AssistAction{AssistAction: &gamev1.AssistAction{
				CharacterId: other.GetId(), ActorId: c.GetId(), Defence: true, Ability: other.GetSkillSets()[0].GetName(), Difficulty: gamev1.Die_DIE_D12,
			}}}
		default:
			return &gamev1.Command{Verb: &gamev1.Command_Defend{Defend: &gamev1.Defend{CharacterId: c.GetId(), Ability: c.GetSkillSets()[0].GetName()}}}
		}
	}
	return &gamev1.Command{Verb: &gamev1.Command_Attack{Attack: &gamev1.Attack{
		CharacterId: other.GetId(), Ability: other.GetSkillSets()[0].GetName(), TargetIds: []string{pick(g, g.now.GetCharacters()).GetId()}, OutOfTurn: true,
	}}}
}

// onlyVisible fails the test if text has a marker that is in none of the open texts.
func onlyVisible(t testing.TB, what, text string, open ...string) {
	t.Helper()
	allowed := markersIn(strings.Join(open, " "))
	for _, marker := range markersIn(text) {
		if !slices.Contains(allowed, marker) {
			t.Fatalf("%s has the secret %s: %q", what, marker, text)
		}
	}
}

func TestNoSecretReachesAPlayerOrASpectator(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		var withheld, replayed int
		// Any other language words each event afresh, so the last two games are in those.
		others := map[transport][]string{overGRPC: {"de", "es"}, overREST: {"fr", "ja"}, overSocket: {"ja", "de"}}
		languages, games := append([]string{"en", "en", "en", "en"}, others[over]...), 0
		playGames(t, over.onFile(t), uint64(len(languages)), func(t *testing.T, g *randomGame) {
			g.owner = g.owner.speaking(languages[games%len(languages)])
			games++
			spectator := g.owner.spectator()
			watch := spectator.watching()
			fromLog, opening := watch.held.CloneVT(), visibleText(g.now)
			var streamed []*gamev1.Change
			whole := g.owner.watching()
			for turn := range 120 {
				command := g.command()
				switch turn % 6 {
				case 0:
					command = g.visibilityChange()
				case 1, 2:
					command = g.calledRoll()
				case 3:
					command = g.ambush()
				}
				request := with(requestFor(command), requestID(fmt.Sprint("turn ", turn)))
				player, before, asked := g.player(), visibleText(g.now), heard(request, nil)

				for _, question := range questionsAbout(command) {
					onlyVisible(t, fmt.Sprint("the answer to ", question), heard(player.call(question)), before, heard(question, nil))
				}
				// The player tries each move first, and the director makes those that it may not.
				reply, err := player.call(request)
				if err != nil {
					onlyVisible(t, fmt.Sprint("the refusal of ", request), heard(reply, err), before, asked)
					if _, err := g.owner.call(request); err != nil {
						continue
					}
				}
				g.refresh()
				unfiltered := whole.news().GetChange()
				after, said := visibleText(g.now), spoken(unfiltered)
				change := watch.news().GetChange()
				streamed = append(streamed, change)
				onlyVisible(t, fmt.Sprint("the change for ", request), heard(change, nil), before, after, said)
				seen := player.get()
				onlyVisible(t, "the session", heard(seen, nil)+heard(player.try(`getMe`)), after)
				onlyVisible(t, "what should be shown, but is not,", after, heard(seen, nil))
				same(t, "the copy from the stream", watch.held, seen)
				withheld += len(markersIn(heard(g.now, nil))) - len(markersIn(heard(seen, nil)))

				if words := whispered(unfiltered); words != "" { // The player may hear what the spectator does not.
					change = must[*apiv1.ListChangesResponse](player, &apiv1.ListChangesRequest{AfterRevision: change.GetRevision() - 1}).GetChanges()[0]
					said += words
					onlyVisible(t, "the player's change", heard(change, nil), before, after, said)
				}
				if err == nil {
					same(t, "the change in the player's answer", changeIn(reply), change)
					onlyVisible(t, "the player's answer", heard(reply, nil), before, after, said)
				}
				if reply, err = player.call(request); err != nil {
					onlyVisible(t, "the refusal of a replay", heard(reply, err), after, asked)
					continue
				}
				replayed++
				same(t, "the change in a replay", changeIn(reply), change)
				onlyVisible(t, "a replay", heard(reply, nil), before, after, said)
			}

			// The log has the same changes as the stream, whatever has been hidden or revealed since.
			log := spectator.log()
			equal(t, "the log beside the stream", log, streamed)
			for _, change := range log {
				follow(t, fromLog, change)
			}
			same(t, "the copy from the log", fromLog, spectator.get())
			checkLookingBack(t, g, spectator, opening)
			checkLookingBack(t, g, g.player(), opening)
		})
		if withheld < 1000 || replayed < 10 {
			t.Errorf("%d markers were withheld and %d answers checked, which proves too little", withheld, replayed)
		}
	})
}

// checkLookingBack checks that a seat's story and searches give away nothing that its log lacks.
// opening is what it saw of the session at the start.
func checkLookingBack(t *testing.T, g *randomGame, seat caller, opening string) {
	t.Helper()
	log := seat.log()
	onlyVisible(t, "the story", seat.story(), fmt.Sprint(log), heard(seat.get(), nil), opening)
	markers := markersIn(fmt.Sprint(g.owner.log()))
	for range 15 {
		marker := pick(g, markers)
		equal(t, "the search for "+marker, seat.find(marker), revisionsWhere(log, func(change *gamev1.Change) bool {
			return slices.ContainsFunc(change.GetEvents(), func(event *gamev1.Event) bool {
				return strings.Contains(strings.ToLower(event.GetSummary()), strings.ToLower(marker))
			})
		}))
	}
}

// questionsAbout returns the reads that a client might make before a command.
func questionsAbout(command *gamev1.Command) (questions []proto.Message) {
	if id := actorOf(command); id != "" {
		questions = append(questions, &apiv1.GetCharacterRequest{CharacterId: id}, &apiv1.ListOptionsRequest{CharacterId: id})
	}
	if action := command.GetResolveAction(); action != nil {
		questions = append(questions, &apiv1.PreviewActionRequest{Action: action})
	}
	if defence := command.GetDefend(); defence != nil {
		questions = append(questions, &apiv1.PreviewActionRequest{Defence: defence})
	}
	return questions
}
