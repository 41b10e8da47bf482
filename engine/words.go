package engine

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/locale"
)

// A writer words events in one language. Each of its methods gives the empty string for what an
// event lacks, which a message tests with {{if}}.
type writer struct{ *locale.Language }

// oneLine turns each run of line breaks and other control characters, with the
// space around it, into one space.
func oneLine(text string) string {
	breaks := func(r rune) bool { return unicode.IsControl(r) || r == '\u2028' || r == '\u2029' }
	if !strings.ContainsFunc(text, breaks) {
		return strings.TrimSpace(text)
	}
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || breaks(r) }), " ")
}

// userText is an argument that a user wrote.
func userText(name, text string) locale.Arg { return locale.Text(name, oneLine(text)) }

// sentence gives a line a full stop, unless it ends in a user's own punctuation or closing quote.
func (w writer) sentence(text string) string {
	if last, _ := utf8.DecodeLastRuneInString(text); last == '…' || unicode.In(last, unicode.Sentence_Terminal, unicode.Quotation_Mark) {
		return text
	}
	return w.Format("text.sentence", locale.Text("text", text))
}

// sentences makes one line of those that are not blank.
func (w writer) sentences(texts ...string) string {
	// The message has arguments only because a translation, such as the Japanese here, cannot be empty.
	separator := w.Format("text.sentences", locale.Text("first", ""), locale.Text("last", ""))
	return strings.Join(mapped(without(texts, blank), w.sentence), separator)
}

// NameOf returns what a sentence calls a character, obstacle or counter: its name on one line, or
// words for one that has no name.
func NameOf(ref *gamev1.Ref) locale.Message {
	switch {
	case !invisible(ref.GetName()):
		return locale.Message{Verbatim: oneLine(ref.Name)}
	case isCharacter(ref):
		return locale.New("name.character")
	case ref.GetKind() == gamev1.RefKind_REF_KIND_OBSTACLE:
		return locale.New("name.obstacle")
	case ref.GetKind() == gamev1.RefKind_REF_KIND_COUNTER:
		return locale.New("name.counter")
	default:
		return locale.New("name.someone")
	}
}

func (w writer) name(ref *gamev1.Ref) string { return NameOf(ref).In(w.Language) }

// optional is the name of a ref that an event may lack.
func (w writer) optional(arg string, ref *gamev1.Ref) locale.Arg {
	if ref == nil {
		return locale.Text(arg, "")
	}
	return locale.Text(arg, w.name(ref))
}

func (w writer) names(arg string, refs []*gamev1.Ref) locale.Arg {
	return locale.Text(arg, w.List(mapped(refs, w.name)))
}

// list joins the items that are not blank, as in "a, b and c".
func (w writer) list(items ...string) string { return w.List(without(mapped(items, oneLine), blank)) }

// join puts a separator between the items that are not blank.
func (w writer) join(separator locale.ID, items ...string) string {
	return strings.Join(without(items, blank), w.Format(separator))
}

// phrase words a message of one argument, unless the argument is empty.
func (w writer) phrase(id locale.ID, arg locale.Arg) string {
	if arg.In(w.Language) == "" {
		return ""
	}
	return w.Format(id, arg)
}

// amount words a message such as "2 stress", unless n is 0.
func (w writer) amount(id locale.ID, n int32) string {
	if n == 0 {
		return ""
	}
	return w.Format(id, locale.Number("count", n))
}

func (w writer) grit(n int32) locale.Arg { return locale.Text("grit", w.amount("amount.grit", n)) }

func (w writer) severity(n int32, condition string) string {
	if n == 0 {
		return ""
	}
	return w.Format("amount.severity", locale.Number("count", n), userText("condition", condition))
}

func (w writer) die(arg string, die gamev1.Die) locale.Arg {
	if die == 0 {
		return locale.Text(arg, "")
	}
	return locale.Text(arg, w.Format("term.die", locale.Number("sides", die)))
}

// termID returns the id of the term for a value, as JSON spells it.
func termID(value string) locale.ID { return "term." + locale.ID(value) }

func (w writer) term(arg, value string) locale.Arg { return locale.Text(arg, w.Format(termID(value))) }

func either[T any](condition bool, value, otherwise T) T {
	if condition {
		return value
	}
	return otherwise
}

func number(n int32) string { return strconv.Itoa(int(n)) }
