package engine

import (
	"cmp"
	"slices"
	"strconv"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/marks"
)

// Alterations says how the settings, scene and sheets of a whole state differ from an
// old one's. It is for the event of a step that the caller makes, such as an undo.
func Alterations(old, state *gamev1.State) *gamev1.Alterations {
	var a alterations
	if old.GetSettings() != state.GetSettings() {
		a.settings(old.GetSettings(), state.GetSettings())
	}
	if old.GetScene() != state.GetScene() {
		a.scene(old, state)
		a.progress(old.GetScene(), state)
	}
	old, state = unsharedCharacters(old, state)
	for _, id := range removedIDs(old, state) {
		was, _ := CharacterOf(old, id)
		a.character(was, nil)
	}
	for _, c := range state.GetCharacters() {
		if was, _ := CharacterOf(old, c.Character.Id); was != c.Character {
			a.restored(was, c.Character)
		}
	}
	return a.all()
}

// unsharedCharacters returns each state's characters, less those that the two share by pointer.
// It merges the sorted lists, so an untouched character costs one comparison.
func unsharedCharacters(a, b *gamev1.State) (onlyA, onlyB *gamev1.State) {
	onlyA, onlyB = &gamev1.State{}, &gamev1.State{}
	for x, y := a.GetCharacters(), b.GetCharacters(); len(x)+len(y) > 0; {
		switch {
		case len(x) > 0 && len(y) > 0 && x[0] == y[0]:
			x, y = x[1:], y[1:]
		case len(y) == 0 || len(x) > 0 && x[0].GetCharacter().GetId() <= y[0].GetCharacter().GetId():
			onlyA.Characters, x = append(onlyA.Characters, x[0]), x[1:]
		default:
			onlyB.Characters, y = append(onlyB.Characters, y[0]), y[1:]
		}
	}
	return onlyA, onlyB
}

// alterations collects the differences between two states. A difference is marked Hidden if it
// concerns something that players could not see before, or cannot see now.
type alterations []*gamev1.Alteration

func (a *alterations) all() *gamev1.Alterations { return &gamev1.Alterations{Things: *a} }

func (a *alterations) add(of *gamev1.Ref, differences []*gamev1.Difference) {
	if len(differences) > 0 {
		*a = append(*a, &gamev1.Alteration{Of: of, Differences: differences})
	}
}

// logEdit records an edit's event with what it changed.
func (g *game) logEdit(subject *gamev1.Ref, event *gamev1.Event, altered alterations) {
	event.Alterations = altered.all()
	event.Quiet = altered.quiet()
	g.log(subject, event)
}

// quiet reports whether there is no difference that a chat should show.
func (a *alterations) quiet() bool {
	return !slices.ContainsFunc(*a, func(thing *gamev1.Alteration) bool {
		return slices.ContainsFunc(thing.Differences, func(d *gamev1.Difference) bool { return !isQuietField(d.Field) })
	})
}

func isQuietField(field string) bool { return field == "metadata" || field == "notes" }

func (a *alterations) settings(old, now *gamev1.Settings) {
	a.add(&gamev1.Ref{Kind: gamev1.RefKind_REF_KIND_SESSION}, slices.Concat(
		differences(old, now, "houseRules", "diceCommitment"), differences(old.GetHouseRules(), now.GetHouseRules())))
}

func (a *alterations) scene(old, now *gamev1.State) {
	was, is := old.GetScene(), now.GetScene()
	found := differences(was, is, "obstacles", "counters")
	for _, d := range found {
		switch d.Field {
		case "worldEvents":
			d.Hidden = true
		case "turnOrder":
			d.Order, d.Hidden = orderOf(old, now)
		}
	}
	var things alterations
	if alterEach(&things, was.GetObstacles(), is.GetObstacles(), obstacleRef) {
		found = append(found, &gamev1.Difference{Field: "obstacles", Hidden: true})
	}
	if alterEach(&things, was.GetCounters(), is.GetCounters(), counterRef) {
		found = append(found, &gamev1.Difference{Field: "counters", Hidden: true})
	}
	a.add(sceneRef(), found)
	*a = append(*a, things...)
}

