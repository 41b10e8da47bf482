package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/boonbane/boonbane/engine"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

// loaded dice show their lowest or their highest face, by the bits of a pattern.
type loaded struct{ pattern, rolled int }

func (*loaded) NewID() string { return "id" }

func (d *loaded) Roll(sides int32) int32 {
	d.rolled++
	return 1 + (sides-1)*int32(d.pattern>>(d.rolled%3)&1)
}

// verdict returns a command's refusal. It checks that this is the same for all dice, and comes
// before any roll.
func verdict(t *testing.T, state *gamev1.State, command *gamev1.Command) engine.Reason {
	t.Helper()
	var first error
	for pattern := range 8 {
		dice := &loaded{pattern: pattern}
		_, err := engine.Apply(state, command, dice)
		if pattern == 0 {
			first = err
		}
		if fmt.Sprint(err) != fmt.Sprint(first) || err != nil && dice.rolled > 0 {
			t.Fatalf("got %v with the lowest dice, and %v after rolling %d others", first, err, dice.rolled)
		}
	}
	return reasonOf(t, first)
}

const mostBytes = 2<<20 + 256<<10

var padding = strings.Repeat("x", mostBytes)

// nearLimits fill a state to one limit each. The number varies how full.
var nearLimits = map[string]func(state *gamev1.State, number int){
	"conditions": eachSheet(func(c *gamev1.Character) {
		for len(c.Conditions) < 100 {
			c.Conditions = append(c.Conditions, &gamev1.Condition{Name: fmt.Sprint("scar ", len(c.Conditions)), Severity: 1})
		}
	}),
	"traumas": eachSheet(func(c *gamev1.Character) {
		for len(c.Traumas) < 100 {
			c.Traumas = append(c.Traumas, "Scar")
		}
	}),
	"obstacles": func(state *gamev1.State, number int) {
		for scene := state.Scene; len(scene.Obstacles) < 200-number%2; {
			scene.Obstacles = append(scene.Obstacles, &gamev1.Obstacle{Id: fmt.Sprint("rock", len(scene.Obstacles))})
		}
	},
	"bytes": func(state *gamev1.State, number int) {
		state.Settings.Name = padding[:1<<21]
		state.Settings.Name = padding[:1<<21+mostBytes-state.SizeVT()-number*number/30]
	},
}

func eachSheet(fill func(*gamev1.Character)) func(*gamev1.State, int) {
	return func(state *gamev1.State, _ int) {
		for _, c := range engine.SessionOf(state).Characters {
			if c.Kind != gamev1.CharacterKind_CHARACTER_KIND_COMMON {
				fill(c)
			}
		}
	}
}

func TestNoRefusalDependsOnTheDice(t *testing.T) {
	seen := map[string]int{}
	playGames(t, func(m move) bool {
		if len(m.faces) == 0 {
			return false
		}
		for limit, fill := range nearLimits {
			state := m.state.CloneVT()
			fill(state, m.number)
			seen[limit+" "+string(verdict(t, state, m.command))]++
		}
		return true
	})
	for limit := range nearLimits {
		if accepted, refused := seen[limit+" "], seen[limit+" LIMIT_EXCEEDED"]; accepted == 0 || refused == 0 {
			t.Errorf("near the limit of %s, %d rolls were accepted and %d refused", limit, accepted, refused)
		}
	}
}

func TestOnlyAnOutcomeThatCanComeUpRefusesARoll(t *testing.T) {
	state := played(`characters {id: "nell" conditions {name: "Cut" severity: 2} ` + repeat(100, `traumas: "t%d"`) + `}`)
	for difficulty, want := range map[string]engine.Reason{"DIE_D4": "", "DIE_D6": engine.LimitExceeded} {
		roll := command(`resolve_action {character_id: "nell" ability_die: DIE_D12 difficulty: %s stakes {on_failure {condition: "Cut"}}}`, difficulty)
		if got := verdict(t, state, roll); got != want {
			t.Errorf("against %s: got %q, want %q", difficulty, got, want)
		}
	}
}

// Whether the jump reaches the flood depends on whether the dice bring the crow.
func TestAJumpThatMayRunIntoASecondEventsPhaseIsCheckedForBoth(t *testing.T) {
	state := played(`characters {id: "nell"} characters {id: "crow"} scene {turn_order: "nell" `+repeat(200, `obstacles {id: "o%d"}`)+
		`world_events {chance_percent: 50 character_ids: "crow"} world_events {round: 2 obstacles {id: "flood"}}}`,
		"advance_round {to: ADVANCE_TO_TURN}").CloneVT()
	nell, _ := engine.CharacterOf(state, "nell")
	nell.Play.TurnForfeited = true
	if got := verdict(t, state, command("advance_round {to: ADVANCE_TO_TURN}")); got != engine.LimitExceeded {
		t.Errorf("got %q", got)
	}
}
