package search

import (
	"context"

	"google.golang.org/protobuf/types/known/timestamppb"

	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
)

// A Period is the times from Since, and before Until. Either may be nil, for no bound.
type Period struct{ Since, Until *timestamppb.Timestamp }

// Contains reports whether an entry's time is in the period.
func (p Period) Contains(entry *storagev1.Entry) bool {
	at := entry.GetTime().AsTime()
	return (p.Since == nil || !at.Before(p.Since.AsTime())) && (p.Until == nil || at.Before(p.Until.AsTime()))
}

// Narrow returns a part of span that has all of its entries in a period, by binary search. It
// can have others too, so the caller must test each with Period.Contains.
//
// Times can run backwards, by at most the log's skew. So an entry that is more than the skew
// before Since rules out all that precede it, and one that is the skew past Until all that follow.
func (l Log) Narrow(ctx context.Context, span Span, period Period) (_ Span, err error) {
	skew := l.Now.SkewMicros()
	if period.Since != nil {
		if span.After, err = l.lastBefore(ctx, span, period.Since.AsTime().UnixMicro()-skew); err != nil {
			return Span{}, err
		}
	}
	if period.Until != nil {
		span.Last, err = l.lastBefore(ctx, span, period.Until.AsTime().UnixMicro()+1+skew)
	}
	return span, err
}

// lastBefore returns a revision whose time is before a Unix microsecond, or span.After, such
// that the next revision in the span, if there is one, is not before it.
func (l Log) lastBefore(ctx context.Context, span Span, micros int64) (int32, error) {
	for release := l.Limits.Mark(); span.Len() > 0; release() {
		middle := span.After + int32(span.Len()+1)/2
		entries, err := l.Read(ctx, Span{middle - 1, middle}, OldestFirst, 1)
		if err != nil {
			return 0, err
		}
		if entries[0].GetTime().AsTime().UnixMicro() < micros {
			span.After = middle
		} else {
			span.Last = middle - 1
		}
	}
	return span.After, nil
}
