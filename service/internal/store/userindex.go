package store

import (
	"context"
	"strings"
)

// A UserIndex keeps, for each person, sets of links to sessions. A link and its session are
// not written atomically, so a link can be stale, and must be checked against the session.
type UserIndex interface {
	// AddLink puts a link in an index, unless it is there.
	AddLink(ctx context.Context, index Index, link Link) error

	// RemoveLink removes a link, if it is there. An empty index takes no space. It works in
	// a full store.
	RemoveLink(ctx context.Context, index Index, link Link) error

	// CountLinks returns how many links an index has.
	CountLinks(ctx context.Context, index Index) (int, error)

	// ListLinks returns the first limit links that follow after, or all if there are
	// fewer, in order of session. Each comes with the named field of its session.
	ListLinks(ctx context.Context, index Index, after Link, limit int, field string) ([]LinkListing, error)
}

// An Index names one set of one person's links. Its parts match [A-Za-z0-9_-]{1,64}.
type Index struct {
	Tenant, Person, Name string
}

// A Link refers to a field of a session. Its parts are printable ASCII with no space.
type Link struct {
	Session, Field string
	// Stamp is a random value that distinguishes links to the same field.
	Stamp string
}

// AfterSession returns a bound that sorts after every link to a session. For the empty
// session it sorts before all links.
func AfterSession(session string) Link { return Link{Session: session, Field: "\x7f"} }

// String encodes a link so that links sort by session.
func (l Link) String() string { return l.Session + " " + l.Field + " " + l.Stamp }

// ParseLink is the inverse of [Link.String].
func ParseLink(text string) (l Link) {
	l.Session, text, _ = strings.Cut(text, " ")
	l.Field, l.Stamp, _ = strings.Cut(text, " ")
	return l
}

// A LinkListing is a link, and what its session held at one instant.
type LinkListing struct {
	Link Link
	// Field is the one that was asked for, and Target the one that the link refers to.
	// Each is nil if the session lacks it.
	Head, Field, Target []byte
	// Gone means that there is no such session.
	Gone bool
}
