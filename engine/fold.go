package engine

// Fold returns the form in which the rules compare names. Texts that differ only in letter case,
// Unicode composition, invisible characters, or kind of space, dash or quote have the same one.
func Fold(text string) string { return nameKey(text) }
