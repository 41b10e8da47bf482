package ledger

import (
	"cmp"

	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
)

// SkewMicros returns the most by which an entry's time is before that of an earlier entry, in
// microseconds. It is 0 unless a replica's clock, or that of an imported log, was wrong.
func (s *Snapshot) SkewMicros() int64 { return s.head.GetSkewMicros() }

// recordTime sets the times in head, which is for the entry that follows previous. They may be the same head.
func recordTime(head, previous *storagev1.Head, entry *storagev1.Entry) {
	peak, at := cmp.Or(previous.GetPeakTime(), previous.GetEntryTime()), entry.GetTime().AsTime()
	head.EntryTime, head.PeakTime, head.SkewMicros = entry.GetTime(), nil, previous.GetSkewMicros()
	if peak != nil && at.Before(peak.AsTime()) {
		// Microseconds, rounded up, since an imported log can span more than a time.Duration holds.
		head.PeakTime, head.SkewMicros = peak, max(head.SkewMicros, peak.AsTime().UnixMicro()-at.UnixMicro()+1)
	}
}
