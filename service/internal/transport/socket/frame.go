package socket

import (
	"bytes"
	"cmp"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/grpc/metadata"

	"github.com/boonbane/boonbane/engine"
	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/internal/ids"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/jsoncodec"
)

// A callID is a frame's id as JSON text, or empty if it has none.
type callID string

const maxIDLength = 64

// A frame is what a client sent. Its request is decoded only once the call has been admitted.
type frame struct {
	isHello bool
	hello   metadata.MD

	id                       callID
	method, request          []byte
	minimal, skipOwn, cancel bool
	// sessionID is request.sessionId, and newSessionID is request.session.id. They decide the order of calls.
	sessionID, newSessionID string
}

func invalid(field string, description fact.Sentence, facts ...fact.Fact) error {
	return fault.RefuseField(engine.InvalidRequest, field, description, facts...)
}

// A frameParser reads a frame's fields in one pass. It goes on after a field that is
// wrong, so that the error can carry an id that comes later.
type frameParser struct {
	text    []byte
	input   bytes.Buffer
	decoder jsontext.Decoder
	// syntaxErr stops the parser. fieldErr is about the first wrong field.
	syntaxErr, fieldErr error
}

var (
	parsers = sync.Pool{New: func() any { return new(frameParser) }}
	// jsoncodec.Decode reports these faults in a request, with the field's name.
	parserOptions = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}
)

// parseFrame returns as much of the frame as it could read, even with an error. The frame refers to text.
func parseFrame(text []byte) (frame, error) {
	p := parsers.Get().(*frameParser)
	defer parsers.Put(p)
	defer p.reset(nil)
	text = bytes.TrimPrefix(text, []byte("\uFEFF")) // a byte-order mark, which REST accepts too
	p.reset(text)

	var f frame
	isObject := p.members(func(name []byte) { p.field(&f, name) })
	switch {
	case p.syntaxErr != nil:
		return f, fault.Refuse(engine.InvalidRequest, "The frame is not valid JSON after %s bytes.", fact.Number("offset", int(p.decoder.InputOffset())))
	case !isObject || len(bytes.TrimSpace(text[p.decoder.InputOffset():])) > 0:
		return f, fault.Refuse(engine.InvalidRequest, "A frame must be one JSON object.")
	case p.fieldErr != nil:
		return f, p.fieldErr
	case f.isHello && (f.method != nil || f.cancel), f.cancel && f.method != nil:
		return f, fault.Refuse(engine.InvalidRequest, "A frame has only one of hello, method and cancel.")
	case !f.isHello && f.id == "":
		return f, invalid("id", "is required")
	}
	return f, nil
}

func (p *frameParser) reset(text []byte) {
	p.text, p.input, p.syntaxErr, p.fieldErr = text, *bytes.NewBuffer(text), nil, nil
	p.decoder.Reset(&p.input, parserOptions...) // It reads a bytes.Buffer in place.
}

func (p *frameParser) field(f *frame, name []byte) {
	switch string(name) {
	case "hello":
		f.isHello, f.hello = true, p.hello()
	case "id":
		f.id = p.id()
	case "method":
		f.method = p.string("method")
	case "request":
		start := p.decoder.InputOffset()
		p.request(f)
		f.request = p.since(start)
	case "minimal":
		f.minimal = p.bool("minimal")
	case "skipOwn", "skip_own":
		f.skipOwn = p.bool("skipOwn")
	case "cancel":
		f.cancel = p.bool("cancel")
	default:
		p.reject(fact.Clip(string(name)), "unknown field; the fields of a frame are hello, id, method, request, minimal, skipOwn and cancel")
		p.value()
	}
}

// hello keeps an empty token or user, for admission to refuse. Without one, a call may have more rights.
func (p *frameParser) hello() metadata.MD {
	md := metadata.MD{}
	isObject := p.members(func(name []byte) {
		path := "hello." + fact.Clip(string(name))
		switch key, value := helloFields[string(name)], string(p.string(path)); key {
		case "":
			p.reject(path, "unknown field; the fields here are token, tenant, user and language")
		case "authorization":
			md.Append(key, "Bearer "+value)
		default:
			md.Append(key, value)
		}
	})
	if !isObject {
		p.reject("hello", "must be a JSON object")
	}
	return md
}

