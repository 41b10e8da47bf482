package api

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	apiv1 "github.com/boonbane/boonbane/gen/boonbane/api/v1"
	gamev1 "github.com/boonbane/boonbane/gen/boonbane/game/v1"
)

// pages reads a list to its end, alternating between the replicas, and returns the ids or revisions
// on each page that has any.
func pages(c caller, first, second *server, line string) (all [][]string) {
	c.t.Helper()
	for token := ""; ; first, second = second, first {
		var page []string
		reply := c.on(first).do(line, field{"page_token", token})
		switch reply := reply.(type) {
		case *apiv1.ListSessionsResponse:
			page = idsOf(reply.GetSessions())
		case *apiv1.ListSeatsResponse:
			page = idsOf(reply.GetSeats())
		case *apiv1.ListChangesResponse:
			for _, change := range reply.GetChanges() {
				page = append(page, fmt.Sprint(change.GetRevision()))
			}
		}
		if page != nil {
			all = append(all, page)
		}
		if token = nextPageToken(reply); token == "" {
			return all
		}
	}
}

func nextPageToken(reply proto.Message) string {
	return reply.(interface{ GetNextPageToken() string }).GetNextPageToken()
}

func TestTheThreeListsArePaged(t *testing.T) {
	onOneAndTwoReplicas(t, func(t *testing.T, first, second *server) {
		for _, id := range []string{"d", "B", "a", "a-1"} {
			first.open(&gamev1.Session{Id: id})
		}
		session := mill()
		session.Id = "z"
		owner := first.open(session)
		owner.chatter(5)
		var seats []string
		for range 5 {
			seats = append(seats, owner.spectator().seatID)
		}
		slices.Sort(seats)

		for line, want := range map[string][][]string{
			`listSessions {"pageSize": 2}`:                            {{"B", "a"}, {"a-1", "d"}, {"z"}},
			`listSessions {"pageSize": 2000000000}`:                   {{"B", "a", "a-1", "d", "z"}},
			`listSeats {"pageSize": 2}`:                               {seats[:2], seats[2:4], seats[4:]},
			`listSeats {"pageSize": 5}`:                               {seats},
			`listChanges`:                                             {{"2", "3", "4", "5", "6"}},
			`listChanges {"pageSize": 2}`:                             {{"2", "3"}, {"4", "5"}, {"6"}},
			`listChanges {"pageSize": 2, "afterRevision": 2}`:         {{"3", "4"}, {"5", "6"}},
			`listChanges {"pageSize": 2, "beforeRevision": 5}`:        {{"2", "3"}, {"4"}},
			`listChanges {"beforeRevision": 2}`:                       nil,
			`listChanges {"pageSize": 2, "newestFirst": true}`:        {{"6", "5"}, {"4", "3"}, {"2"}},
			`listChanges {"newestFirst": true, "beforeRevision": 99}`: {{"6", "5", "4", "3", "2"}},
			`listChanges {"pageSize": 1, "newestFirst": true, "afterRevision": 3, "beforeRevision": 6}`: {{"5"}, {"4"}},
			`listChanges {"newestFirst": true, "afterRevision": 5, "beforeRevision": 3}`:                nil,
			`listChanges {"afterRevision": 6}`:                                                          nil,
			`listChanges {"afterRevision": 2147483647}`:                                                 nil,
		} {
			equal(t, line, pages(owner, first, second, line), want)
		}

		lists := []string{`listSessions`, `listSeats`, `listChanges`}
		for i, list := range lists {
			owner.refused(invalid, list+` {"pageSize": -1}`)
			owner.refused(invalid, list+` {"pageToken": "nonsense"}`)
			owner.refused(invalid, list, field{"page_token", nextPageToken(owner.do(lists[(i+1)%3] + ` {"pageSize": 1}`))})
		}

		owner.refused(invalid, `listChanges {"newestFirst": true}`, field{"page_token", nextPageToken(owner.do(`listChanges {"pageSize": 1}`))})

		// A page goes on from its token even if that item has gone.
		token := nextPageToken(owner.do(`listSessions {"pageSize": 2}`))
		owner.in("a").do(`deleteSession`)
		rest := owner.do(`listSessions`, field{"page_token", token}).(*apiv1.ListSessionsResponse).GetSessions()
		equal(t, "the rest", undated(rest), []*apiv1.SessionSummary{{Id: "a-1", Revision: 1}, {Id: "d", Revision: 1}, {Id: "z", Name: session.GetName(), Revision: 6}})
	})
}

func TestAPageEndsAt500Entries(t *testing.T) {
	eachTransport(t, func(t *testing.T, over transport) {
		s := over.onFile(t)
		owner := s.open(mill())
		together(501, owner, s, s, func(_ int, c caller) (proto.Message, error) { return c.try(`updateScene {"scene": {}}`) })
		together(500, owner, s, s, func(_ int, c caller) (proto.Message, error) { return c.try(`createSession`) })
		for _, list := range []string{`listChanges`, `listSessions`} {
			for _, size := range []string{``, ` {"pageSize": 501}`} {
				var sizes []int
				for _, page := range pages(owner, s, s, list+size) {
					sizes = append(sizes, len(page))
				}
				equal(t, list+size, sizes, []int{500, 1})
			}
		}
	})
}

func TestALogOfLargeChangesIsReadFromItsEnd(t *testing.T) {
	t.Parallel()
	s := overGRPC.onFile(t)
	session := &gamev1.Session{Metadata: map[string]string{}}
	for i := range 20 {
		session.Metadata[fmt.Sprint(i)] = strings.Repeat("x", 4000)
	}
	owner := s.open(session)
	var want []string
	for revision := 2; revision < 30; revision++ { // Each holds the settings twice, so one read holds few.
		owner.do(fmt.Sprintf(`updateSession {"session": {"name": "%d"}}`, revision))
		want = slices.Insert(want, 0, fmt.Sprint(revision))
	}
	got := pages(owner, s, s, `listChanges {"newestFirst": true}`)
	equal(t, "the revisions", slices.Concat(got...), want)
	equal(t, "more than one page", len(got) > 1, true)
}