// progress adds the round, phase and turn to which an undo has returned play.
func (a *alterations) progress(was *gamev1.Scene, now *gamev1.State) {
	is := now.GetScene()
	var found []*gamev1.Difference
	if was.GetRound() != is.GetRound() {
		found = append(found, &gamev1.Difference{Field: "round", Was: number(was.GetRound()), Now: number(is.GetRound())})
	}
	if was.GetPhase() != is.GetPhase() && !is.GetFreePlay() {
		found = append(found, &gamev1.Difference{Field: "phase", Was: was.GetPhase().String(), Now: is.GetPhase().String()})
	}
	if active, ok := CharacterOf(now, is.GetActiveCharacterId()); ok && (len(found) > 0 || was.GetActiveCharacterId() != active.Id) {
		found = append(found, &gamev1.Difference{Field: "activeCharacterId", Order: []*gamev1.Ref{characterRef(active)}, Hidden: active.Hidden})
	}
	a.add(sceneRef(), found)
}

// orderOf returns the turn order, and whether it looks the same to players as the old one.
func orderOf(old, now *gamev1.State) (order []*gamev1.Ref, looksTheSame bool) {
	for _, id := range now.GetScene().GetTurnOrder() {
		if c, ok := CharacterOf(now, id); ok {
			order = append(order, characterRef(c))
		}
	}
	unseen := func(id string) bool {
		was, before := CharacterOf(old, id)
		is, after := CharacterOf(now, id)
		return !before || !after || was.Hidden || is.Hidden
	}
	return order, slices.Equal(without(old.GetScene().GetTurnOrder(), unseen), without(now.GetScene().GetTurnOrder(), unseen))
}

// A thing is a character, an obstacle or a counter.
type thing interface {
	comparable
	proto.Message
	identified
	GetHidden() bool
}

// alterEach adds the differences between two lists, matching items by id. It reports whether the
// lists differ only in their order and in quiet fields.
func alterEach[T thing](a *alterations, old, now []T, refOf func(T) *gamev1.Ref) (rearranged bool) {
	var none T
	before, oldAt, staying := len(*a), positions(idsOf(old)), setOf(idsOf(now))
	for _, was := range old {
		if !staying[was.GetId()] {
			a.add(refOf(was), thingDifferences(was, none))
		}
	}
	for _, is := range now {
		was := none
		if i, ok := oldAt[is.GetId()]; ok {
			was = old[i]
		}
		a.add(refOf(is), thingDifferences(was, is))
	}
	added := (*a)[before:]
	return added.quiet() && !slices.Equal(idsOf(old), idsOf(now))
}

// thingDifferences compares two versions of a thing. old is nil if it was added, and now is nil if
// it was removed.
func thingDifferences[T thing](old, now T) []*gamev1.Difference {
	found := []*gamev1.Difference{{Field: "id", Was: old.GetId(), Now: now.GetId()}}
	if old.GetId() == now.GetId() {
		found = differences(old, now)
	}
	for _, d := range found {
		d.Hidden = d.Hidden || (old.GetHidden() || now.GetHidden()) && d.Field != "hidden"
	}
	return found
}

// restored is character for an undo or a reroll. Those also change the play state with no event of
// its own, so it adds the parts of that which the table needs to be told.
func (a *alterations) restored(old, now *gamev1.Character) {
	found := sheetDifferences(old, now)
	note := func(field, was, is string) {
		if old != nil && was != is {
			found = append(found, &gamev1.Difference{Field: field, Was: was, Now: is, Hidden: old.Hidden || now.Hidden})
		}
	}
	note("fallen", number(old.GetPlay().GetFallen()), number(now.Play.GetFallen()))
	note("takenOut", strconv.FormatBool(old.GetTakenOut()), strconv.FormatBool(now.TakenOut))
	a.add(characterRef(now), found)
}

func (a *alterations) character(old, now *gamev1.Character) {
	a.add(characterRef(cmp.Or(now, old)), sheetDifferences(old, now))
}

func sheetDifferences(old, now *gamev1.Character) []*gamev1.Difference {
	found := thingDifferences(old, now)
	if old == nil {
		found = append(found, startingVitals(now)...)
	}
	return hideSecrets(old, now, found)
}

// hideSecrets marks differences Hidden if the character is an adversary before or after, and they
// are in fields that players see only on their own side's sheets.
func hideSecrets(old, now *gamev1.Character, found []*gamev1.Difference) []*gamev1.Difference {
	old, now = cmp.Or(old, now), cmp.Or(now, old)
	if !OnPlayersSide(old) || !OnPlayersSide(now) {
		fields := now.ProtoReflect().Descriptor().Fields()
		for _, d := range found {
			// A name that is no field of Character belongs to a skill set, and is hidden too.
			d.Hidden = d.Hidden || marks.Of(fields.ByJSONName(d.Field)).Shown != gamev1.Shown_SHOWN_ALWAYS
		}
	}
	return found
}

