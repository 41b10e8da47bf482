package api

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/internal/testkit/servertest"
)

//go:embed testdata/mill.json
var millJSON string

// mill returns the fixture session that most tests start from. It is in free play.
func mill() *gamev1.Session { return parse[gamev1.Session](millJSON) }

// A caller is a client with one token, for one server and one session.
type caller struct {
	t       testing.TB
	conn    grpc.ClientConnInterface
	token   string
	session string
	seatID  string
	headers []string
}

func (s *server) as(token string) caller { return caller{t: s.t, conn: s.conn, token: token} }

// open creates a session, and returns a caller for it with the tenant's API key.
func (s *server) open(session *gamev1.Session) caller {
	s.t.Helper()
	c := s.as(key)
	return c.in(must[*apiv1.CreateSessionResponse](c, &apiv1.CreateSessionRequest{Session: session}).GetSession().GetId())
}

func (c caller) in(session string) caller { c.session = session; return c }
func (c caller) on(s *server) caller      { c.conn = s.conn; return c }
func (c caller) under(t testing.TB) caller {
	c.t = t
	return c
}

func (c caller) withHeader(name, value string) caller {
	c.headers = append(slices.Clip(c.headers), name, value)
	return c
}

// seat creates a seat, and returns its caller.
func (c caller) seat(role apiv1.Role, characterIDs ...string) caller {
	c.t.Helper()
	created := must[*apiv1.CreateSeatResponse](c, &apiv1.CreateSeatRequest{Seat: &apiv1.Seat{Role: role, CharacterIds: characterIDs}})
	c.token, c.seatID = created.GetToken(), created.GetSeat().GetId()
	return c
}

func (c caller) director() caller            { return c.seat(apiv1.Role_ROLE_DIRECTOR) }
func (c caller) spectator() caller           { return c.seat(apiv1.Role_ROLE_SPECTATOR) }
func (c caller) player(ids ...string) caller { return c.seat(apiv1.Role_ROLE_PLAYER, ids...) }

func (c caller) context() (context.Context, context.CancelFunc) {
	ctx := metadata.AppendToOutgoingContext(c.t.Context(), c.headers...)
	if c.token != "" {
		ctx = metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+c.token)
	}
	return context.WithCancel(ctx)
}

// call makes the RPC that a request belongs to, in the caller's session. For a streaming RPC it
// returns the first message.
func (c caller) call(request proto.Message) (proto.Message, error) {
	message := proto.Clone(request).ProtoReflect()
	if field := message.Descriptor().Fields().ByName("session_id"); field != nil && !message.Has(field) {
		message.Set(field, protoreflect.ValueOfString(c.session))
	}
	rpc := rpcNamed(strings.TrimSuffix(string(message.Descriptor().Name()), "Request"))
	method, reply := "/"+string(rpc.Parent().FullName())+"/"+string(rpc.Name()), blank(rpc.Output())
	ctx, cancel := c.context()
	defer cancel()
	if !rpc.IsStreamingClient() && !rpc.IsStreamingServer() {
		return reply, c.conn.Invoke(ctx, method, message.Interface(), reply)
	}
	stream, err := c.conn.NewStream(ctx, &grpc.StreamDesc{ClientStreams: rpc.IsStreamingClient(), ServerStreams: rpc.IsStreamingServer()}, method)
	if err != nil {
		return reply, err
	}
	// If either fails, RecvMsg returns the status.
	_, _ = stream.SendMsg(message.Interface()), stream.CloseSend()
	return reply, stream.RecvMsg(reply)
}

// must makes a call that has to succeed.
func must[Response proto.Message](c caller, request proto.Message) Response {
	c.t.Helper()
	reply, err := c.call(request)
	if err != nil {
		c.t.Fatalf("%T %.300v: %v", request, request, err)
	}
	return reply.(Response)
}

// try makes the call that line describes: see requestOf.
func (c caller) try(line string, fields ...field) (proto.Message, error) {
	return c.call(with(requestOf(line), fields...))
}

// do is like try, and fails the test on an error.
func (c caller) do(line string, fields ...field) proto.Message {
	c.t.Helper()
	return must[proto.Message](c, with(requestOf(line), fields...))
}

// refused is like try, and fails the test unless the error has this reason. It returns the status.
func (c caller) refused(reason, line string, fields ...field) *status.Status {
	c.t.Helper()
	_, err := c.try(line, fields...)
	if got := reasonOf(err); got != reason {
		c.t.Errorf("%.300s: got %s (%v), want %s", line, got, err, reason)
	}
	return status.Convert(err)
}

func (c caller) get() *gamev1.Session {
	c.t.Helper()
	return must[*apiv1.GetSessionResponse](c, &apiv1.GetSessionRequest{}).GetSession()
}

