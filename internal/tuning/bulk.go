package tuning

import "runtime"

// collectEvery bytes of a bulk job leave several times as much garbage.
const collectEvery = 4 << 20

// A Bulk is a background job that passes a great many bytes through memory. It has its
// garbage collected as it goes, since it would take up all that [Runtime] allows.
type Bulk struct{ moved int }

// Moved counts bytes that the job has finished with.
func (b *Bulk) Moved(bytes int) {
	if b.moved += bytes; b.moved >= collectEvery && ballast != nil {
		b.moved = 0
		runtime.GC()
	}
}
