package search

import (
	"context"
	"slices"
	"strings"

	"github.com/boonbane/boonbane/engine"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
)

// One page of a search reads at most this much of the log. An ordinary page reaches maxScanEntries
// first, so where it ends does not reveal the size of entries that are hidden from the caller.
const (
	maxScanEntries = 1000
	maxScanBytes   = 16 << 20
)

// scanBatch is how many entries a search reads at a time.
const scanBatch = 250

// A Query asks for one page of changes.
type Query struct {
	Span   Span
	Order  Order
	Period Period
	// Text keeps only the changes with a summary that contains it, after engine.Fold.
	Text string
	// MaxChanges and MaxBytes bound the page. Its first change may be larger than MaxBytes.
	MaxChanges, MaxBytes int
}

// A Page is the result of a Query.
type Page struct {
	Changes []*gamev1.Change
	// Undone has, for a query with a text, the revisions that the examined changes took back. An undo's
	// summary need not match the text, so Changes alone would not show that a match was undone.
	Undone []int32
	// Reached is the last revision that was examined, or 0 if the query's span has no more.
	Reached int32
}

// Find returns one page of a query's changes. It can be short, or empty, before the last.
func (l Log) Find(ctx context.Context, query Query) (Page, error) {
	defer l.Limits.Mark()() // The transport reserves for the response, which replaces the entries.
	rest, err := l.Narrow(ctx, query.Span, query.Period)
	if err != nil {
		return Page{}, err
	}
	s := &scan{log: l, query: query, text: engine.Fold(query.Text), rest: rest}
	for limit := s.firstBatch(); s.rest.Len() > 0 && !s.done; limit = scanBatch {
		if err := s.next(ctx, limit); err != nil {
			return Page{}, err
		}
	}
	if s.rest.Len() == 0 {
		s.page.Reached = 0
	}
	return s.page, nil
}

// A scan fills one page.
type scan struct {
	log   Log
	query Query
	text  string // query.Text, folded
	rest  Span

	page                        Page
	pageBytes                   int
	scannedEntries, scannedSize int
	done                        bool
}

// firstBatch avoids reading more than a page when every entry is likely to match.
func (s *scan) firstBatch() int {
	if s.text == "" {
		return s.query.MaxChanges
	}
	return scanBatch
}

// next examines up to limit more entries. Only the memory of those that it keeps stays reserved.
func (s *scan) next(ctx context.Context, limit int) error {
	release := s.log.Limits.Mark()
	entries, err := s.log.Read(ctx, s.rest, s.query.Order, min(limit, maxScanEntries-s.scannedEntries))
	if err != nil {
		return err
	}
	changes, err := s.log.Render(entries)
	if err != nil {
		return err
	}
	keptBefore := s.pageBytes
	err = s.log.Limits.Run(s.foldingCost(changes), func() error {
		for i := 0; i < len(entries) && !s.done; i++ {
			s.examine(entries[i], changes[i])
		}
		return nil
	})
	// With no text to match and no entry skipped, return what one read gave, even if the page is short.
	s.done = s.done || s.text == "" && len(s.page.Changes) == s.scannedEntries
	if err != nil || s.done || s.rest.Len() == 0 {
		return err
	}
	release()
	return s.log.Limits.ReserveEntries(s.pageBytes - keptBefore)
}

// examine adds a change to the page if it matches, and moves past it unless the page has no room.
func (s *scan) examine(entry *storagev1.Entry, change *gamev1.Change) {
	if s.query.Period.Contains(entry) && s.hasText(change) {
		size := change.SizeVT()
		if len(s.page.Changes) > 0 && s.pageBytes+size > s.query.MaxBytes {
			s.done = true
			return
		}
		s.page.Changes, s.pageBytes = append(s.page.Changes, change), s.pageBytes+size
	}
	for _, event := range change.GetEvents() {
		if undone := event.GetUndone(); undone != nil && s.text != "" {
			s.page.Undone = append(s.page.Undone, undone.GetRevision())
		}
	}
	s.page.Reached, s.rest = entry.GetRevision(), s.rest.Past(entry.GetRevision(), s.query.Order)
	s.scannedEntries, s.scannedSize = s.scannedEntries+1, s.scannedSize+entry.SizeVT()
	s.done = len(s.page.Changes) == s.query.MaxChanges || s.scannedEntries == maxScanEntries || s.scannedSize >= maxScanBytes
}

func (s *scan) hasText(change *gamev1.Change) bool {
	return s.text == "" || slices.ContainsFunc(change.GetEvents(), func(event *gamev1.Event) bool {
		return strings.Contains(engine.Fold(event.GetSummary()), s.text)
	})
}

// foldingCost returns the bytes of summaries that hasText will fold.
func (s *scan) foldingCost(changes []*gamev1.Change) (cost int) {
	if s.text == "" {
		return 0
	}
	for _, change := range changes {
		for _, event := range change.GetEvents() {
			cost += len(event.GetSummary())
		}
	}
	return cost
}
