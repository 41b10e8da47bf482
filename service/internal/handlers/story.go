package handlers

import (
	"bufio"
	"slices"
	"time"

	"google.golang.org/grpc"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	"github.com/boonbane/boonbane/service/internal/access"
	"github.com/boonbane/boonbane/service/internal/story"
)

// storyKeepAlive is how long ExportStory may send nothing before it flushes, so that no proxy or
// client times out.
const storyKeepAlive = 10 * time.Second

// ExportStory implements SessionService.
func (a *API) ExportStory(r *apiv1.ExportStoryRequest, stream grpc.ServerStreamingServer[apiv1.ExportStoryResponse]) error {
	period, err := periodOf(r)
	if err != nil {
		return err
	}
	c, now, err := a.read(stream.Context(), r)
	if err != nil {
		return err
	}
	lastSend := time.Now()
	out := bufio.NewWriterSize(chunkWriter(func(chunk []byte) error {
		if err := a.checkStillSees(c, r); err != nil {
			return err
		}
		defer func() { lastSend = time.Now() }()
		return stream.Send(&apiv1.ExportStoryResponse{Chunk: chunk})
	}), chunkBytes)

	// Rate-limit by the bytes read, not sent, since a story can read the whole log and send one line.
	unpaced := 0
	progress := func(bytes int) error {
		unpaced += bytes
		if err := c.Pace(unpaced); err != nil {
			return err
		}
		if unpaced %= chunkBytes; time.Since(lastSend) < storyKeepAlive {
			return nil
		}
		if out.Buffered() == 0 {
			_ = out.WriteByte('\n') // Flush returns any error.
		}
		return out.Flush()
	}
	if err := (story.Story{Log: a.logOf(c, now), Period: period, View: c.View(), Progress: progress}).Write(c.Context(), out); err != nil {
		return err
	}
	return out.Flush()
}

// checkStillSees refuses a download whose seat has been removed, has expired or has lost rights
// since it began, which can be minutes ago.
func (a *API) checkStillSees(c call, r sessionRequest) error {
	if c.Seat == nil {
		return nil
	}
	caller, latest, err := a.ledger.PeekAs(c.Context(), c.key(r), c.Caller)
	if err != nil {
		return err
	}
	if err := c.Authorize(latest); err != nil || caller.IsDirector() {
		return err
	}
	isLost := func(id string) bool { return !caller.IsPlayer() || !slices.Contains(caller.Seat.GetCharacterIds(), id) }
	if c.IsDirector() || c.IsPlayer() && slices.ContainsFunc(c.Seat.GetCharacterIds(), isLost) {
		return access.Denied("denied.seatChanged")
	}
	return nil
}
