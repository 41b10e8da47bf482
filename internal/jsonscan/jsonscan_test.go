package jsonscan

import "testing"

func TestCount(t *testing.T) {
	for text, want := range map[string]Counts{
		``:                            {},
		`{"a": [{}, {}], "b": {}}`:    {Objects: 4, Commas: 2, Depth: 3},
		`{"{[,": "}]"}`:               {Objects: 1, Depth: 1},
		`["\"{", "\\", {}]`:           {Objects: 1, Commas: 2, Depth: 2},
		`[[["a string with no end {\`: {Depth: 3},
	} {
		if got := Count([]byte(text)); got != want {
			t.Errorf("%s: got %+v, want %+v", text, got, want)
		}
	}
}
