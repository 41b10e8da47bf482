package transfer

import (
	"errors"
	"slices"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/boonbane/boonbane/engine"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/fact"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/internal/ids"
	"github.com/boonbane/boonbane/service/internal/admission/limit"
	"github.com/boonbane/boonbane/service/internal/fault"
)

// Anyone can forge an export. An entry cannot be checked by replaying it, since the rules change
// between releases. So it is checked against these bounds, which are far above any entry that the
// server makes.
const (
	maxRequestID = 200
	// maxCommandBytes is twice the largest request.
	maxCommandBytes = 2 << 20

	// The bound on a command's events grows with the session's "things" (characters, boosts, obstacles,
	// counters and world events), and with the size of the command and the touched parts, whose text the
	// events may repeat.
	bytesPerCommand, bytesPerThing, bytesPerInputByte = 64 << 10, 32 << 10, 8
	objectsPerCommand, objectsPerThing                = 256, 48
)

// checkEntry refuses an entry that play could not have made from the state before it.
func checkEntry(entry *storagev1.Entry, before *gamev1.State, line int) error {
	command := entry.GetCommand()
	if command.SizeVT() > maxCommandBytes || hasMoreObjects(command, command.SizeVT(), limit.Objects) {
		return tooLarge("its command is", line)
	}
	if command != nil {
		if err := engine.NewMove(command).Err(); err != nil {
			return damaged(line, "its command is not valid: "+err.Error())
		}
	}
	if !eventsFit(entry, countThings(before)+countThings(entry.GetAfter())) {
		return tooLarge("its events are", line)
	}
	isID := func(id string) bool { return id == "" || ids.Valid(id) }
	switch {
	case !isID(entry.GetSeatId()) || !isID(entry.GetCopyOf()) || utf8.RuneCountInString(entry.GetRequestId()) > maxRequestID:
		return damaged(line, "one of its ids is not a valid one")
	case slices.ContainsFunc(entry.GetEvents(), func(e *gamev1.Event) bool { return e.GetDetail() == nil || e.GetSummary() == "" }):
		return damaged(line, "one of its events is empty")
	}
	// The ledger has compared the entry's Before with the state, which was validated part by part.
	for _, parts := range []*gamev1.State{entry.GetAfter(), entry.GetSight().GetAffected()} {
		if err := validateParts(parts); err != nil {
			return damaged(line, "it does not hold a valid game: "+err.Error())
		}
	}
	return nil
}

func validateParts(parts *gamev1.State) error {
	if parts == nil {
		return nil
	}
	return engine.Validate(parts)
}

// eventsFit reports whether an entry's events, and its record of what was hidden, are no more
// than its command could cause in a session with so many things.
func eventsFit(entry *storagev1.Entry, things int) bool {
	commands := max(1, len(entry.GetCommand().GetBatch().GetCommands()))
	input := entry.GetCommand().SizeVT() + entry.GetBefore().SizeVT() + entry.GetAfter().SizeVT()
	sight := entry.GetSight()
	output := &storagev1.Entry{Events: entry.GetEvents(), Sight: &storagev1.Sight{
		UnseenBefore: sight.GetUnseenBefore(), UnseenAfter: sight.GetUnseenAfter(), WithheldEvents: sight.GetWithheldEvents(), Veiled: sight.GetVeiled(),
	}}
	size := output.SizeVT()
	return size <= commands*(bytesPerCommand+bytesPerThing*things+bytesPerInputByte*input) &&
		!hasMoreObjects(output, size, commands*(objectsPerCommand+objectsPerThing*things+input/2))
}

func countThings(parts *gamev1.State) int {
	scene := parts.GetScene()
	things := len(parts.GetCharacters()) + len(scene.GetObstacles()) + len(scene.GetCounters()) + len(scene.GetWorldEvents())
	for _, character := range parts.GetCharacters() {
		things += len(character.GetCharacter().GetBoosts())
	}
	return things
}

var errTooMany = errors.New("too many objects")

// hasMoreObjects reports whether a message of some encoded size holds more than most messages.
func hasMoreObjects(message proto.Message, size, most int) bool {
	if size/2 <= most { // Each takes two bytes at least.
		return false
	}
	return protorange.Range(message.ProtoReflect(), func(path protopath.Values) error {
		if _, ok := path.Index(-1).Value.Interface().(protoreflect.Message); ok {
			if most--; most < 0 {
				return errTooMany
			}
		}
		return nil
	}) != nil
}

func tooLarge(what string, line int) error {
	return fault.Refuse(engine.LimitExceeded, "The export is past a limit at line %s: %s larger than play could have made.",
		fact.Number("line", line), fact.Text("fault", what))
}
