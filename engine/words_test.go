package engine_test

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/boonbane/boonbane/engine"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

var (
	// apiWord finds camelCase, an enum and a piece of JSON.
	apiWord = regexp.MustCompile(`\b[a-z]+[A-Z]\w*|\w_\w|\b(true|false)\b|": `)
	// A random game gives everything a name, so no sentence needs one of its ids.
	randomID = regexp.MustCompile(`\b[coke](-SECRET)?-\d+x`)
	// aValue finds a number, a quoted text or one of a random game's words, which a copy has numbered.
	aValue = regexp.MustCompile(`"(\\.|[^"])*"|Name(-SECRET)?-\d+x \d+|\w+(-SECRET)?-\d+x|\d+`)
)

func isOfTheRules(reason engine.Reason) bool {
	return !slices.Contains([]engine.Reason{"", engine.InvalidRequest, engine.LimitExceeded, engine.NotFound, engine.AlreadyExists}, reason)
}

func TestNoSummaryHasAWordOfTheAPIOrAnID(t *testing.T) {
	playSteps(t, func(m move) {
		for _, event := range m.step.Events {
			if apiWord.MatchString(event.Summary) || randomID.MatchString(event.Summary) {
				t.Fatal(event.Summary)
			}
		}
	})
}

func TestARefusalOfTheRulesIsFitForAPlayer(t *testing.T) {
	playGames(t, func(m move) bool {
		refusal := refusalOf(t, m.err)
		if isOfTheRules(refusal.Reason) && (apiWord.MatchString(refusal.Message) || !strings.HasSuffix(refusal.Message, ".")) {
			t.Fatal(refusal.Message)
		}
		return isOfTheRules(refusal.Reason)
	})
}

// wantFacts checks that each value in a refusal's message is among its facts.
func wantFacts(t *testing.T, refusal *engine.Refusal) {
	t.Helper()
	message, values := refusal.Message, slices.Collect(maps.Values(refusal.Facts))
	for key, value := range refusal.Facts {
		var list []string
		if strings.HasPrefix(key, "field") {
			message = strings.ReplaceAll(message, value+": ", "")
		} else if json.Unmarshal([]byte(value), &list) == nil {
			values = append(values, list...)
		}
	}
	for _, value := range aValue.FindAllString(message, -1) {
		if unquoted, err := strconv.Unquote(value); err == nil {
			value = unquoted
		}
		if !slices.Contains(values, value) {
			t.Fatalf("%q is not among the facts of %+v", value, *refusal)
		}
	}
}

func TestARefusalHasEveryValueOfItsMessageAsAFact(t *testing.T) {
	playGames(t, func(m move) bool {
		wantFacts(t, refusalOf(t, m.err))
		return m.err != nil
	})
}

func TestARefusalsFactsHaveTheirKeys(t *testing.T) {
	state := played(`characters {id: "nell" name: "Nell" stress: 9 boosts {name: "Tailwind" benefits {name: "Lift" kind: BENEFIT_KIND_SHIFT_ODDS}}}`)
	for text, want := range map[string]map[string]string{
		`invoke_boost {character_id: "nell" boost: "Tailwind" benefits {benefit: "Lift" cost: COST_STRESS}}`: {
			"character": "Nell", "characterId": "nell", "cost": "2", "stress": "9", "maxStress": "10", "messageId": "refusal.tooMuchStress",
		},
		`start_scene {turn_order: ["ghost", "shade"]}`: {
			"field": "turnOrder[0]", "characterId": "ghost", "field2": "turnOrder[1]", "characterId2": "shade",
			"messageId": "missing.characterId", "messageId2": "missing.characterId",
		},
	} {
		_, err := engine.Apply(state, command("%s", text), nil)
		if got := refusalOf(t, err).Facts; !maps.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", text, got, want)
		}
	}
}

func TestAnEditIsQuietExactlyIfItChangesNothingButMetadataOrNotes(t *testing.T) {
	withoutMetadata := func(state *gamev1.State) *gamev1.Session {
		session := engine.SessionOf(state).CloneVT()
		session.Metadata, session.Scene.Metadata, session.Notes, session.Scene.Notes = nil, nil, "", ""
		for _, c := range session.Characters {
			c.Metadata, c.Notes = nil, ""
		}
		for _, entry := range session.Prepared {
			entry.Notes = ""
		}
		return session
	}
	playGames(t, func(m move) bool {
		if m.step == nil || !isUpdate(m.command) {
			return false
		}
		if event := m.step.Events[0]; event.Quiet != withoutMetadata(m.state).EqualVT(withoutMetadata(m.step.State)) {
			t.Fatal(event)
		}
		return m.step.Events[0].Quiet
	})
}

func TestAnEventFromAnOlderLogReadsAsItDid(t *testing.T) {
	for text, want := range map[string]string{
		`undone {revision: 14}`: "Revision 14 is taken back.",
		`scene_edited {}`:       "The scene is saved.",
		`subject {name: "Nell"} character_edited {fields: ["maxStress", "grit"]}`:                "Nell's sheet is saved, with changes to max stress and grit.",
		`subject {name: "Nell"} harm_soaked {stress: 1}`:                                         "Nell soaks 1 stress.",
		`subject {name: "Nell"} rested {kind: REST_KIND_EXTENDED treatments {condition: "Cut"}}`: "Nell rests, treating Cut.",
	} {
		if got := engine.Summarize(parsed(&gamev1.Event{}, "%s", text)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
