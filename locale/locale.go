// Package locale words the sentences that players and directors read, in each language offered.
//
// Every sentence is a message with an id and named arguments. Messages are in go-i18n's TOML
// format, one file for each language, and docs/languages.md describes them.
package locale

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/feature/plural"
	"golang.org/x/text/language"
)

// An ID names a message. Ids are part of the API: a refusal carries its own.
type ID string

// A Language is one language's messages. It is immutable.
type Language struct {
	tag, name string
	// messages has every id. Those in missing come from English.
	messages map[ID]*message
	missing  []ID
	spanish  bool
}

// A message is one id's template for each plural form. Only plural.Other is always set.
type message struct {
	forms [plural.Many + 1]template
	// rules is the language whose plural rules choose the form, which for a fallback is English.
	rules language.Tag
	// isPlural is false if plural.Other is the only form.
	isPlural bool
}

// Tag returns the language's BCP 47 tag, such as "de" or "pt-BR".
func (l *Language) Tag() string { return l.tag }

// Name returns what the language calls itself.
func (l *Language) Name() string { return l.name }

// Missing returns the sorted ids of the messages that the language gives in English.
func (l *Language) Missing() []ID { return l.missing }

// Has reports whether id names a message.
func (l *Language) Has(id ID) bool { return l.messages[id] != nil }

// IDs returns the id of every message, sorted.
func (l *Language) IDs() []ID { return slices.Sorted(maps.Keys(l.messages)) }

// Args returns the sorted names of the arguments of a message, which must exist.
func (l *Language) Args(id ID) []string {
	return slices.Sorted(maps.Keys(l.messages[id].forms[plural.Other].addTo(signature{})))
}

// Format words a message. The first Number among args chooses the plural form. An unknown id gives
// the empty string, so a term can be looked up for any value of an enum.
func (l *Language) Format(id ID, args ...Arg) string {
	m := l.messages[id]
	if m == nil {
		return ""
	}
	t := m.formFor(args)
	if text, ok := t.constant(); ok {
		return text
	}
	var buffer [256]byte
	return string(t.appendTo(buffer[:0], l, args))
}

func (m *message) formFor(args []Arg) template {
	for i := 0; m.isPlural && i < len(args); i++ {
		if arg := &args[i]; arg.kind == numberArg {
			if t := m.forms[plural.Cardinal.MatchPlural(m.rules, max(arg.number, -arg.number), 0, 0, 0, 0)]; t != nil {
				return t
			}
			break
		}
	}
	return m.forms[plural.Other]
}

// soundsLikeI matches the words before which Spanish writes "e" for "y". As in ICU, this rule is
// in code, since a message cannot look at the spelling of its arguments.
var soundsLikeI = regexp.MustCompile(`(?i)^«?([ií]|h[ií]([^aeoáéó]|$))`)

// List joins items, as in "a, b and c".
func (l *Language) List(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	rest, last := items[:len(items)-1], items[len(items)-1]
	var list string
	if len(rest) == 1 {
		list = l.Format("list.pair", Text("first", rest[0]), Text("last", last))
	} else {
		list = l.Format("list.end", Text("rest", strings.Join(rest, l.Format("list.comma"))), Text("last", last))
	}
	if l.spanish && soundsLikeI.MatchString(last) {
		if start, ok := strings.CutSuffix(list, " y "+last); ok {
			return start + " e " + last
		}
	}
	return list
}
