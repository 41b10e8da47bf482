package engine

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/locale"
)

// maxAlterationsTold keeps a summary short enough for a chat. The event itself has every
// difference.
const maxAlterationsTold = 100

// edit summarises an edit with no alterations to tell. saved is for an event that was stored before
// alterations existed, which has only the names of the fields.
func (w writer) edit(id, saved locale.ID, event *gamev1.Event, fields []string) string {
	return w.Format(either(event.Alterations == nil, saved, id), locale.Text("who", w.name(event.Subject)),
		locale.Flag("quiet", event.Quiet), locale.Text("fields", w.list(mapped(fields, w.field)...)))
}

// alterations returns a sentence for each difference. For an undo or a reroll it gives the
// change in stress, grit and severity rather than the new values.
func (w writer) alterations(event *gamev1.Event) []string {
	takenBack := event.GetUndone() != nil || event.GetActionResolved() != nil || event.GetRollTakenBack() != nil
	var told []string
	for _, thing := range event.GetAlterations().GetThings() {
		who, differences := locale.Text("who", w.thingName(thing.GetOf())), thing.GetDifferences()
		for _, d := range differences {
			if !takenBack || !isVital(d) {
				told = append(told, w.difference(who, thing.GetOf(), d))
			}
		}
		if takenBack {
			told = append(told, w.fall("edit.lost", who, differences, 1), w.fall("edit.regained", who, differences, -1))
		}
	}
	told = slices.Compact(without(told, blank))
	if more := len(told) - maxAlterationsTold; more > 1 {
		told = append(told[:maxAlterationsTold], w.amount("edit.more", int32(more)))
	}
	return told
}

func (w writer) thingName(of *gamev1.Ref) string {
	switch {
	case of == nil:
		return w.Format("name.something")
	case of.Kind == gamev1.RefKind_REF_KIND_SCENE:
		return w.Format("name.scene")
	case of.Kind == gamev1.RefKind_REF_KIND_SESSION:
		return w.Format("name.session")
	default:
		return w.name(of)
	}
}

func isVital(d *gamev1.Difference) bool {
	return d.GetField() == "stress" || d.GetField() == "grit" || d.GetField() == "conditions" && d.GetItem() != ""
}

// integer returns a difference's value as a number, which is 0 if it is absent.
func integer(value string) int32 {
	n, _ := strconv.ParseInt(value, 10, 32)
	return int32(n)
}

// fall lists the stress, grit and severities that fell or, if sign is -1, those that rose.
func (w writer) fall(id locale.ID, who locale.Arg, differences []*gamev1.Difference, sign int32) string {
	var amounts []string
	for _, d := range differences {
		switch fall := (integer(d.GetWas()) - integer(d.GetNow())) * sign; {
		case fall <= 0 || !isVital(d):
		case d.Item != "":
			amounts = append(amounts, w.severity(fall, d.Item))
		default:
			amounts = append(amounts, w.amount(either[locale.ID](d.Field == "grit", "amount.grit", "amount.stress"), fall))
		}
	}
	if len(amounts) == 0 {
		return ""
	}
	return w.Format(id, who, locale.Text("amounts", w.List(amounts)))
}

