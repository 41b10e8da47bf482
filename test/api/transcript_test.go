package api

import (
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/boonbane/boonbane/engine"
	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/testkit/transcript"
)

func TestTheRuleTranscripts(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		owner := over.onFile(t).as(key)
		transcript.Run(t, func(t *testing.T) transcript.Table { return &table{owner.under(t)} })
	})
}

// A table plays transcripts on a server.
type table struct{ caller }

func (*table) CanUndo() bool               { return true }
func (tb *table) Session() *gamev1.Session { return tb.get() }

func (tb *table) Create(session *gamev1.Session) engine.Reason {
	reply, err := tb.call(&apiv1.CreateSessionRequest{Session: session})
	if err != nil {
		return engine.Reason(reasonOf(err))
	}
	tb.session = reply.(*apiv1.CreateSessionResponse).GetSession().GetId()
	return ""
}

func (tb *table) Apply(command *gamev1.Command) (*gamev1.Result, *gamev1.Change, engine.Reason) {
	reply, err := tb.call(requestFor(command))
	if err != nil {
		return nil, nil, engine.Reason(reasonOf(err))
	}
	return resultIn(command, reply), changeIn(reply), ""
}

// resultIn returns a command's result as Evaluate gives it. An edit has none.
func resultIn(command *gamev1.Command, reply proto.Message) *gamev1.Result {
	field := reply.ProtoReflect().Descriptor().Fields().ByName("result")
	if field == nil {
		return nil
	}
	result := &gamev1.Result{}
	verb := result.ProtoReflect().Descriptor().Fields().ByName(verbOf(command).Name())
	result.ProtoReflect().Set(verb, reply.ProtoReflect().Get(field))
	return result
}
