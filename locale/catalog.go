package locale

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/language"
)

// A Catalog is the languages that a server offers. It is immutable.
type Catalog struct {
	// languages has English first, and then the rest in order of tag. tags is parallel to it.
	languages []*Language
	tags      []language.Tag
	byTag     map[string]*Language
	matcher   language.Matcher
}

var builtIn = sync.OnceValue(func() *Catalog { return newCatalog(nil) })

// BuiltIn returns the catalogue of the languages that ship with the package.
func BuiltIn() *Catalog { return builtIn() }

// Load returns the built-in languages with those of a folder, which holds files such as de.toml.
// A file for a built-in language replaces only the messages that it has. The error names the file
// and the message of each fault.
func Load(folder fs.FS) (*Catalog, error) {
	added, err := readFolder(folder, ".")
	if err != nil {
		return nil, err
	}
	return newCatalog(added), nil
}

func newCatalog(added map[language.Tag]file) *Catalog {
	// messagesOf returns a language's own messages over its parent's, so de-CH falls back to de.
	var messagesOf func(tag language.Tag) file
	messagesOf = func(tag language.Tag) file {
		if tag.IsRoot() {
			return file{}
		}
		messages := messagesOf(tag.Parent())
		delete(messages, "language.name")
		maps.Copy(messages, builtInFiles()[tag])
		maps.Copy(messages, added[tag])
		return messages
	}
	others := slices.AppendSeq(slices.Collect(maps.Keys(builtInFiles())), maps.Keys(added))
	others = slices.DeleteFunc(others, func(tag language.Tag) bool { return tag == language.English })
	slices.SortFunc(others, func(a, b language.Tag) int { return cmp.Compare(a.String(), b.String()) })

	c := &Catalog{tags: append([]language.Tag{language.English}, slices.Compact(others)...), byTag: map[string]*Language{}}
	fallback := messagesOf(language.English)
	for _, tag := range c.tags {
		l := English()
		if tag != language.English || len(added[tag]) > 0 {
			l = newLanguage(tag, messagesOf(tag), fallback)
		}
		c.languages, c.byTag[l.tag] = append(c.languages, l), l
	}
	c.matcher = language.NewMatcher(c.tags)
	return c
}

// Languages returns English, and then the other languages in order of tag.
func (c *Catalog) Languages() []*Language { return slices.Clone(c.languages) }

// maxPreferences bounds the work that one header can ask for.
const maxPreferences = 32

// Match returns the first choice that is offered among preferences, which have the syntax of
// Accept-Language, or else English. It passes over any that is malformed.
func (c *Catalog) Match(preferences ...string) *Language {
	list := strings.Join(preferences, ",")
	if list == "" {
		return c.languages[0]
	}
	if exact := c.byTag[list]; exact != nil {
		return exact
	}
	best, bestWeight := c.languages[0], float32(0)
	items := strings.SplitN(list, ",", maxPreferences+1)
	for _, item := range items[:min(len(items), maxPreferences)] {
		// Each is parsed alone, since one unknown tag would fail the whole list.
		tags, weights, _ := language.ParseAcceptLanguage(strings.ToLower(item))
		if len(tags) == 1 && weights[0] > bestWeight {
			if offered := c.closest(tags[0]); offered != nil {
				best, bestWeight = offered, weights[0]
			}
		}
	}
	return best
}

// WellFormed reports whether preferences has the syntax that Match takes. It need name no language that exists.
func WellFormed(preferences string) bool {
	_, _, err := language.ParseAcceptLanguage(strings.ToLower(preferences))
	var unknown language.ValueError
	return err == nil || errors.As(err, &unknown)
}

// closest returns the offered variant of a tag's language, or nil. The matcher alone would also
// offer a different language that its speakers are likely to know.
func (c *Catalog) closest(wanted language.Tag) *Language {
	base, _ := wanted.Base()
	if base.String() == "mul" { // The wildcard, *.
		return c.languages[0]
	}
	_, i, confidence := c.matcher.Match(wanted)
	if offered, _ := c.tags[i].Base(); offered != base || confidence == language.No {
		return nil
	}
	return c.languages[i]
}

type contextKey struct{}

// NewContext returns a context that carries its reader's language.
func NewContext(ctx context.Context, l *Language) context.Context {
	return context.WithValue(ctx, contextKey{}, l)
}

// From returns the language that a context carries, or else English.
func From(ctx context.Context) *Language {
	if l, ok := ctx.Value(contextKey{}).(*Language); ok {
		return l
	}
	return English()
}
