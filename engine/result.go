package engine

import (
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/verbs"
)

// ResultOf builds a command's result from its verb and events alone. Given only the events that a
// caller may see, it reveals nothing more than they do.
func ResultOf(command *gamev1.Command, events []*gamev1.Event) *gamev1.Result {
	result := &gamev1.Result{}
	if verb, _ := verbs.Of(command); verb.Result != nil {
		kind := result.ProtoReflect().NewField(verb.Result).Message().Interface()
		result.ProtoReflect().Set(verb.Result, protoreflect.ValueOfMessage(buildResult(kind, command, events).ProtoReflect()))
	}
	return result
}

// buildResult returns a result message of the same type as kind.
func buildResult(kind proto.Message, command *gamev1.Command, events []*gamev1.Event) proto.Message {
	switch kind.(type) {
	case *gamev1.Roll:
		return rollIn(events)
	case *gamev1.BatchResult:
		return batchResult(command.GetBatch(), events)
	case *gamev1.BoostResult:
		result := &gamev1.BoostResult{Summary: joinSummaries(events)}
		for _, event := range events {
			if invoked := event.GetBoostInvoked(); invoked != nil {
				result.WaitingBoost = invoked.WaitingBoost
			}
		}
		return result
	case *gamev1.PreparedResult:
		result := &gamev1.PreparedResult{Summary: joinSummaries(events)}
		for _, event := range events {
			if event.GetCharacterCreated() != nil {
				result.CharacterIds = append(result.CharacterIds, event.GetSubject().GetId())
			}
		}
		return result
	case *gamev1.UndoResult:
		result := &gamev1.UndoResult{Summary: joinSummaries(events)}
		for _, event := range events {
			if undone := event.GetUndone(); undone != nil {
				result.UndoneRevision = undone.Revision
			}
		}
		return result
	default:
		return &gamev1.Report{Summary: joinSummaries(events)}
	}
}

func rollIn(events []*gamev1.Event) *gamev1.Roll {
	for _, event := range events {
		if roll := verbs.RollIn(event).CloneVT(); roll != nil {
			roll.Summary = event.Summary
			return roll
		}
	}
	return &gamev1.Roll{}
}

func joinSummaries(events []*gamev1.Event) string {
	summaries := make([]string, len(events))
	for i, event := range events {
		summaries[i] = event.GetSummary()
	}
	return strings.Join(summaries, " ")
}
