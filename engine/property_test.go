package engine_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/boonbane/boonbane/client"
	"github.com/boonbane/boonbane/engine"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/testkit/randomgame"
	"github.com/boonbane/boonbane/internal/verbs"
)

const (
	games           = 40
	commandsPerGame = 200
)

// A move is one command of a random game, and what came of it.
type move struct {
	seed    uint64
	number  int
	state   *gamev1.State
	command *gamev1.Command
	step    *engine.Step // nil if it was refused
	err     error
	faces   []int32
}

// playGames calls check with every move of the seeded games. It fails if check returns true too
// rarely, so that a test cannot pass without checking anything.
func playGames(t *testing.T, check func(m move) (checked bool)) {
	t.Helper()
	var m move
	defer func() {
		if t.Failed() {
			t.Logf("at seed %d, move %d: %v", m.seed, m.number, m.command)
		}
	}()
	checks := 0
	for seed := range uint64(games) {
		generator, dice := randomgame.New(seed, randomgame.Options{}), newDice(seed)
		state := must(engine.New(generator.Session(), dice)).State
		for number := range commandsPerGame {
			m = move{seed: seed, number: number, state: state, command: generator.Command(engine.SessionOf(state))}
			dice.faces = nil
			m.step, m.err = engine.Apply(state, m.command, dice)
			m.faces = dice.faces
			if check(m) {
				checks++
			}
			if m.step != nil {
				state = m.step.State
			}
		}
	}
	if checks < games {
		t.Errorf("only %d moves had anything to check", checks)
	}
}

// playSteps is playGames for the commands that were accepted.
func playSteps(t *testing.T, check func(m move)) {
	t.Helper()
	playGames(t, func(m move) bool {
		if m.step != nil {
			check(m)
		}
		return m.step != nil
	})
}

func verbOf(command *gamev1.Command) string {
	message := command.ProtoReflect()
	return message.WhichOneof(message.Descriptor().Oneofs().Get(0)).JSONName()
}

func TestRandomGamesPlayEveryVerbAndEvent(t *testing.T) {
	seen := map[string]bool{}
	playSteps(t, func(m move) {
		seen[verbOf(m.command)] = true
		for _, event := range m.step.Events {
			seen[kindOf(event)] = true
		}
	})
	needLog := strings.Fields("undo revealDice createSession undone diceRevealed sessionCreated sessionImported")
	for _, name := range slices.Concat(oneofNames(&gamev1.Command{}, "verb"), oneofNames(&gamev1.Event{}, "detail")) {
		if !seen[name] && !slices.Contains(needLog, name) {
			t.Errorf("no game had %s", name)
		}
	}
}

func TestApplyNeverModifiesItsInput(t *testing.T) {
	var pristine *gamev1.State
	playGames(t, func(m move) bool {
		if m.number > 0 {
			wantEqual(t, "the state after a command", m.state, pristine)
		}
		command := m.command.CloneVT()
		_, _ = engine.Apply(m.state, command, newDice(1))
		wantEqual(t, "the command", command, m.command)
		if pristine = m.state.CloneVT(); m.step != nil {
			pristine = m.step.State.CloneVT()
		}
		return true
	})
}

func TestARefusalRollsNothing(t *testing.T) {
	playGames(t, func(m move) bool {
		if reasonOf(t, m.err) != "" && (m.step != nil || len(m.faces) > 0) {
			t.Fatalf("refused with %v, yet gave %v and rolled %v", m.err, m.step, m.faces)
		}
		return m.err != nil
	})
}

func TestEveryStateIsLegal(t *testing.T) {
	playSteps(t, func(m move) {
		if err := engine.Check(m.step.State); err != nil {
			t.Fatal(err)
		}
		// The size limit relies on this.
		if cached := (proto.MarshalOptions{UseCachedSize: true}).Size(m.step.State); cached != m.step.State.SizeVT() {
			t.Fatalf("the cached size is %d, and the true one %d", cached, m.step.State.SizeVT())
		}
		for _, c := range engine.SessionOf(m.step.State).Characters {
			prepared := c.Play.WaitingBoost != nil || c.Play.HeldAction != nil || len(c.Play.Assists) > 0
			if c.Stress < 0 || c.Stress > c.MaxStress || c.Grit < 0 || c.TakenOut && (prepared || c.Play.Defence != nil) {
				t.Fatalf("out of bounds: %v", c)
			}
		}
	})
}

func TestPlayEarnsNoGritAboveTheCap(t *testing.T) {
	playGames(t, func(m move) bool {
		limit := m.state.Settings.HouseRules.MaxGrit
		if m.step == nil || limit == 0 || isUpdate(m.command) {
			return false
		}
		for _, c := range engine.SessionOf(m.step.After).Characters {
			if was, ok := engine.CharacterOf(m.state, c.Id); ok && c.Grit > max(limit, was.Grit) {
				t.Fatalf("grit went from %d to %d under a cap of %d", was.Grit, c.Grit, limit)
			}
		}
		return true
	})
}

