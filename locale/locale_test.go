package locale

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
	"github.com/nicksnyder/go-i18n/v2/i18n"
	"golang.org/x/text/feature/plural"
	"golang.org/x/text/language"
)

// Loading the built-in files also checks each message's arguments against the English.
func TestTheBuiltInLanguagesAreComplete(t *testing.T) {
	var tags []string
	for _, l := range BuiltIn().Languages() {
		tags = append(tags, l.Tag()+" "+l.Name())
		if len(l.Missing()) > 0 {
			t.Errorf("%s lacks %v", l.Tag(), l.Missing())
		}
	}
	if want := []string{"en English", "de Deutsch", "es Español", "fr Français", "ja 日本語"}; !slices.Equal(tags, want) {
		t.Errorf("got %v, want %v", tags, want)
	}
}

// allArgs gives each of a message's arguments a value that can be found in its text.
func allArgs(id ID) (args []Arg, data map[string]string) {
	data = map[string]string{}
	for _, name := range English().Args(id) {
		args, data[name] = append(args, Text(name, "<"+name+">")), "<"+name+">"
	}
	return args, data
}

func TestEachTranslationKeepsTheNumbersOfTheEnglish(t *testing.T) {
	digits := regexp.MustCompile(`\d+`)
	for _, id := range English().IDs() {
		args, _ := allArgs(id)
		for _, l := range BuiltIn().Languages() {
			got := digits.FindAllString(l.Format(id, args...), -1)
			if want := digits.FindAllString(English().Format(id, args...), -1); !slices.Equal(got, want) {
				t.Errorf("%s in %s has the numbers %v, want %v", id, l.Tag(), got, want)
			}
		}
	}
}

func TestFormatAgreesWithTheLibrary(t *testing.T) {
	bundle := i18n.NewBundle(language.English)
	bundle.RegisterUnmarshalFunc("toml", toml.Unmarshal)
	for _, l := range BuiltIn().Languages() {
		if _, err := bundle.LoadMessageFileFS(Files, "messages/"+l.Tag()+".toml"); err != nil {
			t.Fatal(err)
		}
		localizer := i18n.NewLocalizer(bundle, l.Tag())
		for _, id := range l.IDs() {
			args, data := allArgs(id)
			for i := range len(args) + 1 { // Each round leaves one more argument empty.
				want, err := localizer.Localize(&i18n.LocalizeConfig{MessageID: string(id), TemplateData: data})
				if got := l.Format(id, args...); err != nil || got != want {
					t.Fatalf("%s in %s is %q, and the library gives %q, %v", id, l.Tag(), got, want, err)
				}
				if i < len(args) {
					args[i].text, data[args[i].name] = "", ""
				}
			}
		}
	}
}

func TestPluralsAndListsFollowTheLanguage(t *testing.T) {
	for tag, want := range map[string]string{
		"en": "0 hours|1 hour|2 hours|A and B|A, B and Inés|A and Hierro",
		"de": "0 Stunden|1 Stunde|2 Stunden|A und B|A, B und Inés|A und Hierro",
		"es": "0 horas|1 hora|2 horas|A y B|A, B e Inés|A y Hierro",
		"fr": "0 heure|1 heure|2 heures|A et B|A, B et Inés|A et Hierro",
		"ja": "0時間|1時間|2時間|AとB|A、B、Inés|AとHierro",
	} {
		l := BuiltIn().Match(tag)
		var got []string
		for n := range 3 {
			got = append(got, l.Format("amount.hours", Number("count", n)))
		}
		got = append(got, l.List([]string{"A", "B"}), l.List([]string{"A", "B", "Inés"}), l.List([]string{"A", "Hierro"}))
		if strings.Join(got, "|") != want {
			t.Errorf("%s: got %q, want %s", tag, got, want)
		}
	}
}

func TestEveryEnglishPluralFormHasTheSameArguments(t *testing.T) {
	for id, m := range English().messages {
		if err := m.check(m); err != nil || m.isPlural && m.forms[plural.One] == nil {
			t.Errorf("%s: %v", id, err)
		}
	}
}

func TestAnArgumentStaysText(t *testing.T) {
	const name = `{{.who}} {{if .x}} {who} 100% %s %!d $1 <b>`
	for _, l := range BuiltIn().Languages() {
		if got := l.Format("event.turnBegan", Text("who", name)); strings.Count(got, name) != 1 {
			t.Errorf("%s: %q", l.Tag(), got)
		}
	}
}

func TestMatchTakesWhatAcceptLanguageDoes(t *testing.T) {
	for header, want := range map[string]string{
		"": "en", "de": "de", "DE": "de", " de ": "de", "de-CH, fr;q=0.8": "de", "de_AT": "de", "fr;q=0.5, ja;q=0.9": "ja", "fr; Q=0.5,es": "es",
		"es-419": "es", "ja-JP": "ja", "en-GB, de": "en", "it, fr;q=0.1": "fr", "xx, de": "de", "!!, de;q=0.3": "de", "de;q=0": "en", "de;q=x": "en",
		"*": "en", "*;q=0.1, fr;q=0.2": "fr", "pt-BR": "en", "ca": "en", "gsw": "en", "zh": "en", "und": "en", "\xff": "en", ",,de": "de",
		strings.Repeat("it,", 10000) + "de": "en",
	} {
		if got := BuiltIn().Match(header).Tag(); got != want {
			t.Errorf("%.40q gives %s, want %s", header, got, want)
		}
	}
	if got := BuiltIn().Match("it", "fr").Tag(); got != "fr" {
		t.Errorf("two headers give %s", got)
	}
}

// BenchmarkFormat compares this package's templates with go-i18n's own, which it would otherwise use.
func BenchmarkFormat(b *testing.B) {
	args, data := allArgs("event.rolled")
	b.Run("locale", func(b *testing.B) {
		for b.Loop() {
			English().Format("event.rolled", args...)
		}
	})
	b.Run("go-i18n", func(b *testing.B) {
		bundle := i18n.NewBundle(language.English)
		bundle.RegisterUnmarshalFunc("toml", toml.Unmarshal)
		must(bundle.LoadMessageFileFS(Files, "messages/en.toml"))
		localizer := i18n.NewLocalizer(bundle, "en")
		for b.Loop() {
			localizer.MustLocalize(&i18n.LocalizeConfig{MessageID: "event.rolled", TemplateData: data})
		}
	})
}
