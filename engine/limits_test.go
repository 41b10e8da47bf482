package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/boonbane/boonbane/engine"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/verbs"
)

// repeat fills in a format with each number below n.
func repeat(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format+" ", i)
	}
	return text.String()
}

func TestEachCountIsAcceptedAtItsLimitAndRefusedPastIt(t *testing.T) {
	nell := func(sheet string) string { return `characters {id: "nell" ` + sheet + `}` }
	// Each case gives a session and a command that together make n of something.
	for name, test := range map[string]struct {
		limit int
		make  func(n int) (session, command string)
	}{
		"characters": {500, func(n int) (string, string) { return repeat(n-1, `characters {id: "c%d"}`), `create_character {}` }},
		"obstacles": {200, func(n int) (string, string) {
			return `scene {world_events {id: "e" obstacles {id: "new"}}` + repeat(n-1, `obstacles {id: "o%d"}`) + `}`, `fire_event {event_id: "e"}`
		}},
		"counters": {200, func(n int) (string, string) {
			return "", `start_scene {` + repeat(n, `counters {id: "k%d" size: 1}`) + `}`
		}},
		"world events": {200, func(n int) (string, string) { return "", `start_scene {` + repeat(n, `world_events {id: "e%d"}`) + `}` }},
		"specializations": {50, func(n int) (string, string) {
			return "", `create_character {skill_sets {name: "A" die: DIE_D4 specializations {name: "B" die: DIE_D8}}
				skill_sets {name: "C" die: DIE_D4 ` + repeat(n-1, `specializations {name: "s%d" die: DIE_D8}`) + `}}`
		}},
		"conditions": {100, func(n int) (string, string) {
			return nell(repeat(n-1, `conditions {name: "c%d" severity: 1}`)), `apply_harm {character_id: "nell" condition {name: "new" severity: 1}}`
		}},
		"traumas": {100, func(n int) (string, string) {
			return nell(repeat(n-1, `traumas: "t%d"`)), `apply_harm {character_id: "nell" condition {name: "new" severity: 4}}`
		}},
		"metadata": {20, func(n int) (string, string) {
			return "", `update_session {session {` + repeat(n, `metadata {key: "k%d"}`) + `}}`
		}},
		"prepared entries": {200, func(n int) (string, string) {
			return repeat(n-1, `prepared {id: "p%d" scene {}}`), `create_prepared {scene {}}`
		}},
		"copies": {500, func(n int) (string, string) {
			return repeat(n-50, `characters {id: "c%d"}`) + `prepared {id: "p" characters {id: "c"}}`, `use_prepared {prepared_id: "p" count: 50}`
		}},
		"counters with lasting ones": {200, func(n int) (string, string) {
			return `scene {counters {id: "war" size: 1 lasting: true}}`, `start_scene {` + repeat(n-1, `counters {id: "k%d" size: 1}`) + `}`
		}},
		"resources": {100, func(n int) (string, string) {
			return nell(repeat(n-1, `resources {name: "r%d"}`)) + `characters {id: "jory" resources {name: "Salve" units: 1}}`,
				`give_resource {character_id: "jory" to_character_id: "nell" resource: "Salve"}`
		}},
		"code points of notes": {16000, func(n int) (string, string) {
			return "", `update_session {session {notes: "` + strings.Repeat("é", n) + `"}}`
		}},
	} {
		for n, want := range map[int]engine.Reason{test.limit: "", test.limit + 1: engine.LimitExceeded} {
			session, text := test.make(n)
			_, err := engine.Apply(played(session), command("%s", text), newDice(1))
			if got := refusalOf(t, err); got.Reason != want || err != nil && !strings.Contains(got.Message, fmt.Sprint(test.limit)) {
				t.Errorf("%d %s: got %v, want %q naming the limit", n, name, err, want)
			}
		}
	}
}

