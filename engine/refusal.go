package engine

import (
	"fmt"
	"maps"
	"strings"

	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/locale"
)

// A Reason says why a request was refused. Reasons are stable: branch on them,
// never on a message.
type Reason string

// Reasons about the request itself.
const (
	InvalidRequest Reason = "INVALID_REQUEST"
	LimitExceeded  Reason = "LIMIT_EXCEEDED"
	NotFound       Reason = "NOT_FOUND"
	AlreadyExists  Reason = "ALREADY_EXISTS"
)

// Reasons for which the rules forbid a command now.
const (
	ActionAlreadyUsed     Reason = "ACTION_ALREADY_USED"
	ActivityAlreadyUsed   Reason = "ACTIVITY_ALREADY_USED"
	AlreadyAtBest         Reason = "ALREADY_AT_BEST"
	AlreadyOvercome       Reason = "ALREADY_OVERCOME"
	BoostAlreadyUsed      Reason = "BOOST_ALREADY_USED"
	BoostOnCooldown       Reason = "BOOST_ON_COOLDOWN"
	CannotAfford          Reason = "CANNOT_AFFORD"
	CannotBringBack       Reason = "CANNOT_BRING_BACK"
	CommonAdversary       Reason = "COMMON_ADVERSARY"
	Concentrating         Reason = "CONCENTRATING"
	ConditionNotMet       Reason = "CONDITION_NOT_MET"
	ConditionNotMild      Reason = "CONDITION_NOT_MILD"
	CostNotAllowed        Reason = "COST_NOT_ALLOWED"
	DefencePending        Reason = "DEFENCE_PENDING"
	EventAlreadyFired     Reason = "EVENT_ALREADY_FIRED"
	InConflict            Reason = "IN_CONFLICT"
	NeedsNarrativeBenefit Reason = "NEEDS_NARRATIVE_BENEFIT"
	NoBoostWaiting        Reason = "NO_BOOST_WAITING"
	NoHeldAction          Reason = "NO_HELD_ACTION"
	NoOneCanAct           Reason = "NO_ONE_CAN_ACT"
	NoRollCalled          Reason = "NO_ROLL_CALLED"
	NotInTurnOrder        Reason = "NOT_IN_TURN_ORDER"
	NotYourTurn           Reason = "NOT_YOUR_TURN"
	NothingToDefend       Reason = "NOTHING_TO_DEFEND"
	NothingToReroll       Reason = "NOTHING_TO_REROLL"
	NothingToSoak         Reason = "NOTHING_TO_SOAK"
	NothingToUndo         Reason = "NOTHING_TO_UNDO"
	TakenOut              Reason = "TAKEN_OUT"
	TooManyHelpers        Reason = "TOO_MANY_HELPERS"
	TurnAlreadyForfeited  Reason = "TURN_ALREADY_FORFEITED"
	TurnAlreadyStarted    Reason = "TURN_ALREADY_STARTED"
	TurnAlreadyTaken      Reason = "TURN_ALREADY_TAKEN"
	UnsafeToRest          Reason = "UNSAFE_TO_REST"
	WrongKindOfScene      Reason = "WRONG_KIND_OF_SCENE"
)

// A Refusal is the only kind of error that the engine returns.
type Refusal struct {
	Reason Reason
	// Message is a sentence that a person can act on, in English unless In has reworded it.
	Message string
	// Wording is the message for any language. It has no ID if the message is only in English.
	Wording locale.Message
	// Violations names the fields at fault, where there are any.
	Violations []Violation
	// Facts holds each name and number in the message, and any id as "messageId", for an app that
	// words its own.
	Facts map[string]string
}

// A Violation is one faulty field of a request.
type Violation struct {
	// Field is a path in the request's JSON body, such as "benefits[0].cost".
	Field       string
	Description string
}

// Error returns the message.
func (r *Refusal) Error() string { return r.Message }

// In returns r with its message in a language. A fault in the request itself, which only
// programmers read, stays in English.
func (r *Refusal) In(language *locale.Language) *Refusal {
	if r.Wording.ID == "" {
		return r
	}
	copied := *r
	copied.Message = r.Wording.In(language)
	return &copied
}

// Within returns r as the refusal of an enclosing request, with path prefixed to its message and to
// each field.
func (r *Refusal) Within(path string) *Refusal {
	outer := r.with("within", strings.TrimSuffix(path+"."+r.Facts["within"], "."))
	outer.Message, outer.Wording, outer.Violations = path+": "+r.Message, fact.OfField(path, r.Wording), nil
	for _, v := range r.Violations {
		outer.Violations = append(outer.Violations, Violation{Field: path + "." + v.Field, Description: v.Description})
	}
	return outer
}

// with returns a copy that has another fact.
func (r *Refusal) with(key, value string) *Refusal {
	copied := *r
	copied.Facts = make(map[string]string, len(r.Facts)+1)
	maps.Copy(copied.Facts, r.Facts)
	copied.Facts[key] = value
	return &copied
}

// refuse returns a refusal whose message is made of its facts.
func refuse(reason Reason, sentence fact.Sentence, facts ...fact.Fact) error {
	wording, metadata := sentence.Fill(facts...)
	return &Refusal{Reason: reason, Message: wording.String(), Wording: wording, Facts: metadata}
}

// refuseField returns a refusal of one field.
func refuseField(reason Reason, field string, description fact.Sentence, facts ...fact.Fact) error {
	var f faults
	f.add(reason, field, description, facts...)
	return f.err()
}

// Refuse returns a refusal with a formatted message and no facts, for a caller's own checks.
func Refuse(reason Reason, format string, args ...any) *Refusal {
	return &Refusal{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// RefuseField is Refuse for a fault in one field. The description follows
// the field's name, as in "hours: must be 1 to 168".
func RefuseField(reason Reason, field, format string, args ...any) *Refusal {
	description := fmt.Sprintf(format, args...)
	return &Refusal{
		Reason:     reason,
		Message:    field + ": " + description,
		Violations: []Violation{{Field: field, Description: description}},
	}
}
