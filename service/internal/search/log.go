// Package search finds the changes in a session's log by revision, time and text. It reads text
// only through Log.Render, so it matches nothing that the caller cannot see.
package search

import (
	"context"
	"slices"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/ledger"
)

// A Log is a session's log up to one snapshot, as one call reads it.
type Log struct {
	Ledger *ledger.Ledger
	Now    *ledger.Snapshot
	// Render returns entries as the caller sees them.
	Render func([]*storagev1.Entry) ([]*gamev1.Change, error)
	Limits Limits
}

// Limits account for a call's memory and CPU. admission.Call is the implementation.
type Limits interface {
	// Mark returns a function that releases the memory that the call has reserved since.
	Mark() (release func())
	// ReserveEntries reserves the memory of decoded entries that have so many bytes when stored.
	ReserveEntries(bytes int) error
	// Run does a CPU-bound job of the given cost.
	Run(cost int, job func() error) error
}

// A Span is the revisions that follow After, up to and including Last.
type Span struct{ After, Last int32 }

// Len returns the number of revisions in the span.
func (s Span) Len() int { return max(int(s.Last)-int(s.After), 0) }

// An Order is the end from which a span is read.
type Order bool

// The two orders.
const (
	OldestFirst Order = false
	NewestFirst Order = true
)

// Past returns what is left of the span once it has been read as far as a revision.
func (s Span) Past(revision int32, order Order) Span {
	if order == NewestFirst {
		return Span{s.After, min(s.Last, revision-1)}
	}
	return Span{max(s.After, revision), s.Last}
}

// Read returns from 1 to limit entries from one end of a span, which must not be empty. Their
// memory stays reserved until the caller releases it.
func (l Log) Read(ctx context.Context, span Span, order Order, limit int) ([]*storagev1.Entry, error) {
	limit = min(limit, span.Len())
	if order == OldestFirst {
		return l.Ledger.Log.Entries(ctx, l.Now, span.After, limit)
	}
	entries, err := l.Ledger.Log.LastEntries(ctx, l.Now, span.Last, limit)
	slices.Reverse(entries)
	return entries, err
}
