package engine_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/boonbane/boonbane/engine"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

func findOption(options []*gamev1.Option, verb, boost string, cost gamev1.Cost) *gamev1.Option {
	for _, option := range options {
		if option.Verb == verb && option.Boost == boost && option.Cost == cost {
			return option
		}
	}
	return nil
}

// usedBy lists the options that a command uses, and the characters that it is for.
func usedBy(command *gamev1.Command) (used []*gamev1.Option, characterIDs []string) {
	used = append(used, &gamev1.Option{Verb: verbOf(command)})
	if invoke := command.GetInvokeBoost(); invoke != nil {
		used = append(used, &gamev1.Option{Verb: "invokeBoost", Boost: invoke.Boost})
		for _, choice := range invoke.Benefits {
			used = append(used, &gamev1.Option{Verb: "invokeBoost", Boost: invoke.Boost, Cost: choice.Cost})
		}
	}
	if boost := command.GetDefend().GetBoost(); boost != nil {
		used = append(used, &gamev1.Option{Verb: "defend", Boost: boost.Boost})
		for _, choice := range boost.Benefits {
			used = append(used, &gamev1.Option{Verb: "defend", Boost: boost.Boost, Cost: choice.Cost})
		}
	}
	characterIDs = append(characterIDs, command.GetAwardMilestone().GetCharacterIds()...)
	for _, plan := range command.GetApplyRest().GetCharacters() {
		characterIDs = append(characterIDs, plan.CharacterId)
	}
	message := command.ProtoReflect()
	body := message.Get(message.WhichOneof(message.Descriptor().Oneofs().Get(0))).Message().Interface()
	if request, ok := body.(interface{ GetCharacterId() string }); ok && request.GetCharacterId() != "" {
		characterIDs = append(characterIDs, request.GetCharacterId())
	}
	return used, characterIDs
}

var verbsOfPlay = slices.DeleteFunc(oneofNames(&gamev1.Command{}, "verb"), func(verb string) bool {
	return slices.Contains(strings.Fields("revealDice createSession updateSession createCharacter updateCharacter deleteCharacter updateScene"), verb) ||
		slices.Contains(strings.Fields("createPrepared updatePrepared deletePrepared"), verb)
})

func TestNothingThatIsClosedIsAccepted(t *testing.T) {
	playGames(t, func(m move) bool {
		hazard := m.command.GetAttack() != nil && m.command.GetAttack().CharacterId == "" // It is no character's option.
		if m.step == nil || m.number%3 != 0 || hazard || !slices.Contains(verbsOfPlay, verbOf(m.command)) {
			return false
		}
		used, ids := usedBy(m.command)
		ids = append(ids, m.state.Characters[0].Character.Id)
		options := must(engine.Options(m.state, ids[0], nil))
		for _, u := range used {
			if option := findOption(options, u.Verb, u.Boost, u.Cost); !option.GetOpen() {
				t.Fatalf("{%v} was accepted, but listed as {%v}", u, option)
			}
		}
		return true
	})
}

func TestWhateverIsOpenIsAcceptedInSomeForm(t *testing.T) {
	playGames(t, func(m move) bool {
		if m.number%10 != 0 {
			return false
		}
		id := m.state.Characters[m.number/10%len(m.state.Characters)].Character.Id
		var accepted []*gamev1.Option
		options := must(engine.Options(m.state, id, func(command *gamev1.Command) error {
			_, err := engine.Apply(m.state, command, newDice(m.seed))
			if used, ids := usedBy(command); err == nil && (ids == nil || ids[0] == id) {
				accepted = append(accepted, used...)
			}
			return err
		}))
		for _, option := range options {
			if proven := findOption(accepted, option.Verb, option.Boost, option.Cost) != nil; option.Open != proven {
				t.Fatalf("{%v} is listed, but its acceptance is %t", option, proven)
			}
			if option.Open != (option.Reason == "") || option.Open != (option.Message == "") {
				t.Fatalf("{%v} needs a reason and a message exactly if it is closed", option)
			}
		}
		return true
	})
}

