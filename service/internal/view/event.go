package view

import (
	"slices"

	"github.com/boonbane/boonbane/engine"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

// filterEvent returns the players' copy of an event, or false if they may not see it. saw is their
// view of the entry's Before, and change is their view of what changed.
func filterEvent(event *gamev1.Event, saw *gamev1.State, change *gamev1.Change) (*gamev1.Event, bool) {
	subject := event.GetSubject()
	if subject.GetHidden() && event.GetResourceGiven() == nil && !isWhisper(event) {
		return nil, false
	}
	shown := copyEvent(event, onPlayersSide(subject))
	altered := filterAlterations(shown.GetAlterations(), event.GetAlterations(), saw)
	switch detail := shown.GetDetail().(type) {
	case nil:
		if event.GetBoostInvoked() == nil || len(altered) == 0 {
			return nil, false
		}
		// Players do not see an adversary's boost, but they see the stress that it costs.
		shown.Detail = &gamev1.Event_CharacterEdited{CharacterEdited: &gamev1.CharacterEdited{}}
	// Drop an edit that changed only hidden things, which would reveal that they exist.
	case *gamev1.Event_SceneEdited:
		if change.GetScene() == nil || len(altered) == 0 && hasVisibleDifference(event.GetAlterations()) {
			return nil, false
		}
		shown.Quiet = shown.Quiet || onlyMetadata(altered)
	case *gamev1.Event_CharacterEdited:
		// An entry from an older release has no alterations, so use the changed sheets.
		visible := len(altered) > 0 || shown.Alterations == nil && idsOf(change.GetCharacters())[subject.GetId()]
		if !onPlayersSide(subject) && !visible || dropNotes(&detail.CharacterEdited.Fields) {
			return nil, false
		}
	case *gamev1.Event_SessionEdited:
		if dropNotes(&detail.SessionEdited.Fields) {
			return nil, false
		}
	// copyEvent has dropped a hidden speaker and hidden listeners.
	case *gamev1.Event_Narrated:
		if whisper := detail.Narrated.GetWhisper(); whisper != nil {
			for _, listener := range detail.Narrated.GetListeners() {
				whisper.CharacterIds = append(whisper.CharacterIds, listener.GetId())
			}
		}
	case *gamev1.Event_RollTakenBack:
		if len(altered) == 0 {
			return nil, false
		}
	// Players see a gift if they see the resources of either side. copyEvent has dropped a hidden side.
	case *gamev1.Event_ResourceGiven:
		if !onPlayersSide(shown.GetSubject()) && !onPlayersSide(detail.ResourceGiven.GetReceiver()) {
			return nil, false
		}
	// These two events can include details of a sheet other than their subject's.
	case *gamev1.Event_GritAwarded:
		if !onPlayersSide(detail.GritAwarded.GetHookOwner()) {
			detail.GritAwarded.Hook = ""
		}
	case *gamev1.Event_Rested:
		for _, treatment := range detail.Rested.GetTreatments() {
			if !onPlayersSide(treatment.GetProvider()) {
				treatment.Resource, treatment.Units, treatment.Provider = "", 0, nil
			}
		}
	}
	// Keep the stored summary unless something was filtered out.
	if shown.Summary = event.GetSummary(); !shown.EqualVT(event) {
		shown.Summary = engine.Summarize(shown)
	}
	return shown, true
}

// dropNotes removes notes from the fields of an edit, and reports whether it changed nothing else (O4).
func dropNotes(fields *[]string) (onlyNotes bool) {
	edited := len(*fields)
	*fields = slices.DeleteFunc(*fields, func(field string) bool { return field == "notes" })
	return edited > 0 && len(*fields) == 0
}

// filterAlterations drops the alterations that copyEvent left empty, and returns the rest. For a
// hidden thing it keeps only the change to hidden, and only if players could see the thing before.
func filterAlterations(shown, whole *gamev1.Alterations, saw *gamev1.State) []*gamev1.Alteration {
	if shown == nil {
		return nil
	}
	for i, thing := range shown.Things {
		if thing.Of == nil {
			seen := has(saw, whole.Things[i].GetOf())
			thing.Differences = slices.DeleteFunc(thing.Differences, func(d *gamev1.Difference) bool { return !seen || d.Field != "hidden" || d.Now != "true" })
		}
	}
	shown.Things = slices.DeleteFunc(shown.Things, func(thing *gamev1.Alteration) bool { return len(thing.Differences) == 0 })
	return shown.Things
}

// has reports whether some parts hold the thing that a ref points to.
func has(parts *gamev1.State, ref *gamev1.Ref) bool {
	if thingOf(ref).counter {
		return slices.ContainsFunc(parts.GetScene().GetCounters(), func(c *gamev1.Counter) bool { return c.GetId() == ref.GetId() })
	}
	_, ok := Find(parts, ref.GetId())
	return ok
}

// hasVisibleDifference reports whether an edit had a difference that was visible when it was made.
// If filtering leaves none, a later command of its batch hid the thing.
func hasVisibleDifference(whole *gamev1.Alterations) bool {
	return slices.ContainsFunc(whole.GetThings(), func(thing *gamev1.Alteration) bool {
		return slices.ContainsFunc(thing.GetDifferences(), func(d *gamev1.Difference) bool { return !d.GetHidden() })
	})
}

func onlyMetadata(things []*gamev1.Alteration) bool {
	return len(things) == 1 && len(things[0].Differences) == 1 && things[0].Differences[0].Field == "metadata"
}

func onPlayersSide(ref *gamev1.Ref) bool {
	return ref.GetKind() == gamev1.RefKind_REF_KIND_PLAYER || ref.GetKind() == gamev1.RefKind_REF_KIND_ALLY
}
