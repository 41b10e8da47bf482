package tuning

import "runtime"

// collectEvery is how many bytes a Bulk moves between collections. Moving them makes several times
// as much garbage.
const collectEvery = 4 << 20

// A Bulk forces garbage collections during a background job that streams a lot of data. Without
// them, the job's garbage would fill all the headroom that [Runtime] allows.
type Bulk struct{ moved int }

// Moved counts bytes that the job has finished with.
func (b *Bulk) Moved(bytes int) {
	if b.moved += bytes; b.moved >= collectEvery && ballast != nil {
		b.moved = 0
		runtime.GC()
	}
}
