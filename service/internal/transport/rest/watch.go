package rest

import (
	"cmp"
	"mime"
	"net/http"
	"strings"

	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/jsoncodec"
	"github.com/boonbane/boonbane/service/internal/rpc"
)

const (
	lastEventID = "Last-Event-ID"
	eventStream = "text/event-stream"
	jsonLines   = "application/x-ndjson"
)

// A framing is the text around each message of a watch, and around the error that ends it.
type framing struct {
	contentType             string
	sendsIDs                bool
	message, failure, after string
}

var (
	asLines  = &framing{contentType: jsonLines, message: `{"result":`, failure: `{"error":`, after: "}\n"}
	asEvents = &framing{contentType: eventStream, sendsIDs: true, message: "data: ", failure: "event: error\ndata: ", after: "\n\n"}
)

func framingFor(r *http.Request) *framing {
	for accepted := range strings.SplitSeq(strings.Join(r.Header.Values("Accept"), ","), ",") {
		if mediaType, _, _ := mime.ParseMediaType(accepted); mediaType == eventStream {
			return asEvents
		}
	}
	return asLines
}

func (f *framing) frame(response proto.Message) ([]byte, error) {
	text := make([]byte, 0, rpc.JSONGrowth*rpc.SizeOf(response))
	message := response.(*apiv1.WatchSessionResponse)
	cursor := cmp.Or(message.GetChange().GetCursor(), message.GetSession().GetCursor(), message.GetHeartbeat().GetCursor())
	if f.sendsIDs && cursor != "" {
		text = append(text, "id: "+cursor+"\n"...)
	}
	text, err := jsoncodec.Append(append(text, f.message...), message)
	return append(text, f.after...), err
}

func (f *framing) frameFailure(s *status.Status) []byte {
	return append(jsoncodec.AppendStatus([]byte(f.failure), s), f.after...)
}

// A watch is an exchange whose response is a stream of framed messages.
type watch struct {
	*exchange
	framing *framing
}

func serveWatch(e *exchange) {
	w := watch{e, framingFor(e.r)}
	switch err := e.rpc.Serve(w); {
	case err != nil && e.responding:
		_ = e.stream(w.framing.contentType, w.framing.frameFailure(fault.Status(err))) // the stream is over either way
	case err != nil: // Until something is sent, a refusal can still have its HTTP status.
		e.refuse(err)
	}
}

func (w watch) RecvMsg(message any) error {
	request := message.(*apiv1.WatchSessionRequest)
	err := w.exchange.RecvMsg(request)
	request.Cursor = cmp.Or(w.r.Header.Get(lastEventID), request.GetCursor())
	return err
}

func (w watch) SendMsg(message any) error {
	defer budget.From(w.ctx).Mark()()
	text, err := w.rpc.EncodeJSON(w.ctx, message, func() ([]byte, error) { return message.(*rpc.Shared).Encoded(w.framing.contentType, w.framing.frame) })
	if err != nil {
		return err
	}
	if !w.responding {
		w.w.Header().Set("X-Accel-Buffering", "no") // Otherwise nginx buffers the stream.
	}
	return w.stream(w.framing.contentType, text)
}