// startingVitals lists a new character's stress, grit and conditions as differences from zero.
func startingVitals(c *gamev1.Character) []*gamev1.Difference {
	return thingDifferences(&gamev1.Character{Hidden: c.Hidden},
		&gamev1.Character{Hidden: c.Hidden, Stress: c.Stress, Grit: c.Grit, Conditions: c.Conditions})
}

// differences compares the editable fields of two messages, except those named in apartFrom.
func differences(old, now proto.Message, apartFrom ...string) []*gamev1.Difference {
	var found []*gamev1.Difference
	a, b := old.ProtoReflect(), now.ProtoReflect()
	fields := a.Descriptor().Fields()
	for i := range fields.Len() {
		field := fields.Get(i)
		name, was, is := field.JSONName(), a.Get(field), b.Get(field)
		if was.Equal(is) || marks.IsOutputOnly(field) || slices.Contains(apartFrom, name) {
			continue
		}
		switch items := itemDifferences(itemsOf(old, name), itemsOf(now, name)); {
		case len(items) > 0:
			found = append(found, items...)
		case field.Cardinality() == protoreflect.Repeated || name == "description":
			found = append(found, &gamev1.Difference{Field: name})
		case name == "notes":
			found = append(found, &gamev1.Difference{Field: name, Hidden: true})
		default:
			found = append(found, &gamev1.Difference{Field: name, Was: jsonValue(field, was), Now: jsonValue(field, is)})
		}
	}
	return found
}

func jsonValue(field protoreflect.FieldDescriptor, value protoreflect.Value) string {
	if field.Enum() != nil {
		if known := field.Enum().Values().ByNumber(value.Enum()); known != nil {
			return string(known.Name())
		}
	}
	return value.String()
}

// A sheetItem is one named entry on a sheet.
type sheetItem struct {
	field, name, value string
	// boost is set for a boost, so that a change to any of its fields is detected.
	boost *gamev1.Boost
}

// itemsOf lists the named entries in one list field of a sheet. It returns nil for any other field
// or message.
func itemsOf(message proto.Message, field string) (items []sheetItem) {
	c, _ := message.(*gamev1.Character)
	add := func(field, name, value string) {
		items = append(items, sheetItem{field: field, name: name, value: value})
	}
	addNames := func(field string, names []string) {
		for _, name := range names {
			add(field, name, name)
		}
	}
	switch field {
	case "skillSets":
		for _, skillSet := range c.GetSkillSets() {
			add(field, skillSet.Name, skillSet.Die.String())
			addNames("signatureSkills", skillSet.SignatureSkills)
			for _, specialization := range skillSet.Specializations {
				add("specializations", specialization.Name, specialization.Die.String())
			}
		}
	case "boosts":
		for _, boost := range c.GetBoosts() {
			items = append(items, sheetItem{field, boost.Name, boost.Name, boost})
		}
	case "backstoryHooks":
		addNames(field, c.GetBackstoryHooks())
	case "traumas":
		addNames(field, c.GetTraumas())
	case "resources":
		for _, resource := range c.GetResources() {
			add(field, resource.Name, number(resource.Units))
		}
	case "conditions":
		for _, condition := range c.GetConditions() {
			add(field, condition.Name, number(condition.Severity))
		}
	}
	return items
}

// itemDifferences lists the removed items, and then the added or changed ones.
func itemDifferences(old, now []sheetItem) []*gamev1.Difference {
	unmatched := map[[2]string][]sheetItem{}
	for _, was := range old {
		key := [2]string{was.field, was.name}
		unmatched[key] = append(unmatched[key], was)
	}
	var gone, changed []*gamev1.Difference
	for _, is := range now {
		var was sheetItem
		if key := [2]string{is.field, is.name}; len(unmatched[key]) > 0 {
			was, unmatched[key] = unmatched[key][0], unmatched[key][1:]
		}
		if was.value != is.value || !was.boost.EqualVT(is.boost) {
			changed = append(changed, &gamev1.Difference{Field: is.field, Item: is.name, Was: was.value, Now: is.value})
		}
	}
	for _, was := range old {
		key := [2]string{was.field, was.name}
		for _, left := range unmatched[key] {
			gone = append(gone, &gamev1.Difference{Field: left.field, Item: left.name, Was: left.value})
		}
		delete(unmatched, key)
	}
	return append(gone, changed...)
}
