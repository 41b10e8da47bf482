package fact

import (
	"fmt"
	"maps"
	"strings"
	"testing"
)

func TestEachValueIsInTheMessageAndTheMetadata(t *testing.T) {
	long := strings.Repeat("é", 65)
	for _, test := range []struct {
		fact     Fact
		words    string
		metadata map[string]string
	}{
		{Text("character", "100% Wren").With("characterId", "wren"), "100% Wren", map[string]string{"character": "100% Wren", "characterId": "wren"}},
		{Quoted("boost", "A \"B\"\n"), `"A \"B\"\n"`, map[string]string{"boost": "A \"B\"\n"}},
		{Number("cost", int32(-2)), "-2", map[string]string{"cost": "-2"}},
		{Worded("activity", "ACTIVITY_MOVEMENT", "movement"), "movement", map[string]string{"activity": "ACTIVITY_MOVEMENT"}},
		{Text("name", long), long[:128] + "…", map[string]string{"name": long[:128] + "…"}},
		{Text("name", "a\xffb"), "a\uFFFDb", map[string]string{"name": "a\uFFFDb"}},
		{List("choices", nil), "", map[string]string{"choices": `[]`}},
		{List("choices", []string{"A"}), `"A"`, map[string]string{"choices": `["A"]`}},
		{List("choices", []string{"A, B", "C", "D"}), `"A, B", "C" and "D"`, map[string]string{"choices": `["A, B","C","D"]`}},
	} {
		message, metadata := Sentence("(%s)").Fill(test.fact)
		if message.String() != "("+test.words+")" || !maps.Equal(metadata, test.metadata) {
			t.Errorf("got %s with %v, want (%s) with %v", message, metadata, test.words, test.metadata)
		}
	}
}

func TestALongListSaysHowManyItLeavesOut(t *testing.T) {
	names := make([]string, 100)
	for i := range names {
		names[i] = fmt.Sprint("n", i)
	}
	message, metadata := Sentence("%s").Fill(List("choices", names))
	if !strings.HasSuffix(message.String(), `"n11" and 88 more`) || !strings.HasSuffix(metadata["choices"], `"n11"]`) || metadata["choicesOmitted"] != "88" {
		t.Errorf("got %s with %v", message, metadata)
	}
}

func TestWithLeavesItsFactAlone(t *testing.T) {
	base := Text("a", "1").With("b", "2").With("c", "3")
	first, _ := base.With("d", "first"), base.With("d", "second")
	if _, metadata := Sentence("%s").Fill(first); metadata["d"] != "first" {
		t.Errorf("got %v", metadata)
	}
}