const duel = `
	characters {id: "nell" skill_sets {name: "Aeronaut" die: DIE_D6}
		boosts {name: "Tailwind" benefits {name: "Lift" kind: BENEFIT_KIND_SHIFT_ODDS}}
		boosts {name: "Storm sense" condition: "In foul weather" benefits {name: "Read" kind: BENEFIT_KIND_SHIFT_ODDS}}}`

func TestOptionsListEveryVerbBoostAndCost(t *testing.T) {
	options := must(engine.Options(played(duel), "nell", nil))
	var verbs []string
	for _, option := range options[:len(verbsOfPlay)] {
		verbs = append(verbs, option.Verb)
	}
	if !slices.Equal(verbs, verbsOfPlay) {
		t.Errorf("got verbs %v, want %v", verbs, verbsOfPlay)
	}
	var reasons []string
	for _, option := range options[len(verbsOfPlay):] {
		reasons = append(reasons, option.Reason)
	}
	want := append([]string{"", "", "", "CANNOT_AFFORD", "COST_NOT_ALLOWED", "", "", "", ""}, slices.Repeat([]string{"NOTHING_TO_DEFEND"}, 9)...)
	if !slices.Equal(reasons, want) {
		t.Errorf("got reasons %q for the boosts, want %q", reasons, want)
	}
}

// asPlayer stands in for a seat that may not see hidden characters or state its own terms.
func asPlayer(state *gamev1.State) func(*gamev1.Command) error {
	return func(command *gamev1.Command) error {
		if actor, _ := engine.CharacterOf(state, command.GetAssistAction().GetActorId()); actor.GetHidden() {
			return engine.Refuse(engine.NotFound, "There is no %s.", actor.Id)
		}
		if action := command.GetResolveAction(); action != nil && !action.Called || command.GetTickCounter() != nil || command.GetAttack() != nil {
			return engine.Refuse("PERMISSION_DENIED", "That is the director's to do.")
		}
		_, err := engine.Apply(state, command, newDice(1))
		return err
	}
}

func TestOptionsGiveTheMostTellingRefusal(t *testing.T) {
	state := played(duel)
	options := must(engine.Options(state, "nell", asPlayer(state)))
	for verb, want := range map[string]string{"resolveAction": "NO_ROLL_CALLED", "tickCounter": "PERMISSION_DENIED", "fireEvent": "NOT_FOUND"} {
		if got := findOption(options, verb, "", 0).Reason; got != want {
			t.Errorf("%s is closed for %q, want %q", verb, got, want)
		}
	}
}

func TestOptionsBlameNoBystanderWhenThereIsNobodyToHelp(t *testing.T) {
	state := played(duel+`characters {id: "jory"} scene {turn_order: ["nell", "jory"]}`, "advance_round {to: ADVANCE_TO_TURN}")
	got := findOption(must(engine.Options(state, "nell", nil)), "assistAction", "", 0)
	if want := "Nobody else is about to act. Help on their turn, or while they hold an action."; got.Reason != "NOT_YOUR_TURN" || got.Message != want {
		t.Errorf("got {%v}, want NOT_YOUR_TURN and %q", got, want)
	}
}

func TestOptionsDoNotDependOnWhoIsHidden(t *testing.T) {
	for _, visible := range []string{"", `characters {id: "jory"}`} {
		alone := played(duel+visible+`scene {turn_order: ["nell"]}`, "advance_round {}")
		stalked := played(duel+visible+`characters {id: "a-shade" kind: CHARACTER_KIND_COMPLEX hidden: true}
			scene {turn_order: ["a-shade", "nell"]}`, "advance_round {to: ADVANCE_TO_TURN}")
		got, want := must(engine.Options(stalked, "nell", asPlayer(stalked))), must(engine.Options(alone, "nell", asPlayer(alone)))
		if !slices.EqualFunc(got, want, func(a, b *gamev1.Option) bool { return proto.Equal(a, b) }) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestOptionsPassOnAFailure(t *testing.T) {
	broken := errors.New("broken")
	if _, err := engine.Options(played(duel), "nell", func(*gamev1.Command) error { return broken }); !errors.Is(err, broken) {
		t.Errorf("got %v, want the error from try", err)
	}
	if _, err := engine.Options(played(duel), "nobody", nil); reasonOf(t, err) != engine.NotFound {
		t.Errorf("got %v for an unknown character", err)
	}
}
