package fault

import (
	"github.com/boonbane/boonbane/engine"
	"github.com/boonbane/boonbane/internal/fact"
)

// Refuse returns a refusal. Each fact fills a placeholder in the sentence, and is also added to the metadata.
func Refuse(reason engine.Reason, sentence fact.Sentence, facts ...fact.Fact) *engine.Refusal {
	refusal := &engine.Refusal{Reason: reason}
	refusal.Message, refusal.Facts = sentence.Fill(facts...)
	return refusal
}

// RefuseField returns a refusal with one field violation. The description follows the
// field's name, as in "hours: must be 1 to 168".
func RefuseField(reason engine.Reason, field string, description fact.Sentence, facts ...fact.Fact) *engine.Refusal {
	refusal := Refuse(reason, "%s"+description, append([]fact.Fact{fact.Worded("field", field, "")}, facts...)...)
	refusal.Violations = []engine.Violation{{Field: field, Description: refusal.Message}}
	refusal.Message = field + ": " + refusal.Message
	return refusal
}
