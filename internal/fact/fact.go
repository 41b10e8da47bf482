// Package fact builds an error's message and its metadata from the same values. Every value in a
// message is therefore also in the metadata, from which an app can translate it.
package fact

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A Sentence is a format string with one %s for each Fact, and no other verb. Write it as a
// constant: a string that was built at run time does not convert to it implicitly.
type Sentence string

// A Fact is one value in a sentence: its text in the message, and the entries that it adds to the
// metadata. Keys are in camelCase, and are part of the API.
type Fact struct {
	words   string
	entries []entry
}

type entry struct{ key, value string }

// Worded is a value, such as an enum or an id, that the message shows as words. If words is empty,
// the value appears only in the metadata.
func Worded(key, value, words string) Fact {
	return Fact{words: words}.With(key, value)
}

// Text is a value that the message shows verbatim, up to the length that Clip allows.
func Text(key, value string) Fact { return Worded(key, value, Clip(value)) }

// Quoted is a name or an id that the message shows in quotes.
func Quoted(key, value string) Fact { return Worded(key, value, Quote(value)) }

// Number is an amount.
func Number[N ~int | ~int32 | ~int64](key string, n N) Fact {
	return Text(key, strconv.FormatInt(int64(n), 10))
}

// List is a list of names, each in quotes, cut short if it is long. Its value in the metadata is a
// JSON array.
func List(key string, names []string) Fact {
	const most = 12
	shown := make([]string, min(len(names), most))
	quoted := make([]string, len(shown), len(shown)+1)
	for i := range shown {
		shown[i], quoted[i] = Clip(names[i]), Quote(names[i])
	}
	array, _ := json.Marshal(shown) // Strings always encode.
	f := Fact{entries: []entry{{key, string(array)}}}
	if more := len(names) - len(shown); more > 0 {
		quoted = append(quoted, strconv.Itoa(more)+" more")
		f = f.With(key+"Omitted", strconv.Itoa(more))
	}
	f.words = strings.Join(quoted, "")
	if last := len(quoted) - 1; last > 0 {
		f.words = strings.Join(quoted[:last], ", ") + " and " + quoted[last]
	}
	return f
}

// Choices is like List for names that the API defines. They are not quoted, and none is omitted.
func Choices(names []string) Fact {
	array, _ := json.Marshal(names) // Strings always encode.
	return Fact{strings.Join(names, ", "), []entry{{"choices", string(array)}}}
}

// With adds an entry to the metadata only, such as the id that goes with a name.
func (f Fact) With(key, value string) Fact {
	f.entries = append(slices.Clip(f.entries), entry{key, Clip(value)})
	return f
}

// Fill formats the sentence with its facts, and returns the message and the facts' metadata.
func (s Sentence) Fill(facts ...Fact) (message string, metadata map[string]string) {
	if len(facts) == 0 {
		return string(s), nil
	}
	words, metadata := make([]any, len(facts)), make(map[string]string, len(facts))
	for i, f := range facts {
		words[i] = f.words
		for _, e := range f.entries {
			metadata[e.key] = e.value
		}
	}
	return fmt.Sprintf(string(s), words...), metadata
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
