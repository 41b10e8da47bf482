package view

import (
	"iter"
	"slices"

	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/boonbane/boonbane/engine"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

// Players see an event of a batch only if it was visible both at its own step and at the batch's
// end (N). A log entry stores neither the intermediate states nor the unchanged parts, so SightOf
// records what is needed when the entry is written.

// withheldEvents returns the indexes of the SceneEdited events whose step changed nothing that
// players see. The visibility of any other event follows from the event itself.
func withheldEvents(state *gamev1.State, steps []*engine.Step) (withheld []int32) {
	shownScene := func(state *gamev1.State) *gamev1.Scene { return filterScene(state.GetScene(), unseenIn(state)) }
	var index int32
	for _, step := range steps {
		for _, event := range step.Events {
			if event.GetSceneEdited() != nil && shownScene(state).EqualVT(shownScene(step.State)) {
				withheld = append(withheld, index)
			}
			index++
		}
		state = step.State
	}
	return withheld
}

// A thing is what a Ref points to. Characters and obstacles share their ids.
type thing struct {
	id      string
	counter bool
}

func thingOf(ref *gamev1.Ref) thing {
	return thing{ref.GetId(), ref.GetKind() == gamev1.RefKind_REF_KIND_COUNTER}
}

// concealedRefs returns the final kind and visibility of each thing that ends a batch more secret
// than one of its events shows it. A removed thing keeps its last values.
func concealedRefs(batch *engine.Step) (concealed []*gamev1.Ref) {
	if len(batch.Steps) == 0 {
		return nil
	}
	left := map[thing]*gamev1.Ref{}
	note := func(id string, kind gamev1.RefKind, hidden bool) {
		ref := &gamev1.Ref{Id: id, Kind: kind, Hidden: hidden}
		left[thingOf(ref)] = ref
	}
	for _, step := range batch.Steps {
		for _, state := range step.After.GetCharacters() {
			kind := gamev1.RefKind_REF_KIND_ADVERSARY
			switch character := state.GetCharacter(); {
			case character.GetAlly():
				kind = gamev1.RefKind_REF_KIND_ALLY
			case engine.OnPlayersSide(character):
				kind = gamev1.RefKind_REF_KIND_PLAYER
			}
			note(state.GetCharacter().GetId(), kind, state.GetCharacter().GetHidden())
		}
		for _, obstacle := range step.After.GetScene().GetObstacles() {
			note(obstacle.GetId(), gamev1.RefKind_REF_KIND_OBSTACLE, obstacle.GetHidden())
		}
		for _, counter := range step.After.GetScene().GetCounters() {
			note(counter.GetId(), gamev1.RefKind_REF_KIND_COUNTER, counter.GetHidden())
		}
	}
	for _, event := range batch.Events {
		for ref := range Refs(event) {
			if last := left[thingOf(ref)]; last != nil && isMoreSecret(last, ref) {
				concealed = append(concealed, last)
				delete(left, thingOf(ref))
			}
		}
	}
	return concealed
}

func isMoreSecret(last, earlier *gamev1.Ref) bool {
	return last.GetHidden() && !earlier.GetHidden() || onPlayersSide(earlier) && !onPlayersSide(last)
}

// conceal returns the event with its refs updated from concealed, the result of concealedRefs.
func conceal(event *gamev1.Event, concealed []*gamev1.Ref) *gamev1.Event {
	if len(concealed) == 0 {
		return event
	}
	lastOf := func(ref *gamev1.Ref) *gamev1.Ref {
		i := slices.IndexFunc(concealed, func(last *gamev1.Ref) bool { return thingOf(last) == thingOf(ref) && isMoreSecret(last, ref) })
		if i < 0 {
			return nil
		}
		return concealed[i]
	}
	event = event.CloneVT()
	for _, altered := range event.GetAlterations().GetThings() {
		if lastOf(altered.GetOf()) != nil {
			altered.Of.Hidden = true // Its differences were marked Hidden by its earlier visibility.
		}
	}
	for ref := range Refs(event) {
		if last := lastOf(ref); last != nil {
			ref.Kind, ref.Hidden = last.GetKind(), ref.GetHidden() || last.GetHidden()
		}
	}
	return event
}

// renumber sets each event's command index, counting only the commands that have a visible event,
// so that a gap does not reveal a hidden one. If only one command is visible, its events get no
// index.
func renumber(events []*gamev1.Event, commandIndexes []int32) {
	if len(commandIndexes) == 0 || commandIndexes[0] == commandIndexes[len(commandIndexes)-1] {
		return
	}
	var index int32
	for i, event := range events {
		if i > 0 && commandIndexes[i] != commandIndexes[i-1] {
			index++
		}
		event.Command = new(index)
	}
}

// Refs yields every character, obstacle and counter that an event names.
func Refs(event *gamev1.Event) iter.Seq[*gamev1.Ref] {
	return func(yield func(*gamev1.Ref) bool) {
		_ = protorange.Range(event.ProtoReflect(), func(path protopath.Values) error { // Terminate is no failure.
			if message, ok := path.Index(-1).Value.Interface().(protoreflect.Message); ok {
				if ref, ok := message.Interface().(*gamev1.Ref); ok && !yield(ref) {
					return protorange.Terminate
				}
			}
			return nil
		})
	}
}
