package api

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/genproto/googleapis/api/annotations"
	statuspb "google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/fieldmaskpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
)

// A restConn implements grpc.ClientConnInterface over REST, using the protos' HTTP annotations. It
// rejects a response with an unknown field.
type restConn struct {
	base   string
	client *http.Client
}

func (c restConn) Invoke(ctx context.Context, method string, request, reply any, _ ...grpc.CallOption) error {
	response, err := c.call(ctx, method, request.(proto.Message))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	return decodeBody(response.Body, reply)
}

func (c restConn) NewStream(ctx context.Context, _ *grpc.StreamDesc, method string, _ ...grpc.CallOption) (grpc.ClientStream, error) {
	return &restStream{ctx: ctx, conn: c, method: method}, nil
}

func (c restConn) call(ctx context.Context, method string, request proto.Message) (*http.Response, error) {
	rule := proto.GetExtension(rpcNamed(method).Options(), annotations.E_Http).(*annotations.HttpRule)
	verb, path := http.MethodGet, rule.GetGet()
	for other, template := range map[string]string{
		http.MethodPost: rule.GetPost(), http.MethodPatch: rule.GetPatch(), http.MethodDelete: rule.GetDelete(),
	} {
		if template != "" {
			verb, path = other, template
		}
	}
	if rule.GetBody() == "*" {
		request = proto.Clone(request)
	}

	var body proto.Message
	query, message := url.Values{}, request.ProtoReflect()
	message.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		switch variable := "{" + field.TextName() + "}"; {
		case strings.Contains(path, variable):
			path = strings.Replace(path, variable, url.PathEscape(value.String()), 1)
			if rule.GetBody() == "*" {
				message.Clear(field)
			}
		case rule.GetBody() == "*":
			body = request
		case rule.GetBody() == field.TextName():
			body = value.Message().Interface()
		case field.Name() != "update_mask":
			addParameter(query, field.JSONName(), field, value)
		}
		return true
	})
	var mask *fieldmaskpb.FieldMask
	if patch, ok := request.(interface{ GetUpdateMask() *fieldmaskpb.FieldMask }); ok {
		mask = patch.GetUpdateMask()
	}
	text, err := encodeBody(body, mask.GetPaths())
	if err != nil {
		return nil, err
	}
	return c.fetch(ctx, verb, path+"?"+query.Encode(), text)
}

func addParameter(query url.Values, name string, field protoreflect.FieldDescriptor, value protoreflect.Value) {
	if field.Message() == nil {
		query.Add(name, value.String())
		return
	}
	if at, ok := value.Message().Interface().(*timestamppb.Timestamp); ok {
		query.Add(name, at.AsTime().Format(time.RFC3339Nano))
		return
	}
	value.Message().Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		addParameter(query, name+"."+field.JSONName(), field, value)
		return true
	})
}

// encodeBody writes a message or, given a mask, exactly the fields that it names.
func encodeBody(body proto.Message, paths []string) ([]byte, error) {
	if body == nil {
		return nil, nil
	}
	text, err := protojson.MarshalOptions{UseProtoNames: len(paths) > 0, EmitDefaultValues: len(paths) > 0}.Marshal(body)
	if err != nil || len(paths) == 0 {
		return text, err
	}
	var all map[string]any
	if err := json.Unmarshal(text, &all); err != nil {
		return nil, err
	}
	named := map[string]any{}
	for _, path := range paths {
		outer, inner, nested := strings.Cut(path, ".")
		if !nested {
			named[outer] = all[outer]
			continue
		}
		if named[outer] == nil {
			named[outer] = map[string]any{}
		}
		members, _ := all[outer].(map[string]any)
		named[outer].(map[string]any)[inner] = members[inner]
	}
	return json.Marshal(named)
}

