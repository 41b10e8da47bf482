package engine_test

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/boonbane/boonbane/engine"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/locale"
)

var (
	// nameOrNumber finds a random game's words, and numbers.
	nameOrNumber = regexp.MustCompile(`[A-Za-z]+(-SECRET)?-\d+x|\d+`)
	// englishWord finds common words of the English messages that none of the other languages has.
	englishWord = regexp.MustCompile(`\b(the|The|is|and|with|against|of|to|now|for|from|there)\b`)
)

func valuesIn(text string) []string {
	return slices.Sorted(slices.Values(nameOrNumber.FindAllString(text, -1)))
}

// wantTranslated checks what word gives in each language against its English.
func wantTranslated(t *testing.T, word func(*locale.Language) string) {
	t.Helper()
	english := word(locale.English())
	for _, language := range locale.BuiltIn().Languages()[1:] {
		switch got := word(language); {
		case strings.Contains(got+english, "{{"), got == "":
			t.Fatalf("%q, or %q in %s, has a placeholder left", english, got, language.Tag())
		case englishWord.MatchString(got):
			t.Fatalf("%q in %s has some English", got, language.Tag())
		case !slices.Equal(valuesIn(got), valuesIn(english)):
			t.Fatalf("%q in %s lacks the names and numbers of %q", got, language.Tag(), english)
		}
	}
}

func TestEverySummaryIsInEveryLanguage(t *testing.T) {
	playSteps(t, func(m move) {
		first := m.step.Events[0]
		undo := &gamev1.Event{
			Detail:      &gamev1.Event_Undone{Undone: &gamev1.Undone{UndoneKind: kindOf(first), UndoneSubject: first.Subject}},
			Alterations: engine.Alterations(m.step.State, m.state),
		}
		for _, event := range append(slices.Clip(m.step.Events), undo) {
			wantTranslated(t, func(language *locale.Language) string { return engine.SummarizeIn(language, event) })
		}
	})
}

func TestEveryRefusalByTheRulesIsInEveryLanguage(t *testing.T) {
	playGames(t, func(m move) bool {
		refusal := refusalOf(t, m.err)
		if !isOfTheRules(refusal.Reason) && refusal.Reason != engine.NotFound {
			return false
		}
		if refusal.Facts["messageId"] == "" || refusal.In(locale.English()).Message != refusal.Message {
			t.Fatalf("%+v has no id, or another wording", refusal)
		}
		wantTranslated(t, func(language *locale.Language) string { return refusal.In(language).Message })
		return true
	})
}

func TestEveryClosedOptionHasAnIDAndIsInEveryLanguage(t *testing.T) {
	playGames(t, func(m move) bool {
		if m.number%50 != 0 || len(m.state.Characters) == 0 {
			return false
		}
		options := map[*locale.Language][]*gamev1.Option{}
		for _, language := range locale.BuiltIn().Languages() {
			options[language] = must(engine.OptionsIn(language, m.state, m.state.Characters[int(m.seed)%len(m.state.Characters)].Character.Id, nil))
		}
		for i, english := range options[locale.English()] {
			if english.Open {
				continue
			}
			if english.MessageId == "" {
				t.Fatalf("%v has no id", english)
			}
			for _, arg := range locale.English().Args(locale.ID(english.MessageId)) {
				if _, ok := english.Metadata[arg]; !ok {
					t.Fatalf("%v lacks %s", english, arg)
				}
			}
			wantTranslated(t, func(language *locale.Language) string {
				option := options[language][i]
				if option.MessageId != english.MessageId || !maps.Equal(option.Metadata, english.Metadata) {
					t.Fatalf("%v differs from %v", option, english)
				}
				return option.Message
			})
		}
		return true
	})
}

func TestANameThatLooksLikeAPlaceholderStaysText(t *testing.T) {
	const name = "{{.who}} {0} %s 5%"
	state := played(`characters {id: "nell"}`)
	step := must(engine.Apply(state, command(`update_character {character_id: "nell" character {name: %q}}`, name), nil))
	_, err := engine.Apply(step.State, command(`soak_harm {character_id: "nell"}`), nil)
	for _, language := range locale.BuiltIn().Languages() {
		for _, text := range []string{engine.SummarizeIn(language, step.Events[0]), refusalOf(t, err).In(language).Message} {
			if !strings.Contains(text, name) || strings.Contains(text, "Unnamed") != (language == locale.English() && text == step.Events[0].Summary) {
				t.Errorf("%s: %q", language.Tag(), text)
			}
		}
	}
}