func (p *frameParser) request(f *frame) {
	p.members(func(name []byte) {
		switch string(name) {
		case "sessionId", "session_id":
			f.sessionID = p.sessionID()
		case "session":
			p.members(func(name []byte) {
				if string(name) == "id" {
					f.newSessionID = p.sessionID()
				} else {
					p.value()
				}
			})
		default:
			p.value()
		}
	})
}

// sessionID returns "" for an id that is not valid, which the call itself will refuse.
func (p *frameParser) sessionID() string {
	if id := string(unquote(p.value())); ids.Valid(id) {
		return id
	}
	return ""
}

// id returns even an id that it rejects, if that can be sent back in the error.
func (p *frameParser) id() callID {
	raw := p.value()
	number, err := strconv.ParseFloat(string(raw), 64)
	if err == nil && bytes.ContainsAny(raw, ".eE") {
		raw = strconv.AppendFloat(nil, number, 'f', -1, 64) // Some game engines write 1 as 1.0.
	}
	if err != nil || number <= 0 || len(raw) > maxIDLength {
		p.reject("id", "must be a positive number")
		if len(raw) > maxIDLength || !jsontext.Value(raw).IsValid() {
			return ""
		}
	}
	return callID(raw)
}

func (p *frameParser) string(path string) []byte {
	raw := p.value()
	if !bytes.HasPrefix(raw, []byte(`"`)) {
		p.reject(path, "must be a string")
	}
	return unquote(raw)
}

func (p *frameParser) bool(path string) bool {
	raw := string(p.value())
	if raw != "true" && raw != "false" {
		p.reject(path, "must be true or false")
	}
	return raw == "true"
}

// members consumes a value, and reports whether it is an object. If so, it calls visit to consume
// each member's value, except a null, which means that the member is absent.
func (p *frameParser) members(visit func(name []byte)) (isObject bool) {
	if p.decoder.PeekKind() != '{' {
		p.value()
		return false
	}
	p.token()
	for p.syntaxErr == nil && p.decoder.PeekKind() != '}' {
		if name := unquote(p.value()); p.decoder.PeekKind() == 'n' {
			p.token()
		} else if p.syntaxErr == nil {
			visit(name)
		}
	}
	p.token()
	return true
}

func (p *frameParser) token() {
	_, err := p.decoder.ReadToken()
	p.syntaxErr = cmp.Or(p.syntaxErr, err)
}

// value consumes a value and returns its text. Unlike ReadValue, SkipValue does not
// recurse, so deep nesting cannot grow the reading goroutine's stack.
func (p *frameParser) value() []byte {
	start := p.decoder.InputOffset()
	p.syntaxErr = cmp.Or(p.syntaxErr, p.decoder.SkipValue())
	return p.since(start)
}

// since returns the text of the value that was consumed after an offset.
func (p *frameParser) since(start int64) []byte {
	return bytes.TrimLeft(p.text[start:p.decoder.InputOffset()], " \t\r\n,:")
}

func (p *frameParser) reject(path string, description fact.Sentence) {
	if p.fieldErr == nil {
		p.fieldErr = invalid(path, description)
	}
}

// unquote returns the content of a JSON string, or nothing for any other value.
func unquote(raw []byte) []byte {
	if len(raw) >= 2 && raw[0] == '"' && !bytes.ContainsRune(raw, '\\') {
		return raw[1 : len(raw)-1]
	}
	content, _ := jsontext.AppendUnquote(nil, raw)
	return content
}

// appendResponseStart appends the part of a response frame that comes before the message.
func appendResponseStart(text []byte, id callID) []byte {
	return append(append(append(text, `{"id":`...), id...), `,"response":`...)
}

func errorFrame(id callID, err error) []byte {
	start := `{"error":`
	if id != "" {
		start = `{"id":` + string(id) + `,"error":`
	}
	return append(jsoncodec.AppendStatus([]byte(start), fault.Status(err)), '}')
}