func (c caller) character(id string) *gamev1.Character {
	c.t.Helper()
	return must[*apiv1.GetCharacterResponse](c, &apiv1.GetCharacterRequest{CharacterId: id}).GetCharacter()
}

// log returns every change, over however many pages.
func (c caller) log() (changes []*gamev1.Change) {
	c.t.Helper()
	for request := (&apiv1.ListChangesRequest{}); ; {
		page := must[*apiv1.ListChangesResponse](c, request)
		changes = append(changes, page.GetChanges()...)
		if request.PageToken = page.GetNextPageToken(); request.PageToken == "" {
			return changes
		}
	}
}

func (c caller) export() []byte {
	c.t.Helper()
	ctx, cancel := c.context()
	defer cancel()
	var text bytes.Buffer
	stream, err := apiv1.NewSessionServiceClient(c.conn).ExportSession(ctx, &apiv1.ExportSessionRequest{SessionId: c.session})
	for err == nil {
		var part *apiv1.ExportSessionResponse
		part, err = stream.Recv()
		text.Write(part.GetChunk())
	}
	if !errors.Is(err, io.EOF) {
		c.t.Fatalf("export: %v", err)
	}
	return text.Bytes()
}

// restore imports an export as the caller's session.
func (c caller) restore(export []byte) *gamev1.Session {
	c.t.Helper()
	ctx, cancel := c.context()
	defer cancel()
	stream, err := apiv1.NewSessionServiceClient(c.conn).ImportSession(ctx)
	if err != nil {
		c.t.Fatal(err)
	}
	for chunk := range slices.Chunk(export, 50_000) {
		_ = stream.Send(&apiv1.ImportSessionRequest{SessionId: c.session, Chunk: chunk}) // CloseAndRecv returns any error
	}
	imported, err := stream.CloseAndRecv()
	if err != nil {
		c.t.Fatalf("import: %v", err)
	}
	return imported.GetSession()
}

// requestOf parses a line, which is a method's name and optional JSON, such as `concede
// {"characterId": "ines"}`. The JSON is the command if the request wraps one, and otherwise the
// whole request.
func requestOf(line string) proto.Message {
	name, text, _ := strings.Cut(line, " ")
	request := blank(rpcNamed(name).Input())
	if text == "" {
		return request
	}
	into := request
	if command := request.ProtoReflect().Descriptor().Fields().ByName("command"); command != nil {
		into = request.ProtoReflect().Mutable(command).Message().Interface()
	}
	if err := protojson.Unmarshal([]byte(text), into); err != nil {
		panic(line + ": " + err.Error())
	}
	return request
}

var requestFor = servertest.RequestFor

func verbOf(command *gamev1.Command) protoreflect.FieldDescriptor {
	message := command.ProtoReflect()
	return message.WhichOneof(message.Descriptor().Oneofs().ByName("verb"))
}

// A field is a name and a value to set in a request, such as its request id.
type field struct {
	name  protoreflect.Name
	value any
}

func requestID(id string) field      { return field{"request_id", id} }
func expecting(revision int32) field { return field{"expected_revision", revision} }

func with(request proto.Message, fields ...field) proto.Message {
	message := request.ProtoReflect()
	for _, f := range fields {
		message.Set(message.Descriptor().Fields().ByName(f.name), protoreflect.ValueOf(f.value))
	}
	return request
}

// rpcs is every method of the API, by its name in lower case.
var rpcs = func() map[string]protoreflect.MethodDescriptor {
	all := map[string]protoreflect.MethodDescriptor{}
	protoregistry.GlobalFiles.RangeFilesByPackage(apiv1.File_boonbane_api_v1_rules_service_proto.Package(), func(file protoreflect.FileDescriptor) bool {
		for i := range file.Services().Len() {
			methods := file.Services().Get(i).Methods()
			for j := range methods.Len() {
				all[strings.ToLower(string(methods.Get(j).Name()))] = methods.Get(j)
			}
		}
		return true
	})
	return all
}()

// rpcNamed finds a method by its verb, its name or its full gRPC name.
func rpcNamed(name string) protoreflect.MethodDescriptor {
	rpc, ok := rpcs[strings.ToLower(name[strings.LastIndex(name, "/")+1:])]
	if !ok {
		panic("there is no RPC " + name)
	}
	return rpc
}

func blank(message protoreflect.MessageDescriptor) proto.Message {
	messageType, err := protoregistry.GlobalTypes.FindMessageByName(message.FullName())
	if err != nil {
		panic(err)
	}
	return messageType.New().Interface()
}

func parse[M any, P interface {
	*M
	proto.Message
}](text string) P {
	message := P(new(M))
	if err := protojson.Unmarshal([]byte(text), message); err != nil {
		panic(text + ": " + err.Error())
	}
	return message
}
