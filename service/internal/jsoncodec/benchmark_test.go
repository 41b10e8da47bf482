package jsoncodec

import (
	"testing"

	"google.golang.org/protobuf/encoding/protojson"

	"github.com/boonbane/boonbane/examples"
	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
)

// BenchmarkDecode reads the sample adventure as its file spells it, and in protojson's own spelling.
func BenchmarkDecode(b *testing.B) {
	typed := []byte(`{"session": ` + examples.TallowWeir + `, "commands": [{"advanceRound": {"to": "turn"}}]}`)
	var request apiv1.EvaluateRequest
	if err := Decode(typed, &request); err != nil {
		b.Fatal(err)
	}
	canonical, err := protojson.MarshalOptions{Multiline: true}.Marshal(&request)
	if err != nil {
		b.Fatal(err)
	}
	for name, decode := range map[string]func(*apiv1.EvaluateRequest) error{
		"typed":     func(into *apiv1.EvaluateRequest) error { return Decode(typed, into) },
		"canonical": func(into *apiv1.EvaluateRequest) error { return Decode(canonical, into) },
		"protojson": func(into *apiv1.EvaluateRequest) error { return protojson.Unmarshal(canonical, into) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if err := decode(new(apiv1.EvaluateRequest)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
