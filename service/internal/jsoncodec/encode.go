package jsoncodec

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/wrapperspb"
)

// output prints zero values but, unlike EmitUnpopulated, no nulls.
// AllowPartial skips a search for proto2's required fields.
var output = protojson.MarshalOptions{EmitDefaultValues: true, AllowPartial: true}

// Append adds a message to buf as one line of JSON: what protojson writes, without the
// spaces that it varies from build to build.
func Append(buf []byte, message proto.Message) ([]byte, error) {
	w := writer{text: buf}
	if w.message(message); w.err != nil {
		return nil, w.err
	}
	return w.text[:len(w.text)-len(",")], nil
}

// A writer has a generated method for each of the API's responses, and uses protojson for
// rare cases. It writes a comma after every value, and close removes the last one.
type writer struct {
	text []byte
	err  error
}

func (w *writer) open(bracket byte) { w.text = append(w.text, bracket) }
func (w *writer) key(quoted string) { w.text = append(w.text, quoted...) }

func (w *writer) close(bracket byte) {
	w.text = append(bytes.TrimSuffix(w.text, []byte(",")), bracket, ',')
}

func (w *writer) bool(v bool)      { w.text = append(strconv.AppendBool(w.text, v), ',') }
func (w *writer) int32(v int32)    { w.text = append(strconv.AppendInt(w.text, int64(v), 10), ',') }
func (w *writer) uint32(v uint32)  { w.text = append(strconv.AppendUint(w.text, uint64(v), 10), ',') }
func (w *writer) bytes(v []byte)   { w.string(base64.StdEncoding.EncodeToString(v)) }
func (w *writer) double(v float64) { w.byReflection(wrapperspb.Double(v)) }

func (w *writer) enum(number int32, names map[int32]string) {
	if name, known := names[number]; known {
		w.quote(name)
	} else {
		w.int32(number)
	}
}

func (w *writer) string(v string) {
	if isPlain(v) {
		w.quote(v)
	} else {
		w.byReflection(wrapperspb.String(v))
	}
}

func (w *writer) quote(plain string) {
	w.text = append(append(append(w.text, '"'), plain...), '"', ',')
}

// isPlain reports whether a string is UTF-8 with nothing to escape.
func isPlain(v string) bool {
	var all byte
	for i := range len(v) {
		c := v[i]
		if c < ' ' || c == '"' || c == '\\' {
			return false
		}
		all |= c
	}
	return all < utf8.RuneSelf || utf8.ValidString(v)
}

func (w *writer) stringMap(entries map[string]string) {
	w.open('{')
	if len(entries) > 0 { // Sorting allocates even for none.
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			w.string(key)
			w.text[len(w.text)-1] = ':'
			w.string(entries[key])
		}
	}
	w.close('}')
}

func (w *writer) byReflection(message proto.Message) {
	text, err := output.Marshal(message)
	compact := bytes.NewBuffer(w.text)
	if err == nil {
		err = json.Compact(compact, text)
	}
	if err != nil {
		w.err = err
	}
	w.text = append(compact.Bytes(), ',')
}
