package locale

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/BurntSushi/toml"
	"github.com/nicksnyder/go-i18n/v2/i18n"
	"golang.org/x/text/feature/plural"
	"golang.org/x/text/language"
)

// Files holds the built-in languages, each as messages/TAG.toml.
//
//go:embed messages/*.toml
var Files embed.FS

// A file is the messages of one language's file.
type file map[ID]*message

var english = sync.OnceValue(func() *Language {
	messages := must(readFile(Files, "messages/en.toml", language.English, nil))
	return newLanguage(language.English, messages, nil)
})

// English returns the built-in English, in which summaries are stored.
func English() *Language { return english() }

var builtInFiles = sync.OnceValue(func() map[language.Tag]file { return must(readFolder(Files, "messages")) })

// must panics if an embedded file is faulty, which this package's tests rule out.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// otherFormats are the extensions of translations that would go unused if they were passed over.
var otherFormats = []string{".json", ".yaml", ".yml", ".po", ".xlf", ".xliff"}

// readFolder reads each TAG.toml in a folder, and checks it against the English.
func readFolder(files fs.FS, folder string) (map[language.Tag]file, error) {
	entries, err := fs.ReadDir(files, folder)
	if err != nil {
		return nil, err
	}
	read, names := map[language.Tag]file{}, map[language.Tag]string{}
	var faults []error
	for _, entry := range entries {
		name := entry.Name()
		extension := strings.ToLower(path.Ext(name))
		// Editors and Kubernetes volumes leave hidden files and folders beside the real ones.
		if strings.HasPrefix(name, ".") || extension != ".toml" && !slices.Contains(otherFormats, extension) {
			continue
		}
		stem := strings.TrimSuffix(name, path.Ext(name))
		tag, err := language.Parse(stem[strings.LastIndex(stem, ".")+1:]) // go-i18n's tool writes active.de.toml.
		switch {
		case extension != ".toml":
			err = fmt.Errorf("%s: translations must be in TOML, as in de.toml", name)
		case err != nil || tag.IsRoot():
			err = fmt.Errorf("%s: the name must be a language's tag, as in de.toml or pt-BR.toml", name)
		case names[tag] != "":
			err = fmt.Errorf("%s: %s is for the same language", name, names[tag])
		default:
			names[tag] = name
			read[tag], err = readFile(files, path.Join(folder, name), tag, English())
		}
		faults = append(faults, err)
	}
	return read, errors.Join(faults...)
}

// readFile reads one language's file, and checks it against source unless that is nil.
func readFile(files fs.FS, name string, tag language.Tag, source *Language) (file, error) {
	data, err := fs.ReadFile(files, name)
	if err != nil {
		return nil, err
	}
	parsed, err := parseFile(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	slices.SortFunc(parsed, func(a, b *i18n.Message) int { return cmp.Compare(a.ID, b.ID) })
	messages := file{}
	var faults []error
	for _, each := range parsed {
		m, err := compile(each, tag)
		if m != nil && source != nil {
			err = m.check(source.messages[ID(each.ID)])
		}
		if err == nil && messages[ID(each.ID)] != nil {
			err = errors.New("is given twice")
		}
		if err != nil {
			faults = append(faults, fmt.Errorf("%s: message %q: %w", name, each.ID, err))
		} else if m != nil {
			messages[ID(each.ID)] = m
		}
	}
	return messages, errors.Join(faults...)
}

// parseFile gives go-i18n one top-level key at a time, since its errors do not name the message.
func parseFile(data []byte) (messages []*i18n.Message, err error) {
	var keys map[string]any
	if err := toml.Unmarshal(data, &keys); err != nil {
		return nil, err
	}
	for key, value := range keys {
		parsed, err := i18n.ParseMessageBytes(data, func(_ []byte, raw any) error {
			*raw.(*any) = map[string]any{key: value}
			return nil
		})
		if err != nil {
			return nil, fmt.Errorf("message %q: %w", key, err)
		}
		messages = append(messages, parsed...)
	}
	return messages, nil
}

// compile returns nil for a message with no text, which is how translators' tools mark one as not yet translated.
func compile(source *i18n.Message, tag language.Tag) (*message, error) {
	m := &message{rules: tag}
	for form, text := range map[plural.Form]string{
		plural.Zero: source.Zero, plural.One: source.One, plural.Two: source.Two, plural.Few: source.Few, plural.Many: source.Many, plural.Other: source.Other,
	} {
		if text == "" {
			continue
		}
		if strings.ContainsFunc(text, unicode.IsControl) {
			return nil, errors.New("must be one line")
		}
		var err error
		if m.forms[form], err = parseTemplate(text, source.LeftDelim, source.RightDelim); err != nil {
			return nil, err
		}
		m.isPlural = m.isPlural || form != plural.Other
	}
	switch {
	case m.forms[plural.Other] != nil:
		return m, nil
	case m.isPlural:
		return nil, errors.New(`needs the plural form "other"`)
	default:
		return nil, nil
	}
}

// check compares a translation's arguments with those of the English. A form other than
// plural.Other may leave one out, since a language can say "an hour" with no number.
func (m *message) check(english *message) error {
	if english == nil {
		return errors.New("en.toml has no such message")
	}
	want := english.forms[plural.Other].addTo(signature{})
	for form, t := range m.forms {
		if t == nil {
			continue
		}
		got, mayOmit := t.addTo(signature{}), plural.Form(form) != plural.Other
		for _, name := range slices.Sorted(maps.Keys(got)) {
			if inserted, ok := want[name]; !ok || got[name] && !inserted {
				return fmt.Errorf("has {{.%s}}, which the English does not", name)
			}
		}
		for _, name := range slices.Sorted(maps.Keys(want)) {
			switch inserted, ok := got[name]; {
			case ok && inserted == want[name]:
			case mayOmit:
				mayOmit = false
			case want[name]:
				return fmt.Errorf("lacks {{.%s}}, which the English has", name)
			default:
				return fmt.Errorf("lacks {{if .%s}}, which the English has", name)
			}
		}
	}
	return nil
}

// newLanguage returns the language that has its own messages, and the rest from fallback.
func newLanguage(tag language.Tag, own, fallback file) *Language {
	base, _ := tag.Base()
	l := &Language{tag: tag.String(), messages: file{}, spanish: base.String() == "es"}
	maps.Copy(l.messages, fallback)
	maps.Copy(l.messages, own)
	for id := range fallback {
		if own[id] == nil {
			l.missing = append(l.missing, id)
		}
	}
	slices.Sort(l.missing)
	if l.name = l.Format("language.name"); own["language.name"] == nil {
		l.name = l.tag
	}
	return l
}
