package locale

import (
	"strings"
	"testing"
	"testing/fstest"
)

func folder(namesAndTexts ...string) fstest.MapFS {
	files := fstest.MapFS{}
	for i := 0; i < len(namesAndTexts); i += 2 {
		files[namesAndTexts[i]] = &fstest.MapFile{Data: []byte(namesAndTexts[i+1])}
	}
	return files
}

func TestAFolderAddsAndCorrectsLanguages(t *testing.T) {
	catalog, err := Load(folder(
		"pl.toml", "\uFEFF\"language.name\" = \"Polski\"\r\n\"event.unknown\" = \"\"\r\n"+`
			[amount.hours]
			one = "godzina"
			few = "{{.count}} godziny"
			many = "{{ .count }} godzin"
			other = "{{.count}} godziny"`,
		"de.TOML", `event.turnBegan = "{{.who}} ist dran"`,
		"de_ch.toml", `"field.size" = "Grösse"`,
		"active.pt-BR.toml", `"event.turnBegan" = "É a vez de {{.who}}"`,
		"en.toml", `"event.turnsEnded" = "Free play"`,
		"README.md", "Not a language.", "._de.toml", "\x00", "..data/x", "",
	))
	if err != nil {
		t.Fatal(err)
	}
	who := Text("who", "Wren")
	for _, test := range []struct {
		header  string
		message Message
		want    string
	}{
		{"pl", New("amount.hours", Number("count", 1)), "godzina"},
		{"pl", New("amount.hours", Number("count", 22)), "22 godziny"},
		{"pl", New("amount.hours", Number("count", 5)), "5 godzin"},
		{"pl", New("event.unknown"), "Something happens"},
		{"pl", New("event.turnsEnded"), "Free play"},
		{"pt", New("amount.hours", Number("count", 0)), "0 hours"},
		{"pt-PT", New("event.turnBegan", who), "É a vez de Wren"},
		{"de", New("event.turnBegan", who), "Wren ist dran"},
		{"de", New("field.size"), BuiltIn().Match("de").Format("field.size")},
		{"de-CH", New("field.size"), "Grösse"},
		{"de-CH", New("event.turnBegan", who), "Wren ist dran"},
		{"", New("event.turnsEnded"), "Free play"},
	} {
		if got := test.message.In(catalog.Match(test.header)); got != test.want {
			t.Errorf("%s in %q is %q, want %q", test.message.ID, test.header, got, test.want)
		}
	}
	var offered []string
	for _, l := range catalog.Languages() {
		offered = append(offered, l.Name())
	}
	if got, want := strings.Join(offered, " "), "English Deutsch de-CH Español Français 日本語 Polski pt-BR"; got != want {
		t.Errorf("offers %s, want %s", got, want)
	}
	if BuiltIn().Match("de").Format("event.turnBegan", who) == "Wren ist dran" || English().Format("event.turnsEnded") == "Free play" {
		t.Error("the built-in languages were changed")
	}
}

func TestAFaultyFileIsRefusedByItsNameAndItsMessage(t *testing.T) {
	for text, want := range map[string]string{
		`"event.turnBegan" = "Tocca a te"`:                             `"event.turnBegan": lacks {{.who}}`,
		`"event.turnBegan" = "Tocca a {who}"`:                          `"event.turnBegan": lacks {{.who}}`,
		`"event.turnBegan" = "{{if .who}}Tocca a te{{end}}"`:           `"event.turnBegan": lacks {{.who}}`,
		`"event.turnBegan" = "{{.who}} {{.chi}}"`:                      `"event.turnBegan": has {{.chi}}`,
		`"edit.ally" = "{{.who}} {{.on}}"`:                             `"edit.ally": has {{.on}}`,
		`"edit.ally" = "{{.who}}"`:                                     `"edit.ally": lacks {{if .on}}`,
		`"event.turnBegan" = "{{.who"`:                                 `"event.turnBegan": template`,
		`"event.turnBegan" = "{{who}}"`:                                `"event.turnBegan": template`,
		`"event.turnBegan" = "{{range .who}}x{{end}}"`:                 `"event.turnBegan": {{range`,
		`"event.turnBegan" = "{{.who}}\n"`:                             `"event.turnBegan": must be one line`,
		`"event.turnBegun" = "{{.who}}"`:                               `"event.turnBegun": en.toml has no such message`,
		`"amount.hours".one = "un'ora"`:                                `"amount.hours": needs the plural form "other"`,
		`"edit.fallen" = {one = "uno", other = "{{.count}} {{.who}}"}`: `"edit.fallen": lacks`,
		`"event.turnBegan" = 3`:                                        `"event.turnBegan"`,
		`"amount.hours" = {uno = "un'ora", other = "{{.count}} ore"}`:  `"amount.hours"`,
		"\n\"event.turnBegan\" = \"Tocca":                              `line 2`,
		"\"event.unknown\" = \"\xe8\"":                                 `UTF-8`,
		"\"event.unknown\" = \"a\"\nevent.unknown = \"b\"":             `"event.unknown": is given twice`,
	} {
		if _, err := Load(folder("it.toml", text)); err == nil || !strings.HasPrefix(err.Error(), "it.toml: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want it.toml and %s", text, err, want)
		}
	}
	for want, files := range map[string]fstest.MapFS{
		"italiano.toml: the name must be": folder("italiano.toml", ""),
		"is for the same language":        folder("pt-BR.toml", "", "pt_br.toml", ""),
		"it.json: translations must be":   folder("it.json", "{}"),
	} {
		if _, err := Load(files); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
