package fault

import (
	"cmp"
	"encoding/base64"
	"maps"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/boonbane/boonbane/engine"
)

const (
	// maxTrailers is Java's limit of 8 KiB, less the names of the headers, the 32 bytes
	// that HTTP/2 counts for each, and room for those that a proxy adds.
	maxTrailers = 8<<10 - 768
	// The lengths in bytes that texts are truncated to, if the whole refusal does not fit.
	clippedMessage = 768
	clippedField   = 256
)

// fit calls build on a refusal, and shrinks the refusal until the status fits in gRPC's trailers. It
// drops the later violations first, then truncates the message, then drops the longest metadata.
func fit(whole *engine.Refusal, build func(*engine.Refusal) *status.Status) *status.Status {
	s := build(whole)
	if trailerSize(s) <= maxTrailers {
		return s
	}
	r := &engine.Refusal{Reason: whole.Reason, Message: whole.Message, Facts: map[string]string{}}
	maps.Copy(r.Facts, whole.Facts)
	for _, v := range whole.Violations {
		r.Violations = append(r.Violations, engine.Violation{Field: clip(v.Field, clippedField), Description: clip(v.Description, clippedField)})
	}
	longestLast := slices.SortedFunc(maps.Keys(r.Facts), func(a, b string) int {
		return cmp.Or(len(r.Facts[a])-len(r.Facts[b]), strings.Compare(a, b))
	})
	for s = build(r); trailerSize(s) > maxTrailers; s = build(r) {
		switch clipped := clip(r.Message, clippedMessage); {
		case len(r.Violations) > 1:
			r.Violations = r.Violations[:len(r.Violations)*7/8]
			r.Facts["violationsOmitted"] = strconv.Itoa(len(whole.Violations) - len(r.Violations))
		case clipped != r.Message:
			r.Message = clipped
		case len(longestLast) > 0:
			delete(r.Facts, longestLast[len(longestLast)-1])
			longestLast = longestLast[:len(longestLast)-1]
		default:
			return s
		}
	}
	return s
}

// trailerSize counts the message, which is percent-encoded, and the status in base64,
// which holds the message again.
func trailerSize(s *status.Status) int {
	size := base64.StdEncoding.EncodedLen(proto.Size(s.Proto()))
	for _, b := range []byte(s.Message()) {
		if size++; b < ' ' || b > '~' || b == '%' {
			size += 2
		}
	}
	return size
}

// clip truncates text to maxBytes, with an ellipsis.
func clip(text string, maxBytes int) string {
	if len(text) <= maxBytes {
		return text
	}
	return strings.ToValidUTF8(text[:maxBytes-len("…")], "") + "…"
}
