// Package fact builds an error's message and its metadata from the same values. Every value in a
// message is therefore also in the metadata, from which an app can word it afresh.
package fact

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/boonbane/boonbane/locale"
)

// A Sentence is the id of a message in package locale, whose arguments are the keys of the facts.
// For a fault that only programmers read, it is instead an English format string with one %s for
// each Fact. Write it as a constant, which this package's tests check against its facts.
type Sentence string

// MessageID is the key of the metadata that holds a Sentence that is an id.
const MessageID = "messageId"

// A Fact is one value in a sentence: its words in the message, and the entries that it adds to the
// metadata. Keys are in camelCase, and are part of the API.
type Fact struct {
	words   locale.Arg
	entries []entry
}

type entry struct{ key, value string }

// Worded is a value, such as an enum or an id, that the message shows as words. If words is empty,
// the value appears only in the metadata.
func Worded(key, value, words string) Fact {
	return Fact{words: locale.Text(key, words)}.With(key, value)
}

// Term is a value that the message shows in its own language.
func Term(key, value string, term locale.Message) Fact {
	return Fact{words: locale.Messages(key, term)}.With(key, value)
}

// Phrase is a Term whose value is its English, such as a name or the words for a thing that has none.
func Phrase(key string, phrase locale.Message) Fact {
	if phrase.ID == "" {
		return Text(key, phrase.Verbatim)
	}
	return Term(key, phrase.String(), phrase)
}

// Text is a value that the message shows verbatim, up to the length that Clip allows.
func Text(key, value string) Fact { return Worded(key, value, Clip(value)) }

// Quoted is a name or an id that the message shows in quotes.
func Quoted(key, value string) Fact { return Term(key, value, quoted(value)) }

// quoted is Quote with the language's own quotation marks.
func quoted(text string) locale.Message {
	escaped := Quote(text)
	return locale.New("text.quoted", locale.Text("text", escaped[1:len(escaped)-1]))
}

// Number is an amount.
func Number[N ~int | ~int32 | ~int64](key string, n N) Fact {
	return Fact{words: locale.Number(key, n)}.With(key, strconv.FormatInt(int64(n), 10))
}

// List is a list of names, each in quotes, cut short if it is long. Its value in the metadata is a
// JSON array.
func List(key string, names []string) Fact {
	const most = 12
	shown := make([]string, min(len(names), most))
	items := make([]locale.Message, len(shown), len(shown)+1)
	for i := range shown {
		shown[i], items[i] = Clip(names[i]), quoted(names[i])
	}
	array, _ := json.Marshal(shown) // Strings always encode.
	f := Fact{entries: []entry{{key, string(array)}}}
	if more := len(names) - len(shown); more > 0 {
		items = append(items, locale.New("list.more", locale.Number("count", more)))
		f = f.With(key+"Omitted", strconv.Itoa(more))
	}
	f.words = locale.Messages(key, items...)
	return f
}

// Choices is like List for names that the API defines. They are not quoted, and none is omitted.
func Choices(names []string) Fact {
	array, _ := json.Marshal(names) // Strings always encode.
	return Fact{locale.Text("choices", strings.Join(names, ", ")), []entry{{"choices", string(array)}}}
}

// With adds an entry to the metadata only, such as the id that goes with a name.
func (f Fact) With(key, value string) Fact {
	f.entries = append(slices.Clip(f.entries), entry{key, Clip(value)})
	return f
}

// Fill returns the sentence with its facts, and the facts' metadata.
func (s Sentence) Fill(facts ...Fact) (locale.Message, map[string]string) {
	args, metadata := make([]locale.Arg, len(facts)), make(map[string]string, len(facts)+1)
	for i, f := range facts {
		args[i] = f.words
		for _, e := range f.entries {
			metadata[e.key] = e.value
		}
	}
	if id := locale.ID(s); locale.English().Has(id) {
		metadata[MessageID] = string(id)
		return locale.New(id, args...), metadata
	}
	if len(facts) == 0 {
		return locale.Message{Verbatim: string(s)}, nil
	}
	words := make([]any, len(args))
	for i := range args {
		words[i] = args[i].In(locale.English())
	}
	return locale.Message{Verbatim: fmt.Sprintf(string(s), words...)}, metadata
}

// OfField returns a fault's message after the name of its field, as in "hours: must be 1 to 168".
// A fault that is only in English stays wholly so.
func OfField(field string, fault locale.Message) locale.Message {
	whole := locale.New("fault.field", locale.Text("field", field), locale.Messages("fault", fault))
	if fault.ID == "" {
		return locale.Message{Verbatim: whole.String()}
	}
	return whole
}

// Quote returns a user's text, clipped and in quotes.
func Quote(text string) string { return strconv.Quote(Clip(text)) }

// Clip truncates a user's text and makes it valid UTF-8, since an error may have to fit in a
// header.
func Clip(text string) string {
	const most = 64
	if utf8.RuneCountInString(text) > most {
		text = fmt.Sprintf("%.*s…", most, text)
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
