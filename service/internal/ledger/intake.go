package ledger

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
	// lineGrowth allows for the copies that a line leaves behind as it grows.
	lineGrowth = 3
)

// An intake counts an import among its caller's bytes in flight: the line that is being
// read, the entries that wait to be staged, and the state that the log has led to.
type intake struct {
	ctx         context.Context
	in          io.Reader
	reservation *budget.Reservation
	release     func()
	stateHeap   int
}

func newIntake(ctx context.Context, in io.Reader) (*intake, error) {
	reservation := budget.From(ctx)
	err := reservation.Take(importBuffers)
	return &intake{ctx: ctx, in: in, reservation: reservation, release: reservation.Mark()}, err
}

func (t *intake) Read(p []byte) (int, error) {
	n, err := t.in.Read(p)
	if err := t.reservation.Await(t.ctx, lineGrowth*n, budget.PageWait); err != nil {
		return 0, err
	}
	return n, err
}

// decode is an [archive.Reader.Guard].
func (t *intake) decode(line []byte, decode func()) error {
	return limit.ShapeOfJSON(line).Decode(t.ctx, func() error {
		decode()
		return nil
	})
}

// keep gives back a line's room, but for what stays of its entry.
func (t *intake) keep(entry *storagev1.Entry, unstagedBytes int) {
	t.stateHeap += heapOf(entry.GetAfter()) - heapOf(entry.GetBefore())
	t.release()
	t.reservation.Force(max(t.stateHeap, 0) + unstagedBytes)
}

func heapOf(parts *gamev1.State) int {
	wire, _ := parts.MarshalVT()                                       // Only a required field can fail.
	shape, _ := limit.ShapeOf(wire, parts.ProtoReflect().Descriptor()) // Past a limit, it is more than a hold counts for.
	return shape.Heap()
}
