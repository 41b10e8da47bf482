package handlers

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"strconv"

	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/boonbane/boonbane/engine"
	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/fact"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/internal/verbs"
	"github.com/boonbane/boonbane/locale"
	"github.com/boonbane/boonbane/service/internal/admission"
	"github.com/boonbane/boonbane/service/internal/admission/limit"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/render"
	"github.com/boonbane/boonbane/service/internal/store/codec"
)

const (
	maxEvaluateCommands = 1000
	maxEvaluateBytes    = 4 << 20
	// maxCharacters is the engine's limit on a session's characters.
	maxCharacters = 500
)

// Evaluate implements EngineService.
func (a *API) Evaluate(ctx context.Context, r *apiv1.EvaluateRequest) (*apiv1.EvaluateResponse, error) {
	c, commands := callOf(ctx), countCommands(r.GetCommands())
	if commands > maxEvaluateCommands {
		return nil, fault.RefuseField(engine.LimitExceeded, "commands", "an evaluate has at most %s commands, counting each in a batch", fact.Number("limit", maxEvaluateCommands))
	}
	if err := c.reserveMemoryField(r.GetMemory()); err != nil {
		return nil, err
	}
	// Loading the session costs one more command.
	cost := len(r.GetMemory()) + admission.CommandCost(commands+1, mostCharacters(r))
	var response *apiv1.EvaluateResponse
	err := c.Run(cost, func() (err error) {
		response, err = evaluate(ctx, r)
		return err
	})
	return response, err
}

// reserveMemoryField applies the limits on a request to EvaluateRequest.memory, which is itself an
// encoded message.
func (c call) reserveMemoryField(encoded []byte) error {
	if len(encoded) == 0 {
		return nil
	}
	return c.ReserveDecoded(codec.Payload(encoded), (*storagev1.Memory)(nil).ProtoReflect().Descriptor())
}

func evaluate(ctx context.Context, r *apiv1.EvaluateRequest) (*apiv1.EvaluateResponse, error) {
	seed := rand.Uint64()
	if r.Seed != nil {
		seed = uint64(r.GetSeed())
	}
	memory, err := resume(r, seed)
	if err != nil {
		return nil, err
	}

	response, size := &apiv1.EvaluateResponse{}, 0
	for i, command := range r.GetCommands() {
		memory.Revision++
		step, err := engine.Apply(memory.State, command, seededChance(seed, memory.Revision))
		if err != nil {
			return nil, within(verbs.Path(i, command), err)
		}
		memory.State = step.State
		change := render.Wording{Language: locale.From(ctx)}.Apply(engine.ChangeOf(step.Before, step.After, step.Events))
		change.Revision = memory.Revision
		response.Steps = append(response.Steps, &apiv1.Step{Result: engine.ResultOf(command, change.Events), Change: change})
		if size += response.Steps[i].SizeVT(); size > maxEvaluateBytes {
			return nil, answerTooLarge()
		}
		if err := ctx.Err(); err != nil {
			return nil, status.FromContextError(err).Err() // fault.Status would report a deadline as STORE_UNAVAILABLE.
		}
	}

	response.Session = engine.SessionOf(memory.State)
	response.Session.Id, response.Session.Revision = r.GetSession().GetId(), memory.Revision
	response.Memory = codec.Encode(memory)
	if response.SizeVT() > maxEvaluateBytes {
		return nil, answerTooLarge()
	}
	return response, nil
}

// resume returns the game that a request starts from: its session, with the play
// state of its memory if it has one.
func resume(r *apiv1.EvaluateRequest, seed uint64) (*storagev1.Memory, error) {
	if len(r.GetMemory()) == 0 {
		step, err := engine.Resume(orEmpty(r.GetSession()), seededChance(seed, 1))
		if err != nil {
			return nil, within("session", err)
		}
		return &storagev1.Memory{Revision: 1, State: step.State}, nil
	}
	if r.GetSession() == nil {
		return nil, fault.RefuseField(engine.InvalidRequest, "session", "is required with memory; send the last answer's")
	}

	memory := &storagev1.Memory{}
	err := codec.Decode(r.GetMemory(), untrustedMemory{memory})
	if revision := memory.GetRevision(); err == nil &&
		(revision < 1 || revision > math.MaxInt32-maxEvaluateCommands || engine.Check(memory.GetState()) != nil) {
		err = codec.ErrDamaged
	}
	if err != nil {
		return nil, fault.RefuseField(engine.InvalidRequest, "memory",
			"cannot be read: %s. Send the last answer's unchanged, or none to start from the session alone", fact.Text("cause", err.Error()))
	}
	// No command is seeded with a negative revision, so the ids that Sync makes differ from earlier ones.
	if memory.State, err = engine.Sync(memory.GetState(), r.GetSession(), seededChance(seed, -memory.GetRevision())); err != nil {
		return nil, within("session", err)
	}
	return memory, nil
}

// An untrustedMemory decodes with package proto, as a request does. The generated UnmarshalVT accepts
// strings that are not UTF-8, and keeps unknown fields.
type untrustedMemory struct{ *storagev1.Memory }

func (m untrustedMemory) UnmarshalVT(data []byte) error {
	return proto.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(data, m.Memory)
}

type seeded struct{ *rand.Rand }

// seededChance seeds each revision separately, so that the dice are the same however the commands are
// split among calls.
func seededChance(seed uint64, revision int32) engine.Chance {
	return seeded{rand.New(rand.NewPCG(seed, uint64(revision)))}
}

func (s seeded) Roll(sides int32) int32 { return s.Int32N(sides) + 1 }
func (s seeded) NewID() string          { return strconv.FormatUint(s.Uint64(), 36) }

func countCommands(commands []*gamev1.Command) (count int) {
	for _, command := range commands {
		count += max(len(verbs.Each(command)), 1)
	}
	return count
}

// mostCharacters is an upper bound on the characters that an evaluate's game can come to have.
func mostCharacters(r *apiv1.EvaluateRequest) int {
	characters, uses, largestCast := len(r.GetSession().GetCharacters()), 0, 0
	for _, entry := range r.GetSession().GetPrepared() {
		largestCast = max(largestCast, len(entry.GetCharacters()))
	}
	for _, command := range r.GetCommands() {
		for _, each := range verbs.Each(command) {
			largestCast = max(largestCast, len(each.GetCreatePrepared().GetCharacters()), len(each.GetUpdatePrepared().GetPrepared().GetCharacters()))
			if each.GetCreateCharacter() != nil {
				characters++
			} else if use := each.GetUsePrepared(); use != nil {
				uses += int(max(use.GetCount(), 1))
			}
		}
	}
	return characters + min(uses*largestCast, maxCharacters)
}

// within says which part of a request a refusal is about.
func within(path string, err error) error {
	if refusal, ok := errors.AsType[*engine.Refusal](err); ok {
		return refusal.Within(path)
	}
	return err
}

func answerTooLarge() error {
	return fault.Refuse(engine.LimitExceeded, "An evaluate's answer is limited to %s. Send fewer commands at a time.", limit.Bytes(maxEvaluateBytes))
}
