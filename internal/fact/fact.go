// Package fact writes a refusal's sentence from its facts, so that no value can be
// in a message without also being in the metadata, where an app can translate it.
package fact

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A Sentence has a %s for each fact, and no other verb. Write it as a constant: its
// type keeps out text that was put together at run time.
type Sentence string

// A Fact is one value in a sentence: the words that stand for it there, and the
// entries that it adds to the metadata. Keys are in camelCase, and are part of the API.
type Fact struct {
	words   string
	entries []entry
}

type entry struct{ key, value string }

// Worded is a value that a sentence puts in other words, such as an enum or an id.
// With no words it is in the metadata alone.
func Worded(key, value, words string) Fact {
	return Fact{words: words}.With(key, value)
}

// Text is a value that stands as it is.
func Text(key, value string) Fact { return Worded(key, value, Clip(value)) }

// Quoted is a name or an id that stands in quotes.
func Quoted(key, value string) Fact { return Worded(key, value, Quote(value)) }

// Number is an amount.
func Number[N ~int | ~int32 | ~int64](key string, n N) Fact {
	return Text(key, strconv.FormatInt(int64(n), 10))
}

// List is some names, each in quotes. Its value is a JSON array.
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

// Choices is List for the API's own names, which need no quotes and are all given.
func Choices(names []string) Fact {
	array, _ := json.Marshal(names) // Strings always encode.
	return Fact{strings.Join(names, ", "), []entry{{"choices", string(array)}}}
}

// With adds an entry that has no words of its own, such as the id behind a name.
func (f Fact) With(key, value string) Fact {
	f.entries = append(slices.Clip(f.entries), entry{key, Clip(value)})
	return f
}

// Fill returns a sentence with its facts in place, and their metadata.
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

// Clip keeps a user's text short and valid, since a refusal may have to fit in a header.
func Clip(text string) string {
	const most = 64
	if utf8.RuneCountInString(text) > most {
		text = fmt.Sprintf("%.*s…", most, text)
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