func TestAStepHoldsExactlyWhatChanged(t *testing.T) {
	playSteps(t, func(m move) {
		before, after := m.step.Before, m.step.After
		wantEqual(t, "patched forward", engine.Patch(m.state, before, after), m.step.State)
		wantEqual(t, "patched back", engine.Patch(m.step.State, after, before), m.state)

		held, change, want := engine.SessionOf(m.state).CloneVT(), engine.ChangeOf(before, after, m.step.Events), engine.SessionOf(m.step.State)
		change.Revision, want.Revision = 1, 1 // the engine counts no revisions
		if err := client.Apply(held, change); err != nil {
			t.Fatal(err)
		}
		wantEqual(t, "a client's copy", held, want)

		idle := after.Scene != nil && after.Scene.EqualVT(before.Scene) || after.Settings != nil && after.Settings.EqualVT(before.Settings)
		for _, c := range after.Characters {
			idle = idle || slices.ContainsFunc(before.Characters, c.EqualVT)
		}
		if idle {
			t.Fatalf("a part that did not change is in %v", after)
		}
	})
}

func TestEveryDieIsLoggedInOrder(t *testing.T) {
	playSteps(t, func(m move) {
		var logged []int32
		for _, event := range m.step.Events {
			for _, roll := range []*gamev1.Roll{event.GetActionResolved().GetRoll(), event.GetQuickActionResolved().GetRoll(), event.GetActionAssisted().GetRoll()} {
				if len(roll.GetAbilityRolls()) > 0 && !roll.Entered {
					logged = append(append(logged, roll.AbilityRolls...), roll.DifficultyRoll)
				}
			}
			if chance := event.GetChanceRolled(); chance != nil {
				logged = append(logged, chance.Roll)
			}
		}
		if !slices.Equal(logged, m.faces) {
			t.Fatalf("rolled %v, but logged %v", m.faces, logged)
		}
	})
}

func TestNobodyTakesTwoTurnsOrIsPassedOver(t *testing.T) {
	var had map[string]bool
	playGames(t, func(m move) bool {
		if m.number == 0 {
			had = map[string]bool{}
		}
		if m.step == nil {
			return false
		}
		order := slices.Clone(m.state.Scene.TurnOrder)
		for _, event := range m.step.Events {
			switch id, phase := event.Subject.GetId(), event.GetPhaseBegan().GetPhase(); {
			case event.GetTurnBegan() != nil || event.GetTurnSkipped() != nil:
				if had[id] {
					t.Fatalf("%s has a second turn", id)
				}
				had[id] = true
			case phase == gamev1.Phase_PHASE_EVENTS:
				if slices.ContainsFunc(order, func(id string) bool { return !had[id] }) {
					t.Fatalf("Events began when, of %v, only %v had had a turn", order, had)
				}
			case phase == gamev1.Phase_PHASE_SITUATION:
				order = m.step.State.Scene.TurnOrder[:len(order)]
				clear(had)
			case event.GetSceneStarted() != nil || event.GetSceneEnded() != nil || event.GetTurnsBegan() != nil:
				clear(had)
			}
		}
		return m.command.GetAdvanceRound() != nil
	})
}

func TestAJumpEqualsItsSteps(t *testing.T) {
	arrived := map[string]func(*gamev1.Scene) bool{
		"ADVANCE_TO_TURN":  func(s *gamev1.Scene) bool { return s.FreePlay || s.ActiveCharacterId != "" },
		"ADVANCE_TO_ROUND": func(s *gamev1.Scene) bool { return s.FreePlay || s.Phase == gamev1.Phase_PHASE_SITUATION },
	}
	step := command("advance_round {}")
	playGames(t, func(m move) bool {
		to := m.command.GetAdvanceRound().GetTo().String()
		if arrived[to] == nil {
			return false
		}
		jump, err := engine.Apply(m.state, command("advance_round {to: %s}", to), newDice(m.seed))
		if reasonOf(t, err) == engine.NoOneCanAct || reasonOf(t, err) == engine.DefencePending {
			return false
		}
		dice := newDice(m.seed)
		stepped := must(engine.Apply(m.state, step, dice))
		events := stepped.Events
		for !arrived[to](stepped.State.Scene) {
			stepped = must(engine.Apply(stepped.State, step, dice))
			events = append(events, stepped.Events...)
		}
		wantEqual(t, "the state", jump.State, stepped.State)
		wantEqual(t, "the events", &gamev1.Change{Events: jump.Events}, &gamev1.Change{Events: events})
		return true
	})
}