func (c restConn) fetch(ctx context.Context, verb, target string, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, verb, c.base+target, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	headers, _ := metadata.FromOutgoingContext(ctx)
	for name, values := range headers {
		request.Header[http.CanonicalHeaderKey(name)] = values
	}
	response, err := c.client.Do(request)
	if err != nil || response.StatusCode == http.StatusOK {
		return response, err
	}
	defer response.Body.Close()
	refusal := &statuspb.Status{}
	if err := decodeBody(response.Body, refusal); err != nil {
		return nil, err
	}
	switch code := codes.Code(refusal.GetCode()); {
	case response.StatusCode != runtime.HTTPStatusFromCode(code):
		return nil, fmt.Errorf("%v came as HTTP %d", code, response.StatusCode)
	case reasonOf(status.ErrorProto(refusal)) == rateLimited && response.Header.Get("Retry-After") == "":
		return nil, errors.New("HTTP 429 came without Retry-After")
	}
	return nil, status.ErrorProto(refusal)
}

func decodeBody(body io.Reader, into any) error {
	text, err := io.ReadAll(body)
	if err != nil {
		return err
	}
	return protojson.Unmarshal(text, into.(proto.Message))
}

// A restStream is a watch, an export, a story or an import. It makes its HTTP request on the first RecvMsg.
type restStream struct {
	grpc.ClientStream
	ctx     context.Context
	conn    restConn
	method  string
	request proto.Message
	upload  []byte
	body    *bufio.Reader
}

func (s *restStream) CloseSend() error { return nil }

func (s *restStream) SendMsg(message any) error {
	s.request = cmp.Or(s.request, message.(proto.Message))
	if part, ok := message.(*apiv1.ImportSessionRequest); ok {
		s.upload = append(s.upload, part.GetChunk()...)
	}
	return nil
}

func (s *restStream) open() (*http.Response, error) {
	switch request := s.request.(type) {
	case *apiv1.ExportSessionRequest:
		return s.conn.fetch(s.ctx, http.MethodGet, "/v1/sessions/"+request.GetSessionId()+":export", nil)
	case *apiv1.DownloadBackupRequest:
		return s.conn.fetch(s.ctx, http.MethodGet, "/v1/backup", nil)
	case *apiv1.ExportStoryRequest:
		query := url.Values{}
		request.ProtoReflect().Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
			addParameter(query, field.JSONName(), field, value)
			return true
		})
		query.Del("sessionId")
		return s.conn.fetch(s.ctx, http.MethodGet, "/v1/sessions/"+request.GetSessionId()+":story?"+query.Encode(), nil)
	case *apiv1.ImportSessionRequest:
		return s.conn.fetch(s.ctx, http.MethodPost, "/v1/sessions:import?sessionId="+request.GetSessionId(), s.upload)
	default:
		return s.conn.call(s.ctx, s.method, request)
	}
}

func (s *restStream) RecvMsg(message any) error {
	if s.body == nil {
		response, err := s.open()
		if err != nil {
			return err
		}
		context.AfterFunc(s.ctx, func() { _ = response.Body.Close() })
		s.body = bufio.NewReader(response.Body)
	}
	line, err := s.body.ReadBytes('\n')
	if len(line) == 0 {
		return err
	}
	switch message := message.(type) {
	case *apiv1.ExportSessionResponse:
		message.Chunk = line
		return nil
	case *apiv1.DownloadBackupResponse:
		message.Chunk = line
		return nil
	case *apiv1.ExportStoryResponse:
		message.Chunk = line
		return nil
	case *apiv1.ImportSessionResponse:
		return protojson.Unmarshal(line, message)
	}

	var frame struct{ Result, Error json.RawMessage }
	if err := json.Unmarshal(line, &frame); err != nil {
		return err
	}
	if frame.Error == nil {
		return protojson.Unmarshal(frame.Result, message.(proto.Message))
	}
	last := &statuspb.Status{}
	return cmp.Or(protojson.Unmarshal(frame.Error, last), status.ErrorProto(last))
}
