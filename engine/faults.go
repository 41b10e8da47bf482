package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/locale"
)

// A refusal may be sent in a gRPC trailer, so the number of fields that it names is bounded.
const (
	maxViolations          = 50
	maxViolationsInMessage = 5
)

// faults gathers all that is wrong with a request into one refusal.
type faults struct {
	reason     Reason
	violations []Violation
	// told and facts hold the wording and the facts of the violations that appear in the message.
	told  []locale.Message
	facts map[string]string
	// fromProto is how many of the leading violations came from proto constraints. add skips a field
	// that one of those already names.
	fromProto int
}

// add records a violation. The refusal takes the first reason other than InvalidRequest. The fact
// keys of the second violation get the suffix 2, and so on.
func (f *faults) add(reason Reason, field string, description fact.Sentence, facts ...fact.Fact) {
	if reason != InvalidRequest {
		f.reason = cmp.Or(f.reason, reason)
	}
	named := func(v Violation) bool { return v.Field == field }
	if len(f.violations) == maxViolations || slices.ContainsFunc(f.violations[:f.fromProto], named) {
		return
	}
	words, metadata := description.Fill(facts...)
	f.violations = append(f.violations, Violation{Field: field, Description: words.String()})
	if len(f.violations) > maxViolationsInMessage {
		return
	}
	f.told = append(f.told, fact.OfField(field, words))
	suffix := strconv.Itoa(len(f.violations))
	if f.facts == nil {
		f.facts, suffix = map[string]string{}, ""
	}
	f.facts["field"+suffix] = field
	for key, value := range metadata {
		f.facts[key+suffix] = value
	}
}

// invalidIf records a malformed field.
func (f *faults) invalidIf(faulty bool, field string, description fact.Sentence) {
	if faulty {
		f.add(InvalidRequest, field, description)
	}
}

const (
	notBlank   = "must not be blank"
	namedTwice = "%s is named twice"
)

// optionalName allows a name to be left out, but not to be invisible.
func (f *faults) optionalName(field, name string) {
	f.invalidIf(name != "" && invisible(name), field, notBlank)
}

// names checks a list of names in a request.
func (f *faults) names(field string, names []string) {
	for i, name := range names {
		if invisible(name) {
			f.add(InvalidRequest, item(field, i), notBlank)
		}
	}
}

// storedNames rejects only blank names, since sheets stored by older releases may hold invisible
// ones.
func (f *faults) storedNames(field string, names []string) {
	for i, name := range names {
		if blank(name) {
			f.add(InvalidRequest, item(field, i), notBlank)
		}
	}
}

// uniqueNames checks the spellings of a list's items, which are in the given subfield.
func (f *faults) uniqueNames(field, subfield string, names []string) {
	seen := set{}
	for i, name := range names {
		switch {
		case blank(name):
			f.add(InvalidRequest, item(field, i)+subfield, notBlank)
		case !seen.add(spelling(name)):
			f.add(InvalidRequest, item(field, i)+subfield, namedTwice, fact.Quoted("name", name))
		}
	}
}

// uniqueIDs checks the ids of a list's items, which are in the given subfield.
func (f *faults) uniqueIDs(field, subfield string, ids []string) {
	seen := set{}
	for i, id := range ids {
		switch {
		case id == "":
			f.add(InvalidRequest, item(field, i)+subfield, "is required")
		case !seen.add(id):
			f.add(InvalidRequest, item(field, i)+subfield, "%s is listed twice", fact.Quoted("id", id))
		}
	}
}

func (f *faults) err() error {
	if len(f.violations) == 0 {
		return nil
	}
	wording, rest := f.told[0], f.told[1:]
	if len(f.violations) > len(f.told) {
		rest = append(rest, locale.New("fault.more"))
	}
	for _, next := range rest {
		wording = locale.New("fault.several", locale.Messages("first", wording), locale.Messages("next", next))
	}
	message := wording.String()
	if !slices.ContainsFunc(f.told, func(part locale.Message) bool { return part.ID != "" }) {
		wording = locale.Message{Verbatim: message}
	}
	return &Refusal{Reason: cmp.Or(f.reason, InvalidRequest), Message: message, Wording: wording, Violations: f.violations, Facts: f.facts}
}

// item is the path of one item of a list.
func item(field string, i int) string { return fmt.Sprintf("%s[%d]", field, i) }
