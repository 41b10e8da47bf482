package fault

import (
	"errors"

	"github.com/boonbane/boonbane/engine"
	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/locale"
	"github.com/boonbane/boonbane/service/internal/store"
)

// Refuse returns a refusal. Each fact fills a placeholder in the sentence, and is also added to the metadata.
func Refuse(reason engine.Reason, sentence fact.Sentence, facts ...fact.Fact) *engine.Refusal {
	wording, metadata := sentence.Fill(facts...)
	return &engine.Refusal{Reason: reason, Message: wording.String(), Wording: wording, Facts: metadata}
}

// RefuseField returns a refusal with one field violation. The description follows the
// field's name, as in "hours: must be 1 to 168".
func RefuseField(reason engine.Reason, field string, description fact.Sentence, facts ...fact.Fact) *engine.Refusal {
	refusal := Refuse(reason, description, facts...)
	refusal.Violations = []engine.Violation{{Field: field, Description: refusal.Message}}
	refusal.Wording = fact.OfField(field, refusal.Wording)
	refusal.Message = refusal.Wording.String()
	if refusal.Facts == nil {
		refusal.Facts = map[string]string{}
	}
	refusal.Facts["field"] = fact.Clip(field)
	return refusal
}

// In returns an error that Status gives the same status as err, with its message in a language.
func In(language *locale.Language, err error) error {
	refusal, ok := errors.AsType[*engine.Refusal](err)
	if !ok && errors.Is(err, store.ErrNotFound) {
		refusal, ok = NoSession(), true
	}
	if !ok || refusal.Wording.ID == "" || errors.Is(err, ErrOverloaded) {
		return err
	}
	if wait, ok := errors.AsType[retryable](err); ok {
		return Later(wait.after, refusal.In(language))
	}
	return refusal.In(language)
}
