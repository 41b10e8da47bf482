package servertest

import (
	"context"
	"fmt"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/verbs"
)

// RequestFor wraps one of the engine's commands in the request that carries it.
func RequestFor(command *gamev1.Command) proto.Message {
	verb, body := verbs.Of(command)
	request := blank(rpcFor(verb).Input())
	fields := request.Descriptor().Fields()
	switch wrapper := fields.ByName("command"); {
	case wrapper != nil:
		request.Set(wrapper, protoreflect.ValueOfMessage(body.ProtoReflect()))
	case command.GetCreateCharacter() != nil:
		request.Set(fields.ByName("character"), protoreflect.ValueOfMessage(body.ProtoReflect()))
	case command.GetCreatePrepared() != nil:
		request.Set(fields.ByName("prepared"), protoreflect.ValueOfMessage(body.ProtoReflect()))
	default:
		for field, value := range body.ProtoReflect().Range {
			request.Set(fields.ByName(field.Name()), value)
		}
	}
	return request.Interface()
}

// Submit sends a command or an edit over gRPC, and returns its change.
func Submit(ctx context.Context, conn grpc.ClientConnInterface, sessionID, requestID string, command *gamev1.Command) (*gamev1.Change, error) {
	verb, _ := verbs.Of(command)
	rpc, request := rpcFor(verb), RequestFor(command).ProtoReflect()
	request.Set(rpc.Input().Fields().ByName("session_id"), protoreflect.ValueOfString(sessionID))
	request.Set(rpc.Input().Fields().ByName("request_id"), protoreflect.ValueOfString(requestID))
	reply := blank(rpc.Output()).Interface()
	err := conn.Invoke(ctx, fmt.Sprintf("/%s/%s", rpc.Parent().FullName(), rpc.Name()), request.Interface(), reply)
	return reply.(interface{ GetChange() *gamev1.Change }).GetChange(), err
}

func rpcFor(verb verbs.Verb) protoreflect.MethodDescriptor {
	name := protoreflect.Name(strings.ToUpper(verb.Name[:1]) + verb.Name[1:])
	if rpc := apiv1.File_boonbane_api_v1_rules_service_proto.Services().Get(0).Methods().ByName(name); rpc != nil {
		return rpc
	}
	return apiv1.File_boonbane_api_v1_session_service_proto.Services().Get(0).Methods().ByName(name)
}

func blank(message protoreflect.MessageDescriptor) protoreflect.Message {
	messageType, err := protoregistry.GlobalTypes.FindMessageByName(message.FullName())
	if err != nil {
		panic(err)
	}
	return messageType.New()
}