func TestAFullSessionCanStillBePlayedAndTrimmed(t *testing.T) {
	state := played(`characters {id: "nell"}`)
	try := func(format string, args ...any) engine.Reason {
		step, err := engine.Apply(state, command(format, args...), newDice(1))
		if err == nil {
			state = step.State
		}
		return reasonOf(t, err)
	}
	id := 0
	for size := 4000; size > 0; size /= 4 {
		metadata := repeat(20, `metadata {key: "%d" value: "`+strings.Repeat("x", size)+`"}`)
		for try(`create_character {id: "c%d" %s}`, id, metadata) == "" {
			id++
		}
	}
	if size := state.SizeVT(); size > 2<<20 || size < 2<<20-300 {
		t.Fatalf("the session filled up at %d bytes", size)
	}

	text := strings.Repeat("x", 4000)
	for _, test := range []struct {
		command string
		want    engine.Reason
	}{
		{`declare_intention {character_id: "nell" intention: "` + text + `"}`, engine.LimitExceeded},
		{`resolve_action {character_id: "nell" ability_die: DIE_D4 difficulty: DIE_D4 intention: "` + text + `"}`, ""},
		{`update_character {character_id: "c0" character {name: "Longer"}}`, engine.LimitExceeded},
		{`update_character {character_id: "c0" character {max_stress: 9}}`, ""},
		{`delete_character {character_id: "c0"}`, ""},
		{`declare_intention {character_id: "nell" intention: "` + text + `"}`, ""},
	} {
		if got := try("%s", test.command); got != test.want {
			t.Errorf("%.60s: got %q, want %q", test.command, got, test.want)
		}
	}
}

func TestAHugeFaultyRequestGetsAShortRefusal(t *testing.T) {
	for _, n := range []int{1000, 300_000} {
		sheet := &gamev1.Character{SkillSets: make([]*gamev1.SkillSet, n)}
		got := refusalOf(t, engine.Validate(sheet))
		if len(got.Violations) == 0 || len(got.Violations) > 50 || len(got.Message) > 500 {
			t.Errorf("%d faults gave %d violations and %q", n, len(got.Violations), got.Message)
		}
	}
}

func TestTheLastRoundIsRefusedRatherThanOverflowing(t *testing.T) {
	state := played("").CloneVT()
	state.Scene.Round = 1_000_000_000
	if _, err := engine.Apply(state, command("advance_round {}"), nil); engine.Check(state) != nil || reasonOf(t, err) != engine.LimitExceeded {
		t.Errorf("got %v", err)
	}
}

func TestABatchIsRefusedOnceItsEventsPassTheLimit(t *testing.T) {
	state := played(repeat(500, `characters {id: "c%d" name: "`+strings.Repeat("🎲", 200)+`"}`))
	award := `commands {award_milestone {kind: MILESTONE_MINOR ` + repeat(500, `character_ids: "c%d"`) + `}}` // about 0.8 MiB of events
	must(engine.Apply(state, command(`batch {%s}`, strings.Repeat(award, 9)), chance{}))
	if _, err := engine.Apply(state, command(`batch {%s}`, strings.Repeat(award, 12)), chance{}); reasonOf(t, err) != engine.LimitExceeded {
		t.Errorf("got %v", err)
	}
}

func TestPreparedEntriesCountTowardTheSize(t *testing.T) {
	state := played(`prepared {id: "a" characters {notes: "` + strings.Repeat("海", 16000) + `"}}`)
	if _, err := engine.Apply(state, command(`use_prepared {prepared_id: "a" count: 50}`), nil); reasonOf(t, err) != engine.LimitExceeded {
		t.Errorf("50 large copies gave %v", err)
	}
	dice, create := newDice(1), command(`create_prepared {notes: %q scene {}}`, strings.Repeat("海", 16000))
	for {
		step, err := engine.Apply(state, create, dice)
		if err != nil {
			if size := state.SizeVT(); reasonOf(t, err) != engine.LimitExceeded || size > 2<<20 || size < 2<<20-50_000 {
				t.Errorf("got %v at %d bytes", err, size)
			}
			return
		}
		state = step.State
	}
}

func TestAnOrdinaryCommandSharesThePreparedEntries(t *testing.T) {
	playSteps(t, func(m move) {
		edits := slices.ContainsFunc(verbs.Each(m.command), func(each *gamev1.Command) bool {
			return each.GetCreatePrepared() != nil || each.GetUpdatePrepared() != nil || each.GetDeletePrepared() != nil
		})
		undone := engine.Patch(m.step.State, m.step.After, m.step.Before)
		if !edits && (m.step.State.Prepared != m.state.Prepared || undone.Prepared != m.state.Prepared || m.step.After.Prepared != nil) {
			t.Fatal("the entries were copied")
		}
	})
}
