package main

import (
	"encoding/json"
	"net/http"

	"github.com/gorilla/websocket"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

// socketHandler is the floor's socket. One goroutine reads a frame, runs the script and writes
// a response that is already encoded. A watch is only one more short frame after each response.
func (f *floor) socketHandler() (http.HandlerFunc, error) {
	responses := map[string][]byte{}
	for method, response := range map[string]proto.Message{
		"ResolveAction": &f.action, "InvokeBoost": &f.boost, "ApplyRest": &f.rest, "AdvanceRound": &f.advance,
	} {
		text, err := protojson.MarshalOptions{EmitDefaultValues: true}.Marshal(response)
		if err != nil {
			return nil, err
		}
		responses[method] = []byte(commandResponse + string(text) + "}")
	}
	ready, change := []byte(`{"ready":{}}`), []byte(watchedChange+`:{"revision":1000,"cursor":"1000-0123456789abc-d"}}}`)
	upgrader := websocket.Upgrader{WriteBufferSize: 16 << 10}

	return func(w http.ResponseWriter, r *http.Request) {
		ws, err := upgrader.Upgrade(w, r, nil)
		if err != nil {
			return
		}
		defer ws.Close()
		send := func(text []byte) { _ = ws.WriteMessage(websocket.TextMessage, text) } // If it fails, so does the next read.
		for watching := false; ; {
			var call struct {
				Method  string
				Request struct{ SessionID, RequestID string }
			}
			if _, text, err := ws.ReadMessage(); err != nil || json.Unmarshal(text, &call) != nil {
				return
			}
			if call.Method == "" {
				send(ready)
				continue
			}
			switch {
			case call.Method == "WatchSession":
				watching = true
			case f.write(r.Context(), call.Request.SessionID, call.Request.RequestID) == nil:
				send(responses[call.Method])
			default:
				return
			}
			if watching {
				send(change)
			}
		}
	}, nil
}
