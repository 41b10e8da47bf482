// Package jsonscan measures JSON text without parsing it, so that input which would
// take too much memory can be refused before any is allocated.
package jsonscan

// Counts describe the structure of some JSON. The contents of its strings are not counted.
type Counts struct {
	Objects, Commas int
	// Depth is the deepest nesting of objects and arrays.
	Depth int
}

// Count scans text once. It does not check that the text is well formed.
func Count(text []byte) (counts Counts) {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case '{':
			counts.Objects++
			fallthrough
		case '[':
			depth++
			counts.Depth = max(counts.Depth, depth)
		case '}', ']':
			depth--
		case ',':
			counts.Commas++
		}
	}
	return counts
}
