// Package jsoncodec decodes protobuf messages from JSON leniently, and encodes them
// deterministically. A decoding error names the field, or the line and column.
package jsoncodec

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"strconv"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/boonbane/boonbane/engine"
	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/internal/jsonscan"
	"github.com/boonbane/boonbane/service/internal/admission/limit"
	"github.com/boonbane/boonbane/service/internal/fault"
)

const (
	maxDepth      = 32
	byteOrderMark = "\uFEFF"
	whitespace    = " \t\r\n"
)

// canonical parses the rarer forms of scalars, and the well-known types.
var canonical = protojson.UnmarshalOptions{RecursionLimit: maxDepth, AllowPartial: true}

// Decode fills an empty message from a request's body. Every error is an
// *engine.Refusal.
func Decode(body []byte, message proto.Message) error {
	body = bytes.TrimPrefix(body, []byte(byteOrderMark))
	if isBlank(body) {
		return nil
	}
	if !utf8.Valid(body) {
		return checkSyntax(body)
	}
	if err := checkShape(body); err != nil {
		return err
	}
	complete, errs := read(body, message.ProtoReflect())
	if !complete {
		return cmp.Or(checkSyntax(body), errs.refusal())
	}
	return errs.refusal()
}

func isBlank(body []byte) bool {
	body = bytes.Trim(body, whitespace)
	return len(body) == 0 || string(body) == "null"
}

// checkSyntax refuses a body that is not one well-formed JSON value.
func checkSyntax(body []byte) error {
	if at := firstNonUTF8(body); at >= 0 {
		return fault.Refuse(engine.InvalidRequest,
			"The body is not UTF-8 (%s). Save or send it as UTF-8.", position(body, at))
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(body, new(json.RawMessage))); ok {
		return fault.Refuse(engine.InvalidRequest,
			"The body is not valid JSON (%s): %s.", position(body, int(syntax.Offset)-1), fact.Text("cause", syntax.Error()))
	}
	return nil
}

// firstNonUTF8 returns the offset of the first invalid byte, or -1. A zero byte counts as
// invalid: JSON never has one, and UTF-16 with no byte-order mark has many.
func firstNonUTF8(body []byte) int {
	for at := 0; at < len(body); {
		r, size := utf8.DecodeRune(body[at:])
		if r == 0 || r == utf8.RuneError && size == 1 {
			return at
		}
		at += size
	}
	return -1
}

// checkShape refuses JSON that is too deep, or has too many objects, to parse.
func checkShape(body []byte) error {
	switch counts := jsonscan.Count(body); {
	case counts.Depth > maxDepth:
		return fault.Refuse(engine.LimitExceeded, "The JSON is past the nesting limit of %s levels deep.", fact.Number("limit", maxDepth))
	case counts.Objects > limit.Objects:
		return limit.TooManyObjects()
	default:
		return nil
	}
}

func position(body []byte, offset int) fact.Fact {
	before := body[:max(offset, 0)]
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	row, column := strconv.Itoa(bytes.Count(before, []byte("\n"))+1), strconv.Itoa(utf8.RuneCount(line)+1)
	return fact.Worded("line", row, "line "+row+", column "+column).With("column", column)
}
