package engine

import (
	"google.golang.org/protobuf/proto"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/fact"
)

// Limits that play itself can reach. The protos' constraints on requests use the same values.
const (
	maxCharacters      = 500
	maxObstacles       = 200
	maxCounters        = 200
	maxPrepared        = 200
	maxIDLength        = 64
	maxNameLength      = 200
	maxSpecializations = 50
	maxConditions      = 100
	maxTraumas         = 100
	maxResources       = 100
	maxHelpers         = 10
	maxNumber          = 10_000
	maxRound           = 1_000_000_000 // leaves an int32 room for the longest cooldown

	// maxBatchEventBytes keeps a small batch, each of whose commands names every character, from
	// making a log entry of a hundred MiB.
	maxBatchEventBytes = 8 << 20

	maxSessionBytes = 2 << 20
	// Play has some room beyond the limit, so that a full session is not stuck.
	maxSessionBytesInPlay = maxSessionBytes + 256<<10
)

// sizeLimitFor returns the state's size limit. It is lower for a command that stores the caller's
// own content.
func sizeLimitFor(command *gamev1.Command) int {
	switch command.GetVerb().(type) {
	case *gamev1.Command_CreateCharacter, *gamev1.Command_UpdateCharacter,
		*gamev1.Command_UpdateSession, *gamev1.Command_UpdateScene, *gamev1.Command_StartScene,
		*gamev1.Command_DeclareIntention, *gamev1.Command_CallForRoll, *gamev1.Command_HoldAction, *gamev1.Command_SpendMilestone,
		*gamev1.Command_CreatePrepared, *gamev1.Command_UpdatePrepared, *gamev1.Command_UsePrepared:
		return maxSessionBytes
	default:
		return maxSessionBytesInPlay
	}
}

// checkSize refuses a step that grows the state past the limit.
func checkSize(step *Step, limit int) error {
	if cachedSize(step.State) > limit && step.After.SizeVT() > step.Before.SizeVT() {
		return tooLarge()
	}
	return nil
}

// cachedSize returns the encoded size of a part of a finished state. Those are immutable, so
// protobuf's cached sizes stay valid and only new messages are measured. The library does not
// guarantee this, so TestEveryStateIsLegal checks it.
func cachedSize(finished proto.Message) int {
	return proto.MarshalOptions{UseCachedSize: true}.Size(finished)
}

func tooManyCharacters() error {
	return refuse(LimitExceeded, "limit.characters", limit(maxCharacters))
}

func tooLarge() error {
	return refuse(LimitExceeded, "limit.sessionSize", limit(maxSessionBytes>>20))
}

func limit(most int) fact.Fact { return fact.Number("limit", most) }
