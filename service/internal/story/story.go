// Package story writes a session's log as Markdown, to be kept as the record of a game.
//
// It reads the log twice. An undo or a reroll can come any time after what it takes back, so
// the first pass goes from the newest entry backwards to find those. The second writes the rest.
package story

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/locale"
	"github.com/boonbane/boonbane/service/internal/admission/limit"
	"github.com/boonbane/boonbane/service/internal/fault"
	"github.com/boonbane/boonbane/service/internal/search"
	"github.com/boonbane/boonbane/service/internal/view"
)

// batchEntries is the most entries that are in memory at a time.
const batchEntries = 250

// A Story is the part of a log that falls in a period.
type Story struct {
	Log    search.Log
	Period search.Period
	// View is the one that Log renders.
	View view.View
	// Progress is called after each read of the log, with the stored size of what was read. It may
	// wait, or end the story with an error. Whatever has been written by then ends with a newline.
	Progress func(bytes int) error
}

// Write writes the story to out in ctx's language, whatever is played meanwhile.
func (s Story) Write(ctx context.Context, out io.Writer) error {
	now := s.Log.Now
	span, err := s.Log.Narrow(ctx, search.Span{Last: now.Cursor().Revision}, s.Period)
	if err != nil {
		return err
	}
	doc, language := &document{out: out}, locale.From(ctx)
	name := s.View.State(&gamev1.State{Settings: now.State.GetSettings()}).GetSettings().GetName()
	doc.heading(titleLevel, cmp.Or(oneLine(name), language.Format("story.untitled")))
	if span.Len() == 0 {
		return doc.err
	}

	retracted := newRetractions(now)
	err = s.eachBatch(ctx, search.Span{After: span.After, Last: now.Cursor().Revision}, search.NewestFirst, func(entries []*storagev1.Entry) error {
		for _, entry := range entries {
			retracted.note(entry)
		}
		return nil
	})
	if err != nil {
		return err
	}

	w := &writer{doc: doc, language: language, seats: now.Seats, opening: s.View.State(&gamev1.State{Scene: retracted.firstScene}).GetScene()}
	return s.eachBatch(ctx, span, search.OldestFirst, func(entries []*storagev1.Entry) error {
		var kept []*storagev1.Entry
		for _, entry := range entries {
			if entry = retracted.remove(entry); entry != nil && s.Period.Contains(entry) {
				kept = append(kept, entry)
			}
		}
		changes, err := s.Log.Render(kept)
		if err != nil {
			return err
		}
		for _, change := range changes {
			w.change(change)
		}
		return doc.err
	})
}

// eachBatch passes a span's entries to use, and releases the memory of each batch after it.
func (s Story) eachBatch(ctx context.Context, span search.Span, order search.Order, use func([]*storagev1.Entry) error) error {
	for release := s.Log.Limits.Mark(); span.Len() > 0; {
		entries, err := s.read(ctx, span, order)
		if err != nil {
			return err
		}
		if err := use(entries); err != nil {
			return err
		}
		size := 0
		for _, entry := range entries {
			size += entry.SizeVT()
		}
		span = span.Past(entries[len(entries)-1].GetRevision(), order)
		release()
		if err := s.Progress(size); err != nil {
			return err
		}
	}
	return nil
}

// read retries while the server is short of memory, since a refusal would cut the story short.
func (s Story) read(ctx context.Context, span search.Span, order search.Order) ([]*storagev1.Entry, error) {
	for began := time.Now(); ; {
		entries, err := s.Log.Read(ctx, span, order, batchEntries)
		if !errors.Is(err, fault.ErrOverloaded) || time.Since(began) >= limit.Stall {
			return entries, err
		}
	}
}
