package engine_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/boonbane/boonbane/engine"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

// dice are seeded, and remember the faces that they gave.
type dice struct {
	random *rand.Rand
	faces  []int32
}

func newDice(seed uint64) *dice { return &dice{random: rand.New(rand.NewPCG(seed, 0))} }

func (d *dice) NewID() string { return fmt.Sprintf("id%x", d.random.Uint64()) }

func (d *dice) Roll(sides int32) int32 {
	face := d.random.Int32N(sides) + 1
	d.faces = append(d.faces, face)
	return face
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// refusalOf fails the test unless err is nil or a refusal with a reason and a message.
func refusalOf(t testing.TB, err error) *engine.Refusal {
	t.Helper()
	if err == nil {
		return &engine.Refusal{}
	}
	refusal, ok := errors.AsType[*engine.Refusal](err)
	if !ok || refusal.Reason == "" || refusal.Message == "" {
		t.Fatalf("not a refusal with a reason and a message: %#v", err)
	}
	return refusal
}

func reasonOf(t testing.TB, err error) engine.Reason {
	t.Helper()
	return refusalOf(t, err).Reason
}

func wantEqual[M interface{ EqualVT(M) bool }](t testing.TB, what string, got, want M) {
	t.Helper()
	if !got.EqualVT(want) {
		t.Fatalf("%s (-want +got):\n%s", what, cmp.Diff(want, got, protocmp.Transform()))
	}
}

func parsed[M proto.Message](message M, format string, args ...any) M {
	return must(message, prototext.Unmarshal(fmt.Appendf(nil, format, args...), message))
}

func command(format string, args ...any) *gamev1.Command {
	return parsed(&gamev1.Command{}, format, args...)
}

// played begins a session and applies commands, all in protobuf's text format.
func played(session string, commands ...string) *gamev1.State {
	dice := newDice(1)
	state := must(engine.New(parsed(&gamev1.Session{}, "%s", session), dice)).State
	for _, text := range commands {
		state = must(engine.Apply(state, command("%s", text), dice)).State
	}
	return state
}
