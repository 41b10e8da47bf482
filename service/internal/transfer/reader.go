package transfer

import (
	"context"
	"io"

	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	storagev1 "github.com/boonbane/boonbane/internal/gen/boonbane/storage/v1"
	"github.com/boonbane/boonbane/service/internal/admission/budget"
	"github.com/boonbane/boonbane/service/internal/admission/limit"
)

const (
	// importBuffers is what an import holds before it has read anything.
	importBuffers = 128 << 10
	// lineGrowth allows for the garbage that append makes as a line grows.
	lineGrowth = 3
)

// A meteredReader charges an import's memory to its caller's reservation: the line that is being
// read, the entries that wait to be staged, and the state that the log has led to.
type meteredReader struct {
	ctx         context.Context
	in          io.Reader
	reservation *budget.Reservation
	release     func()
	stateHeap   int
}

func newMeteredReader(ctx context.Context, in io.Reader) (*meteredReader, error) {
	reservation := budget.From(ctx)
	err := reservation.Take(importBuffers)
	return &meteredReader{ctx: ctx, in: in, reservation: reservation, release: reservation.Mark()}, err
}

func (r *meteredReader) Read(p []byte) (int, error) {
	n, err := r.in.Read(p)
	if err := r.reservation.Await(r.ctx, lineGrowth*n, budget.PageWait); err != nil {
		return 0, err
	}
	return n, err
}

// decode is an [archive.Reader.Guard].
func (r *meteredReader) decode(line []byte, decode func()) error {
	return limit.ShapeOfJSON(line).Decode(r.ctx, func() error {
		decode()
		return nil
	})
}

// finishLine releases a line's memory, apart from what its entry added to the state and the buffer.
func (r *meteredReader) finishLine(entry *storagev1.Entry, unstagedBytes int) {
	r.stateHeap += heapOf(entry.GetAfter()) - heapOf(entry.GetBefore())
	r.release()
	r.reservation.Force(max(r.stateHeap, 0) + unstagedBytes)
}

func heapOf(parts *gamev1.State) int {
	wire, _ := parts.MarshalVT()                                       // Only a required field can fail.
	shape, _ := limit.ShapeOf(wire, parts.ProtoReflect().Descriptor()) // Past a limit, the part that was measured already exceeds any reservation.
	return shape.Heap()
}
