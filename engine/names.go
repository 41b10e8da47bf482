package engine

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/locale"
)

// A name has two normalised forms. spelling is the strict one: it is unique within each list of a
// sheet, so stored references use it. nameKey is the loose one, for matching what a person types.
// Names on a sheet stored by an older release may collide under it.

type named interface{ GetName() string }

type identified interface{ GetId() string }

// spelling normalises a name's case, surrounding space and Unicode composition.
func spelling(name string) string {
	name = strings.TrimSpace(name)
	if isASCII(name) {
		return strings.ToLower(name)
	}
	return norm.NFD.String(cases.Fold().String(norm.NFD.String(name)))
}

// sameSpelling compares names by spelling, without allocating if both are ASCII.
func sameSpelling(a, b string) bool {
	if isASCII(a) && isASCII(b) {
		return strings.EqualFold(strings.TrimSpace(a), strings.TrimSpace(b))
	}
	return spelling(a) == spelling(b)
}

// nameKey is spelling that also normalises compatibility forms, invisible characters and kinds of
// quote, dash and space, so that names which look alike have the same key.
func nameKey(name string) string {
	key := strings.Map(plainRune, spelling(name))
	if !isASCII(key) {
		key = strings.Map(plainRune, norm.NFKD.String(cases.Fold().String(norm.NFKD.String(key))))
	}
	return strings.Join(strings.Fields(plainI.Replace(key)), " ")
}

// plainI merges the Turkish dotted and dotless i with the Latin one. Case folding alone keeps "ı"
// apart from its capital, "I", and turns "İ" into "i" and a combining dot.
var plainI = strings.NewReplacer("i\u0307", "i", "ı", "i")

// plainRune maps each kind of space, dash and quote to its ASCII form, and an invisible rune to -1.
func plainRune(r rune) rune {
	const brailleBlank = '\u2800'
	switch {
	case ' ' <= r && r <= '~':
		return r
	case unicode.IsSpace(r), r == brailleBlank:
		return ' '
	case unicode.In(r, unicode.Cc, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point):
		return -1
	case unicode.Is(unicode.Dash, r):
		return '-'
	case strings.ContainsRune("‘’‚‛ʼ′", r):
		return '\''
	case strings.ContainsRune("“”„‟″", r):
		return '"'
	default:
		return r
	}
}

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// blank reports whether a text is all space.
func blank(text string) bool { return strings.TrimSpace(text) == "" }

// invisible reports whether a name has nothing that can be seen.
func invisible(name string) bool {
	return !strings.ContainsFunc(name, func(r rune) bool { return plainRune(r) > ' ' })
}

// speltAs returns a predicate that matches names with the same spelling.
func speltAs(name string) func(string) bool {
	if isASCII(name) {
		return func(other string) bool { return sameSpelling(name, other) }
	}
	key := spelling(name)
	return func(other string) bool { return spelling(other) == key }
}

// looksLike returns a predicate that matches names with the same nameKey.
func looksLike(name string) func(string) bool {
	key := nameKey(name)
	return func(other string) bool { return nameKey(other) == key }
}

// indexName returns the index of a typed name, or -1. A match by spelling wins over one by nameKey.
func indexName(names []string, name string) int {
	if i := slices.IndexFunc(names, speltAs(name)); i >= 0 || len(names) == 0 {
		return i
	}
	return slices.IndexFunc(names, looksLike(name))
}

// indexNamed is indexName for items that have names.
func indexNamed[T named](list []T, name string) int { return indexName(namesOf(list), name) }

// indexSpelt returns the position of the item with this spelling, or -1.
func indexSpelt[T named](list []T, name string) int {
	return slices.IndexFunc(namesOf(list), speltAs(name))
}

// indexID returns the position of the item with this id, or -1.
func indexID[T identified](list []T, id string) int {
	return slices.IndexFunc(list, func(item T) bool { return item.GetId() == id })
}

func mapped[T, U any](list []T, convert func(T) U) []U {
	converted := make([]U, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}

func namesOf[T named](list []T) []string { return mapped(list, T.GetName) }

func idsOf[T identified](list []T) []string { return mapped(list, T.GetId) }

// positions maps each key to the index of its first occurrence.
func positions(keys []string) map[string]int {
	index := make(map[string]int, len(keys))
	for i, key := range slices.Backward(keys) {
		index[key] = i
	}
	return index
}

// A nameIndex does indexName's lookup with maps, for looking up many names in one list.
type nameIndex struct{ bySpelling, byKey map[string]int }

func indexNames(names []string) *nameIndex {
	return &nameIndex{positions(mapped(names, spelling)), positions(mapped(names, nameKey))}
}

func (index *nameIndex) find(name string) (int, bool) {
	i, ok := index.bySpelling[spelling(name)]
	if !ok {
		i, ok = index.byKey[nameKey(name)]
	}
	return i, ok
}

// predecessors gives, for each name of an edited list, the position of the same item in
// the old one, or -1. An item is the same if its name is, or if it was renamed in place (E3).
func predecessors(old, edited []string) []int {
	found, taken := slices.Repeat([]int{-1}, len(edited)), make([]bool, len(old))
	for _, keyOf := range []func(string) string{spelling, nameKey} {
		free := map[string][]int{}
		for i, name := range old {
			if key := keyOf(name); !taken[i] {
				free[key] = append(free[key], i)
			}
		}
		for i, name := range edited {
			if key := keyOf(name); found[i] < 0 && len(free[key]) > 0 {
				found[i], free[key] = free[key][0], free[key][1:]
				taken[found[i]] = true
			}
		}
	}
	for i := range min(len(old), len(edited)) {
		if found[i] < 0 && !taken[i] {
			found[i] = i
		}
	}
	return found
}

// A set holds ids or the keys of names.
type set map[string]bool

func setOf(keys []string) set {
	s := make(set, len(keys))
	for _, key := range keys {
		s[key] = true
	}
	return s
}

// add reports whether the key is new.
func (s set) add(key string) bool {
	seen := s[key]
	s[key] = true
	return !seen
}

// notOnSheet refuses a name that is not on a sheet, and lists the names that are.
func notOnSheet(field string, owner fact.Fact, kind locale.ID, name string, choices []string) error {
	what, named := kindFact(kind), fact.Quoted("name", name)
	if len(choices) == 0 {
		return refuseField(NotFound, field, "missing.onSheetNorOther", owner, what, named)
	}
	return refuseField(NotFound, field, "missing.onSheetWithChoices", owner, what, named, fact.List("choices", choices))
}

// kindFact is a kind of entry on a sheet.
func kindFact(kind locale.ID) fact.Fact { return fact.Phrase("kind", locale.New(kind)) }
