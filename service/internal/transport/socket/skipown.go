package socket

import (
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
	"github.com/boonbane/boonbane/service/internal/rpc"
)

// maxOwnChanges bounds the memory of a watch that has fallen behind. Further changes are sent in full.
const maxOwnChanges = 1024

// ownChanges are the changes that a socket got in full responses, and that one of its watches has yet to send.
type ownChanges []ownChange

// An ownChange's cursor also names its view, so it does not match a change in the other view.
type ownChange struct {
	revision int32
	cursor   string
}

// take reports whether a change is in the list, and removes all up to its revision.
func (o *ownChanges) take(change *gamev1.Change) bool {
	found := slices.Contains(*o, ownChange{change.GetRevision(), change.GetCursor()})
	*o = slices.DeleteFunc(*o, func(own ownChange) bool { return own.revision <= change.GetRevision() })
	return found
}

func (o ownChanges) reaches(revision int32) bool {
	return slices.ContainsFunc(o, func(own ownChange) bool { return own.revision >= revision })
}

func (c *call) respondsInFull() bool { return c.method.writes && !c.minimal }

// recordOwn tells the session's watches of the change in a response that has been written.
func (c *call) recordOwn(response any) {
	command, ok := response.(interface{ GetChange() *gamev1.Change })
	if !ok || !c.respondsInFull() || command.GetChange() == nil {
		return
	}
	c.socket.mu.Lock()
	defer c.socket.mu.Unlock()
	for _, watch := range c.queue.skipping {
		if len(*watch.own) < maxOwnChanges {
			*watch.own = append(*watch.own, ownChange{command.GetChange().GetRevision(), command.GetChange().GetCursor()})
		}
	}
}

// shortened returns a watch's message with only a revision and a cursor, or nil if it must be sent in full.
func (c *call) shortened(message *rpc.Shared) []byte {
	change := message.Message.(*apiv1.WatchSessionResponse).GetChange()
	if c.own == nil || change == nil {
		return nil
	}
	s := c.socket
	s.mu.Lock()
	// A change can reach the watch before its command has responded. Only the command that has the
	// turn can be its author, and not even that one if an earlier command got this revision or a later one.
	if command := c.queue.head; command != nil && command.respondsInFull() && !c.own.reaches(change.GetRevision()) {
		if command.turnEnded == nil {
			command.turnEnded = make(chan struct{})
		}
		s.mu.Unlock()
		select {
		case <-command.turnEnded:
		case <-c.ctx.Done():
		}
		s.mu.Lock()
	}
	isOwn := c.own.take(change)
	s.mu.Unlock()
	if !isOwn {
		return nil
	}
	text := strconv.AppendInt([]byte(`{"change":{"revision":`), int64(change.GetRevision()), 10)
	text, _ = jsontext.AppendQuote(append(text, `,"cursor":`...), change.GetCursor()) // A cursor is ASCII.
	return append(text, "}}"...)
}
