package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

// maxAlterationsTold keeps a summary short enough for a chat. The event itself has every
// difference.
const maxAlterationsTold = 100

// tellAlterations returns a sentence for each difference. For an undo or a reroll it gives the
// change in stress, grit and severity rather than the new values.
func tellAlterations(event *gamev1.Event) []string {
	takenBack := event.GetUndone() != nil || event.GetActionResolved() != nil || event.GetRollTakenBack() != nil
	var told []string
	for _, thing := range event.GetAlterations().GetThings() {
		who, differences := thingName(thing.GetOf()), thing.GetDifferences()
		for _, d := range differences {
			if !takenBack || !isVital(d) {
				told = append(told, tellDifference(who, thing.GetOf(), d))
			}
		}
		if takenBack {
			told = append(told, clause(who+" loses ", tellFall(differences, 1), ""), clause(who+" gets back ", tellFall(differences, -1), ""))
		}
	}
	told = slices.Compact(without(told, blank))
	if more := len(told) - maxAlterationsTold; more > 1 {
		told = append(told[:maxAlterationsTold], "There are "+strconv.Itoa(more)+" more changes")
	}
	return told
}

func thingName(of *gamev1.Ref) string {
	switch {
	case of == nil:
		return "Something"
	case of.Kind == gamev1.RefKind_REF_KIND_SCENE:
		return "The scene"
	case of.Kind == gamev1.RefKind_REF_KIND_SESSION:
		return "The session"
	default:
		return NameOf(of)
	}
}

func isVital(d *gamev1.Difference) bool {
	return d.GetField() == "stress" || d.GetField() == "grit" || d.GetField() == "conditions" && d.GetItem() != ""
}

// tellFall lists the stress, grit and severities that fell or, if sign is -1, those that rose.
func tellFall(differences []*gamev1.Difference, sign int) string {
	var amounts []string
	for _, d := range differences {
		was, _ := strconv.Atoi(d.GetWas()) // An absent condition has 0.
		now, _ := strconv.Atoi(d.GetNow())
		if fall := (was - now) * sign; fall > 0 && isVital(d) {
			amounts = append(amounts, amount(int32(fall), cmp.Or(clause("severity of ", d.Item, ""), d.Field)))
		}
	}
	return listOf(amounts)
}

func tellDifference(who string, of *gamev1.Ref, d *gamev1.Difference) string {
	if d.GetItem() != "" {
		return tellItem(who, d)
	}
	on := d.GetNow() == "true"
	switch field := d.GetField(); field {
	case "id":
		return who + either(d.Now == "", " is gone", either(of.GetHidden(), " is added, out of sight", " appears"))
	case "hidden":
		return who + either(on, " passes out of sight", " appears")
	case "name":
		if of.GetId() != "" {
			who = NameOf(&gamev1.Ref{Kind: of.Kind, Name: d.Was})
		}
		return who + cmp.Or(clause(" is now called ", d.Now, ""), " now has no name")
	case "kind":
		if of.GetKind() == gamev1.RefKind_REF_KIND_ALLY {
			return who + either(d.Now == commonKind.String(), " is now a common ally", " is now a complex ally")
		}
		return who + " is now " + cmp.Or(kindWords[d.Now], "another kind of character")
	case "ally":
		return who + either(on, " is now an ally", " is no longer an ally")
	case "members":
		if none(d.Now) {
			return who + " is no longer a mob"
		}
		return fmt.Sprintf("%s is now a mob of %s", who, d.Now)
	case "fallen":
		if none(d.Now) {
			return fmt.Sprintf("All of %s are on their feet", who)
		}
		return fmt.Sprintf(either(d.Now == "1", "Now %s of %s is down", "Now %s of %s are down"), d.Now, who)
	case "difficulty":
		return who + cmp.Or(clause("'s rating is set to ", valueWords(d.Now), ""), " now has no rating")
	case "overcome":
		return who + either(on, " is overcome", " is in the way again")
	case "automatic":
		return who + either(on, " now fills by itself", " no longer fills by itself")
	case "lasting":
		return who + either(on, " now lasts from scene to scene", " now ends with the scene")
	case "conflict":
		return who + either(on, " is now a conflict", " is no longer a conflict")
	case "takenOut":
		return who + either(on, " is taken out again", " is back in the action")
	case "round":
		return when(d.Now != "", fmt.Sprintf("It is round %s again", d.Now))
	case "phase":
		phase := phaseWords[gamev1.Phase(gamev1.Phase_value[d.Now])]
		return when(phase != "", fmt.Sprintf("Play goes back to %s", phase))
	case "activeCharacterId":
		return when(len(d.Order) > 0, fmt.Sprintf("It is %s's turn again", listRefs(d.Order)))
	case "turnOrder":
		return cmp.Or(clause("The turn order is now ", listRefs(d.Order), ""), "The turn order is now empty")
	default:
		return tellValue(who, of, d)
	}
}

// none reports whether a difference's number is absent or 0.
func none(value string) bool { return value == "" || value == "0" }

func tellValue(who string, of *gamev1.Ref, d *gamev1.Difference) string {
	what := cmp.Or(fieldNouns[d.GetField()], fieldWords(d.GetField()))
	plural := strings.HasSuffix(what, "s") && !strings.HasSuffix(what, "ss")
	switch {
	case d.GetNow() == "":
		return who + "'s " + what + either(plural, " change", " changes")
	case of.GetKind() == gamev1.RefKind_REF_KIND_SESSION:
		return `The house rule "` + what + `" is set to ` + cmp.Or(when(d.Now != "0", valueWords(d.Now)), "the default")
	default:
		return who + "'s " + what + either(plural, " are", " is") + " set to " + valueWords(d.Now)
	}
}

func tellItem(who string, d *gamev1.Difference) string {
	item := oneLine(d.Item)
	what := cmp.Or(itemNouns[d.Field], "entry") + " " + item
	switch {
	case d.Field == "conditions":
		return who + "'s " + item + cmp.Or(clause(" is set to severity ", d.Now, ""), " is cleared")
	case d.Now == "":
		return who + " loses the " + what
	case d.Field == "resources":
		return who + "'s " + item + " is set to " + d.Now
	case d.Was == "":
		return who + " gains the " + what + when(d.Now != d.Item, " at "+valueWords(d.Now))
	case d.Was == d.Now:
		return who + "'s " + what + " is rewritten"
	default:
		return who + "'s " + what + " is set to " + valueWords(d.Now)
	}
}

var (
	fieldNouns = map[string]string{"maxStress": "maximum stress", "maxGrit": "maximum grit", "maxHelpers": "most helpers", "filled": "count"}
	itemNouns  = map[string]string{
		"skillSets": "skill set", "signatureSkills": "signature skill", "specializations": "specialization",
		"boosts": "boost", "backstoryHooks": "hook", "traumas": "trauma", "resources": "resource",
	}
	kindWords = map[string]string{
		playerKind.String(): "a player character", complexKind.String(): "a complex adversary", commonKind.String(): "a common adversary",
	}
	enumWords = strings.NewReplacer("DIE_", "", "SHIFT_RULE_", "", "EFFECT_RULE_", "", "UNSPECIFIED", "", "_", " ", "true", "on", "false", "off")
)

// valueWords puts a number, a boolean or an enum in words. An enum that is not set has none.
func valueWords(value string) string { return strings.ToLower(enumWords.Replace(value)) }