func (w writer) difference(who locale.Arg, of *gamev1.Ref, d *gamev1.Difference) string {
	if d.GetItem() != "" {
		return w.item(who, d)
	}
	on := d.GetNow() == "true"
	switch d.GetField() {
	case "id":
		return w.Format(either(d.Now == "", "edit.gone", either[locale.ID](of.GetHidden(), "edit.addedHidden", "edit.appeared")), who)
	case "hidden":
		return w.Format(either[locale.ID](on, "edit.hidden", "edit.appeared"), who)
	case "name":
		if of.GetId() != "" {
			who = locale.Text("who", w.name(&gamev1.Ref{Kind: of.Kind, Name: d.Was}))
		}
		return w.Format("edit.named", who, userText("name", d.Now))
	case "kind":
		if of.GetKind() == gamev1.RefKind_REF_KIND_ALLY {
			return w.Format("edit.allyKind", who, locale.Flag("common", d.Now == commonKind.String()))
		}
		return w.Format("edit.kind", who, w.term("kind", d.Now))
	case "ally":
		return w.Format("edit.ally", who, locale.Flag("on", on))
	case "members":
		return w.Format("edit.members", who, locale.Number("count", integer(d.Now)))
	case "fallen":
		return w.Format(either[locale.ID](integer(d.Now) == 0, "edit.noneFallen", "edit.fallen"), who, locale.Number("count", integer(d.Now)))
	case "difficulty":
		return w.Format("edit.rating", who, w.value("rating", d.Now))
	case "overcome":
		return w.Format(either[locale.ID](on, "event.overcome", "edit.inTheWay"), who)
	case "automatic":
		return w.Format("edit.automatic", who, locale.Flag("on", on))
	case "lasting":
		return w.Format("edit.lasting", who, locale.Flag("on", on))
	case "conflict":
		return w.Format("edit.conflict", locale.Flag("on", on))
	case "takenOut":
		return w.Format(either[locale.ID](on, "edit.takenOut", "event.returned"), who, locale.Flag("stillOut", false))
	case "round":
		return w.phrase("edit.round", userText("round", d.Now))
	case "phase":
		return w.phrase("edit.phase", w.term("phase", d.Now))
	case "activeCharacterId":
		return w.phrase("edit.turn", w.names("who", d.Order))
	case "turnOrder":
		return w.Format("edit.turnOrder", w.names("order", d.Order))
	default:
		return w.setting(who, of, d)
	}
}

// setting words a difference in a field that has no message of its own.
func (w writer) setting(who locale.Arg, of *gamev1.Ref, d *gamev1.Difference) string {
	name := d.GetField()
	if of.GetKind() == gamev1.RefKind_REF_KIND_SESSION && d.GetNow() != "" {
		rule := cmp.Or(w.Format("rule."+locale.ID(name)), w.field(name))
		return w.Format("edit.houseRule", locale.Text("rule", rule), w.value("value", either(d.Now == "0", "", d.Now)))
	}
	// The count only chooses the verb's form. A field's name is plural where its English is.
	count := either(strings.HasSuffix(name, "s") && !strings.HasSuffix(name, "ss"), 2, 1)
	return w.Format(either[locale.ID](d.GetNow() == "", "edit.fieldChanged", "edit.fieldSet"), locale.Number("count", count), who,
		locale.Text("field", cmp.Or(w.Format("stat."+locale.ID(name)), w.field(name))), w.value("value", d.GetNow()))
}

func (w writer) item(who locale.Arg, d *gamev1.Difference) string {
	item, kind := userText("item", d.Item), locale.Text("kind", cmp.Or(w.Format("item."+locale.ID(d.Field)), w.Format("item.unknown")))
	switch {
	case d.Field == "conditions":
		return w.Format("edit.condition", who, item, locale.Number("severity", integer(d.Now)))
	case d.Now == "":
		return w.Format("edit.itemLost", who, kind, item)
	case d.Field == "resources":
		return w.Format("edit.resource", who, item, locale.Number("units", integer(d.Now)))
	case d.Was == "":
		return w.Format("edit.itemGained", who, kind, item, w.value("value", either(d.Now == d.Item, "", d.Now)))
	case d.Was == d.Now:
		return w.Format("edit.itemRewritten", who, kind, item)
	default:
		return w.Format("edit.itemSet", who, kind, item, w.value("value", d.Now))
	}
}

// value words a number, a boolean or an enum, as JSON spells it. An enum that is not set has no words.
func (w writer) value(arg, value string) locale.Arg {
	if die, ok := gamev1.Die_value[value]; ok {
		return w.die(arg, gamev1.Die(die))
	}
	if strings.HasSuffix(value, "_UNSPECIFIED") {
		value = ""
	}
	return userText(arg, cmp.Or(w.Format(termID(value)), value))
}

// field words a JSON field's name. One that has no message, such as a newer release's, is split
// into words: "maxSpeed" is "max speed".
func (w writer) field(name string) string {
	if term := w.Format("field." + locale.ID(name)); term != "" {
		return term
	}
	var words strings.Builder
	for _, r := range oneLine(name) {
		if unicode.IsUpper(r) {
			words.WriteByte(' ')
		}
		words.WriteRune(unicode.ToLower(r))
	}
	return words.String()
}