func TestARerollEndsAsIfItsDiceHadComeFirst(t *testing.T) {
	playGames(t, func(m move) bool {
		action, defence := m.command.GetResolveAction(), m.command.GetDefend()
		id := action.GetCharacterId() + defence.GetCharacterId()
		if m.step == nil || id == "" || action.GetAutomatic() || defence.GetBoost() != nil || m.state.Settings.HouseRules.NoGritAfterSpending {
			return false
		}
		if slices.ContainsFunc(m.step.Events, func(event *gamev1.Event) bool { return event.GetDefenceEnded() != nil }) {
			return false // J6: that is not taken back.
		}
		actor, _ := engine.CharacterOf(m.state, id)
		second, err := engine.Apply(m.step.State, command("reroll_action {character_id: %q}", actor.Id), newDice(uint64(m.number)))
		if (actor.Grit == 0) != (reasonOf(t, err) == engine.CannotAfford) {
			t.Fatalf("a reroll with %d grit before the roll gave %v", actor.Grit, err)
		}
		if actor.Grit == 0 {
			return false
		}

		// The grit is paid first, since under a cap the order matters.
		poorer := m.state.CloneVT()
		payer, _ := engine.CharacterOf(poorer, actor.Id)
		payer.Grit--
		roll, again := engine.ResultOf(command("reroll_action {}"), second.Events).GetRerollAction(), m.command.CloneVT()
		if dice := (&gamev1.EnteredDice{Ability: roll.AbilityRolls, Difficulty: roll.DifficultyRoll}); action != nil {
			again.GetResolveAction().Dice = dice
		} else {
			again.GetDefend().Dice = dice
		}
		want := must(engine.Apply(poorer, again, nil)).State
		wantEqual(t, "the game", withoutRerolls(second.State), withoutRerolls(want))
		return true
	})
}

func withoutRerolls(state *gamev1.State) *gamev1.State {
	state = state.CloneVT()
	for _, c := range state.Characters {
		c.Reroll = nil
	}
	return state
}

func TestAPreviewAgreesWithTheAction(t *testing.T) {
	playGames(t, func(m move) bool {
		action, defence := m.command.GetResolveAction(), m.command.GetDefend()
		if action == nil && defence == nil {
			return false
		}
		pool, odds, err := engine.Preview(m.state, action)
		if defence != nil {
			pool, odds, err = engine.PreviewDefence(m.state, defence)
		}
		if fmt.Sprint(err) != fmt.Sprint(m.err) {
			t.Fatalf("the preview gave %v, and the action %v", err, m.err)
		}
		if err != nil {
			return true
		}
		result := engine.ResultOf(m.command, m.step.Events)
		roll := cmp.Or(result.GetResolveAction(), result.GetDefend())
		wantEqual(t, "the pool", pool, &gamev1.Pool{
			AbilityDie: roll.AbilityDie, DifficultyDie: roll.DifficultyDie, Position: roll.Position, Shifts: roll.Shifts, ShiftsLost: roll.ShiftsLost,
		})
		possible := slices.ContainsFunc(odds.GetBands(), func(band *gamev1.Band) bool {
			return band.Outcome == roll.Outcome && band.Effect == roll.Effect && band.Count > 0
		})
		if possible == action.GetAutomatic() {
			t.Fatalf("the odds %v do not fit %v", odds, roll)
		}
		return true
	})
}

// Sync with an edited session gives the same state as the edit's command.
func TestSyncHasTheEffectsOfAnEdit(t *testing.T) {
	playGames(t, func(m move) bool {
		if verb, _ := verbs.Of(m.command); m.step == nil || !isUpdate(m.command) && !verb.Traits.GetEdit() {
			return false
		}
		wantEqual(t, "the synced state", must(engine.Sync(m.state, engine.SessionOf(m.step.State), nil)), m.step.State)
		return true
	})
}

func TestWhatWasReadCanBeSentBack(t *testing.T) {
	playGames(t, func(m move) bool {
		if m.number%10 != 0 {
			return false
		}
		session := engine.SessionOf(m.state)
		// A prepared scene may name a character deleted since, which only a resumed session allows.
		inPlay := session.CloneVT()
		inPlay.Prepared = nil
		must(engine.New(inPlay, nil))
		must(engine.Resume(session, nil))
		for _, edit := range resending(session) {
			wantEqual(t, "what changed", must(engine.Apply(m.state, edit, nil)).After, &gamev1.State{})
		}
		return true
	})
}

// resending returns the edits that send back all of a session.
func resending(session *gamev1.Session) []*gamev1.Command {
	edits := []*gamev1.Command{
		{Verb: &gamev1.Command_UpdateSession{UpdateSession: &gamev1.UpdateSession{Session: session}}},
		{Verb: &gamev1.Command_UpdateScene{UpdateScene: &gamev1.UpdateScene{Scene: session.Scene}}},
	}
	for _, c := range session.Characters {
		edits = append(edits, &gamev1.Command{Verb: &gamev1.Command_UpdateCharacter{
			UpdateCharacter: &gamev1.UpdateCharacter{CharacterId: c.Id, Character: c},
		}})
	}
	for _, entry := range session.Prepared {
		edits = append(edits, &gamev1.Command{Verb: &gamev1.Command_UpdatePrepared{
			UpdatePrepared: &gamev1.UpdatePrepared{PreparedId: entry.Id, Prepared: entry},
		}})
	}
	return edits
}
