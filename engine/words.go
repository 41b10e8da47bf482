package engine

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

var (
	positionWords  = map[gamev1.Position]string{neutral: "neutral", advantage: "advantage", disadvantage: "disadvantage"}
	outcomeWords   = map[gamev1.Outcome]string{success: "success", failure: "failure"}
	effectWords    = map[gamev1.Effect]string{marginal: "marginal", gamev1.Effect_EFFECT_COMPLETE: "complete", critical: "critical"}
	milestoneWords = map[gamev1.Milestone]string{minorMilestone: "minor", majorMilestone: "major"}
	phaseWords     = map[gamev1.Phase]string{
		situationPhase: "Situation", intentionsPhase: "Intentions", actionsPhase: "Actions", eventsPhase: "Events",
	}
	activityWords = map[gamev1.Activity]string{
		gamev1.Activity_ACTIVITY_MOVEMENT: " moves",
		gamev1.Activity_ACTIVITY_OBJECT:   " uses an object",
		gamev1.Activity_ACTIVITY_SOCIAL:   " speaks or gestures",
	}
	activityNouns = map[gamev1.Activity]string{
		gamev1.Activity_ACTIVITY_MOVEMENT: "movement",
		gamev1.Activity_ACTIVITY_OBJECT:   "handling of an object",
		gamev1.Activity_ACTIVITY_SOCIAL:   "word or gesture",
	}
)

// oneLine turns each run of line breaks and other control characters, with the
// space around it, into one space.
func oneLine(text string) string {
	breaks := func(r rune) bool { return unicode.IsControl(r) || r == '\u2028' || r == '\u2029' }
	if !strings.ContainsFunc(text, breaks) {
		return strings.TrimSpace(text)
	}
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || breaks(r) }), " ")
}

// sentence gives a line a full stop, unless it ends in a user's own punctuation or closing quote.
func sentence(text string) string {
	text = oneLine(text)
	if last, _ := utf8.DecodeLastRuneInString(text); last == '…' || unicode.In(last, unicode.Sentence_Terminal, unicode.Quotation_Mark) {
		return text
	}
	return text + "."
}

// sentences makes one line of those that are not blank.
func sentences(texts ...string) string {
	return strings.Join(mapped(without(texts, blank), sentence), " ")
}

// NameOf returns what a sentence calls a character, obstacle or counter: its name on one line, or
// words for one that has no name.
func NameOf(ref *gamev1.Ref) string {
	switch {
	case !invisible(ref.GetName()):
		return oneLine(ref.Name)
	case isCharacter(ref):
		return "Unnamed character"
	case ref.GetKind() == gamev1.RefKind_REF_KIND_OBSTACLE:
		return "Unnamed obstacle"
	case ref.GetKind() == gamev1.RefKind_REF_KIND_COUNTER:
		return "Unnamed counter"
	default:
		return "Someone"
	}
}

func listRefs(refs []*gamev1.Ref) string { return listOf(mapped(refs, NameOf)) }

// listOf joins the items that are not blank, as in "a, b and c".
func listOf(items []string) string {
	var kept []string
	for _, item := range items {
		if item = oneLine(item); item != "" {
			kept = append(kept, item)
		}
	}
	if len(kept) < 2 {
		return strings.Join(kept, "")
	}
	last := len(kept) - 1
	return strings.Join(kept[:last], ", ") + " and " + kept[last]
}

// clause puts words around a text, or is empty if the text is missing.
func clause(before, text, after string) string {
	if text = oneLine(text); text == "" {
		return ""
	}
	return before + text + after
}

func either(condition bool, text, otherwise string) string {
	if condition {
		return text
	}
	return otherwise
}

func when(condition bool, text string) string { return either(condition, text, "") }

func number(n int32) string { return strconv.Itoa(int(n)) }

// amount is "2 stress", or empty for none.
func amount(n int32, unit string) string {
	if n == 0 {
		return ""
	}
	return number(n) + " " + unit
}

// count is "1 hour" or "2 hours", or empty for none.
func count(n int32, noun string) string { return amount(n, noun+when(n != 1, "s")) }

func dieName(die gamev1.Die) string { return when(die != 0, "d"+number(int32(die))) }

// fieldWords lists JSON field names as words: "maxStress" is "max stress".
func fieldWords(fields ...string) string {
	var words strings.Builder
	for _, r := range listOf(fields) {
		if unicode.IsUpper(r) {
			words.WriteByte(' ')
		}
		words.WriteRune(unicode.ToLower(r))
	}
	return words.String()
}
