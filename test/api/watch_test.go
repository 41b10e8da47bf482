package api

import (
	"fmt"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
)

// chatter makes n small changes, each of which adds a revision.
func (c caller) chatter(n int) {
	c.t.Helper()
	for i := range n {
		c.do(fmt.Sprintf(`declareIntention {"characterId": "bram", "intention": "Plan %d"}`, i))
	}
}

func TestAWatchSendsWhatTheCallerAndTheLogGet(t *testing.T) {
	onOneAndTwoReplicas(t, func(t *testing.T, first, second *server) {
		owner := first.open(mill())
		watch := owner.on(second).watching()
		same(t, "the opening session", watch.held, owner.get())
		for i, line := range []string{
			inesRoll, `updateSession {"session": {"name": "Renamed"}}`, `updateScene {"scene": {}}`,
			`deleteCharacter {"characterId": "lurker"}`, `revealDice`, `undo`, `undo`,
		} {
			change := changeIn(owner.do(line))
			same(t, line+" on the stream", watch.news().GetChange(), change)
			same(t, line+" in the log", owner.log()[i], change)
			same(t, "the copy after "+line, watch.held, owner.get())
		}
	})
}

func TestAWatchResumesFromAnyCursor(t *testing.T) {
	onOneAndTwoReplicas(t, func(t *testing.T, first, second *server) {
		owner := first.open(mill())
		for _, behind := range []int{1, 5, 200} {
			held := owner.get()
			owner.chatter(behind)
			watch := owner.on(second).watch(held.GetCursor())
			watch.held = held
			for range behind {
				if message := watch.news(); message.GetChange() == nil {
					t.Fatalf("%d behind, the stream sent %v", behind, message)
				}
			}
			owner.chatter(1)
			watch.news()
			same(t, "the copy", watch.held, owner.get())
			watch.close()
		}

		// One change more, and the session is sent instead.
		same(t, "201 behind", owner.on(second).watch(owner.log()[7].GetCursor()).next().GetSession(), owner.get())
	})
}

func TestAWatchThatIsUpToDateOpensWithAHeartbeat(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		owner := over.onFile(t).open(mill())
		cursor := changeIn(owner.do(inesRoll)).GetCursor()
		same(t, "the first message", owner.watch(cursor).next().GetHeartbeat(), &apiv1.Heartbeat{Cursor: cursor})
	})
}

func TestAWatchFromAnUnknownCursorOpensWithTheSession(t *testing.T) {
	onOneAndTwoReplicas(t, func(t *testing.T, first, second *server) {
		session := mill()
		session.Id = "again"
		owner := first.open(session)
		cursors := []string{"nonsense", "2", "0-0", "-1-1", "2-zzzzzzzzzzzzzzzzzzzz", "2147483647-1", owner.on(second).get().GetCursor()}
		owner.chatter(4)
		for _, change := range owner.on(second).log() {
			cursors = append(cursors, change.GetCursor())
		}

		// The old history's revisions are now behind the session's, at it, and ahead.
		owner.do(`deleteSession`)
		first.open(session).chatter(2)
		for _, cursor := range cursors {
			same(t, "from "+cursor, owner.on(second).watch(cursor).next().GetSession(), owner.get())
		}
	})
}

func TestACursorResumesOnlyInItsOwnView(t *testing.T) {
	onOneAndTwoReplicas(t, func(t *testing.T, first, second *server) {
		owner := first.open(mill())
		seat := owner.spectator().on(second)
		for _, role := range []string{"ROLE_DIRECTOR", "ROLE_SPECTATOR"} {
			owner.do(inesRoll)
			newest := seat.get().GetCursor()
			cursors := []string{newest, seat.log()[0].GetCursor(), seat.watch(newest).next().GetHeartbeat().GetCursor()}
			owner.editSeat(seat, `"seat": {"role": "`+role+`"}`)
			for _, cursor := range cursors {
				same(t, "from "+cursor+" as "+role, seat.watch(cursor).next().GetSession(), seat.get())
			}
		}

		// The first release's cursors have a revision and a token, and no suffix for the view.
		for _, watcher := range []caller{owner, seat} {
			held := watcher.get()
			revision := changeIn(owner.do(inesRoll)).GetRevision()
			watch := watcher.watch(strings.Join(strings.Split(held.GetCursor(), "-")[:2], "-"))
			watch.held = held
			equal(t, "the change after a released cursor", watch.next().GetChange().GetRevision(), revision)
		}
	})
}

func TestDeletingASessionEndsItsStreams(t *testing.T) {
	onOneAndTwoReplicas(t, func(t *testing.T, first, second *server) {
		owner := first.open(mill())
		byKey, bySeat := owner.on(second).watching(), owner.spectator().on(second).watching()
		owner.do(`deleteSession`)
		byKey.ends(noSession)
		bySeat.ends(noSession, unauthenticated)
		for _, line := range []string{`getSession`, `listChanges`, `watchSession`, `listSeats`, `exportSession`, `deleteSession`} {
			owner.on(second).refused(noSession, line)
		}
		equal(t, "the list", heard(owner.try(`listSessions`)), "")
	})
}

func TestWatchersThatJoinDuringPlayMissNothing(t *testing.T) {
	onOneAndTwoReplicas(t, func(t *testing.T, first, second *server) {
		owner := first.open(mill())
		played := make(chan []string)
		go func() {
			_, reasons := together(60, owner, first, second, func(_ int, c caller) (proto.Message, error) { return c.try(inesRoll) })
			played <- reasons
		}()
		var watches []*stream
		for range 5 {
			watches = append(watches, owner.watching(), owner.on(second).watching())
		}
		<-played
		for _, watch := range watches {
			watch.reach(61)
			same(t, "the copy", watch.held, owner.get())
		}
	})
}
