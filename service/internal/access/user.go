package access

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// MaxUserIDLength is in code points.
	MaxUserIDLength = 255
	// GuestIDPrefix begins every guest's id, and no other.
	GuestIDPrefix = "guest-"
)

// IsUserID reports whether a person's id is well formed: 1 to 255 printable characters.
func IsUserID(id string) bool {
	return id != "" && utf8.ValidString(id) && utf8.RuneCountInString(id) <= MaxUserIDLength &&
		!strings.ContainsFunc(id, func(r rune) bool { return !unicode.IsPrint(r) })
}

// IsGuestID reports whether an id is of the kind that only a guest can have.
func IsGuestID(id string) bool { return strings.HasPrefix(id, GuestIDPrefix) }
